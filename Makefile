PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-neural test-oldest test-newest bench docs

demo: $(VENV)/.core
	$(BIN)/nlpkit run configs/demo.yaml
	$(BIN)/nlpkit similar build/demo/vectors.npz paris -n 3
	$(BIN)/nlpkit analogy build/demo/vectors.npz man king woman -n 3

test: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --dist loadfile --ignore tests/neural

# Downloads a few small pretrained models from the Hugging Face Hub.
test-neural: $(VENV)/.test-neural
	$(BIN)/pytest -q tests/neural

# The core tests with the lowest or highest versions that pyproject.toml allows, in a new environment.
# For example: make test-oldest PYTHON=python3.11
test-oldest: RESOLUTION = lowest-direct
test-newest: RESOLUTION = highest
test-oldest test-newest: test-%:
	$(PYTHON) -m venv --clear build/$*
	build/$*/bin/python -m pip install --quiet uv
	build/$*/bin/uv pip install --python build/$* --resolution $(RESOLUTION) --editable ".[all]"
	build/$*/bin/uv pip install --python build/$* --group test
	build/$*/bin/pytest -q --ignore tests/neural $(ARGS)

# For example: make bench ARGS="--quick training"
bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(VENV)/.core
	$(BIN)/python docs/generate_reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Dependency groups need this pip, in an environment that was there already too.
$(VENV)/.pip: | $(BIN)/python
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	touch $@

$(VENV)/.core: pyproject.toml | $(VENV)/.pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(VENV)/.pip
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group $*
	touch $@

# On Linux, PyPI's PyTorch brings gigabytes of GPU libraries. For the CPU build, set
# PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu
$(VENV)/.test-neural: pyproject.toml | $(VENV)/.pip
	$(BIN)/python -m pip install --quiet --editable ".[ml,plot,neural]" --group test-neural
	touch $@
