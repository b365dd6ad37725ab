PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Development is pinned to one torch; the package itself accepts a range.
TORCH ?= torch==2.13.0
JOBS ?= 2
# Each process gets one thread, since threads that outnumber the cores wait for each other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(JOBS) --dist worksteal

.PHONY: demo test test-all lint image

demo: $(VENV)/.installed
	$(BIN)/synomap match examples/clinic.ttl examples/registry.owl -o demo.rdf --report demo.html
	$(BIN)/synomap evaluate demo.rdf examples/reference.rdf

# The model cache is hidden, so a test that lacks the mark `network` fails everywhere.
# The source is compiled first, since the tests start hundreds of processes that may be told not to keep bytecode.
test: $(VENV)/.installed
	$(BIN)/python -m compileall -q synomap oaei_wrapper matcher alignment_format
	HF_HUB_OFFLINE=1 HF_HUB_CACHE=$(abspath $(VENV))/no-models $(PYTEST) -m 'not (slow or network)'

test-all: test
	$(PYTEST) -m 'slow or network'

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
