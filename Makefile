PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable

.PHONY: demo test bench pins

demo: .venv/.runs  ## Grade a simulated university in demo/
	$(BIN)/teachgrade demo

test: .venv/.develops  ## Lint, types, layers and tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --dist loadfile

bench: .venv/.develops  ## Every benchmark
	$(BIN)/python -m benchmarks

pins: .venv/.develops  ## Write requirements.txt again from pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-header --no-annotate --output-file requirements.txt

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.runs: pyproject.toml requirements.txt | .venv/pyvenv.cfg
	@echo "Installing teachgrade into .venv, which takes a few minutes the first time"
	$(INSTALL) .
	@touch $@

.venv/.develops: pyproject.toml requirements.txt | .venv/pyvenv.cfg
	@echo "Installing teachgrade and its tools into .venv, which takes a few minutes the first time"
	$(INSTALL) ".[dask,dev]"
	@touch $@ .venv/.runs
