# Each target makes its own environment in .venv, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-oldest bench

demo: .venv/installed
	mkdir -p build
	$(BIN)/lexchain train examples/tickets.csv -o build/tickets.lexchain
	$(BIN)/lexchain predict build/tickets.lexchain examples/new_tickets.csv

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest -n auto --maxprocesses 4

# A quick subset, with each direct dependency at the oldest version that pyproject.toml allows.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct --editable ".[encoder]"
	$(BIN)/uv pip install --quiet --python build/oldest pytest hypothesis openpyxl pandas xlwt
	build/oldest/bin/pytest -q tests/released tests/tables tests/api/test_estimator.py

bench: .venv/installed-bench,encoder
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
