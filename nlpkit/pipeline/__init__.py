"""Load a YAML file, plan its steps, skip what is done and run the rest."""
