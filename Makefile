PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: run check test acceptance lint

# Grade the example ports, building whatever that needs.
run: .venv/.installed
	@$(BIN)/tab run-suite

# The quick tier of the tests, for use while editing.
check: .venv/.installed
	$(BIN)/pytest -n auto --dist loadfile -q -m "not slow"

test: .venv/.installed
	$(BIN)/pytest -n auto --dist loadfile -m "not acceptance"

# The tests of a release as a whole: its wheel, a real Slurm, older clients and files, and declared versions.
acceptance: .venv/.installed
	$(BIN)/pytest -n auto --dist loadfile -m acceptance

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
