# Each target makes its own environment in .venv, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PACKAGES := 'import sysconfig; print(sysconfig.get_path("purelib"))'

.PHONY: demo test lint test-oldest test-finetune bench

demo: .venv/installed
	mkdir -p build
	$(BIN)/lexchain train examples/tickets.csv -o build/tickets.lexchain
	$(BIN)/lexchain predict build/tickets.lexchain examples/new_tickets.csv
	@echo
	@echo "To code a file in your browser:"
	@echo "  $(BIN)/lexchain code examples/survey.csv --codebook examples/survey_codes.csv --context line --max-error 10% --project build/survey.coding"

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# A quick subset, with each direct dependency at the oldest version that pyproject.toml allows.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct --editable ".[encoder]"
	$(BIN)/uv pip freeze --quiet --python build/oldest --exclude-editable >build/oldest/versions.txt
	$(BIN)/uv pip install --quiet --python build/oldest -c build/oldest/versions.txt pytest hypothesis openpyxl pandas xlwt
	build/oldest/bin/pytest -q tests/released tests/tables/test_reading_typed.py tests/tables/test_reading_text.py

# transformers needs an older tokenizers than the other tests use, so this environment lies on top of .venv.
test-finetune: .venv/installed-dev,dask,encoder,spacy
	$(BIN)/python -m venv build/finetune
	build/finetune/bin/pip install --quiet --no-compile torch==2.13.0
	build/finetune/bin/pip install --quiet --no-compile "transformers>=5.27"
	$(BIN)/python -c $(PACKAGES) >"$$(build/finetune/bin/python -c $(PACKAGES))/project.pth"
	PYTHONPATH="$(CURDIR)/core:$(CURDIR)/plugins" build/finetune/bin/python -m pytest -q \
		tests/builtin/encoder/test_finetune.py tests/builtin/encoder/test_safetensors.py

bench: .venv/installed-bench,encoder
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[$*]"
	touch $@
