PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Development is pinned to one torch; the package itself accepts a range.
TORCH ?= torch==2.13.0

.PHONY: demo test lint image

demo: $(VENV)/.installed
	$(BIN)/synomap match examples/clinic.ttl examples/registry.owl -o demo.rdf --report demo.html
	$(BIN)/synomap evaluate demo.rdf examples/reference.rdf

test: $(VENV)/.installed
	$(BIN)/pytest

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# docs/oaei.md explains BUILDER and BUILD_OPTIONS.
image:
	$(PYTHON) -m docker.build --builder '$(BUILDER)' --build-arg 'TORCH=$(TORCH)' $(BUILD_OPTIONS)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
