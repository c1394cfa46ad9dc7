PYTHON ?= python3
BIN := .venv/bin
# Without bytecode, each of pytest's workers would parse and rewrite every test module on every run.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-all compile-engine lint bench lock translations screenshots

run: .venv/run-ready
	$(BIN)/hyphsite serve --example $(ARGS)

test: compile-engine
	$(PYTEST) -m "not slow or smoke" $(ARGS)

test-all: compile-engine
	$(PYTEST) $(ARGS)

# Otherwise each of pytest's workers would compile the same kernels.
compile-engine: .venv/test-ready
	$(BIN)/python -c 'from patterns.engine.warmup import warm_up; warm_up()'

lint: .venv/test-ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	HYPHSITE_DATA=.venv/data DATABASE_URL= $(BIN)/hyphsite makemigrations --check --dry-run

bench: .venv/test-ready
	$(COMPILE)
	$(BIN)/python -m benchmarks $(ARGS)

translations: .venv/run-ready
	$(BIN)/python -m tools.translations

screenshots: .venv/test-ready
	$(BIN)/python -m tools.screenshots

lock: .venv/test-ready
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock
# pip leaves this out of an editable install. Where Python may not write bytecode, each command would pay for it.
COMPILE := $(BIN)/python -m compileall -q hyphsite patterns wordlists

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("Hyphsite needs Python 3.11 to 3.13. Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/run-ready: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[frequencies]'
	$(COMPILE)
	@touch $@

.venv/test-ready: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[frequencies,cluster,dev]'
	$(COMPILE)
	@touch $@ .venv/run-ready
