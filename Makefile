PYTHON ?= python3
BIN := .venv/bin
FRONTEND := package.json $(shell find frontend -type f -not -path '*/__pycache__/*')

.PHONY: run test lint bench load soak fuzz screenshots

# Serve the example site. What it stores goes to ./persistent.
run: .venv/installed
	CONFIG_SEED_PATH=examples/seed.yaml CONFIG_SEED_RELOAD_SECONDS=2 \
	CONFIG_PATH=examples/config.yaml FORMS_FOLDER_PATH=examples/forms \
	VARS_FILES_PATH=examples/vars ANSIBLE_PATH=examples/playbooks $(BIN)/playforms serve

test: .venv/installed
	$(BIN)/pytest -q -n auto $(TESTS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each of these is described in docs/performance.md.
bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

soak load screenshots: .venv/installed
	$(BIN)/python -m benchmarks.$@

fuzz: .venv/installed
	$(BIN)/python -m benchmarks.fuzz
	$(BIN)/pytest -q -n auto --hypothesis-profile long --timeout 0 tests/test_yaml12_properties.py \
		tests/forms/test_text_stays_text.py -k "properties or scanner"

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml $(FRONTEND) | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
		--reinstall-package playforms --editable '.[dev]'
	touch $@
