"""Word vectors: trainers, file formats, queries and evaluation."""
