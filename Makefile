PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.base
	$(BIN)/evver check examples/search_results.json
	mkdir -p build
	$(BIN)/evver filter examples/search_results.json -o build/kept.json --rejected build/rejected.json

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
