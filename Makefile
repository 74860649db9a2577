PYTHON ?= python3
PORT ?= 8000
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: serve test lint browser bench

serve: $(VENV)/.extra-site
	$(BIN)/glmref serve --port $(PORT)

test: $(VENV)/.extra-dev
	$(BIN)/pytest -n auto

lint: $(VENV)/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser: $(VENV)/.extra-dev
	$(BIN)/pytest -m browser tests/browser

bench: $(VENV)/.extra-bench
	$(BIN)/python -m benchmarks

# A stamp for each extra, so that pip runs again only when the requirements change.
$(VENV)/.extra-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "glmref needs Python 3.11 or later, and $(PYTHON) is not that."; \
		echo "Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv $(VENV)
