PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.app
	$(BIN)/gate ui

test: .venv/.dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev .bench/peers/.installed
	$(BIN)/python -m bench $(BENCH)

# Peers stay out of the project's own environment.
.bench/peers/.installed: bench/peers/requirements.txt
	$(PYTHON) -m venv .bench/peers
	.bench/peers/bin/python -m pip install --quiet -r $<
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m compileall -q gate
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	$(BIN)/python -m compileall -q gate
	touch $@ .venv/.app
