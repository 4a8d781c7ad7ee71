PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check test-model lint lock picture programs

demo: .venv/.demo
	$(BIN)/python examples/demo/contest.py

# Many tests start the judge. Where Python may not save bytecode, each start would compile it again.
test: programs lint
	$(BIN)/python -m compileall -q bot
	.ci/test.sh $(PYTEST_FLAGS)

check: lint
	$(BIN)/pytest -q -n 2 -m "not model" --quick --without=toolchain $(PYTEST_FLAGS)

programs:
	PYTHON=$(PYTHON) .ci/install.sh all

test-model: .venv/.dev
	.ci/model.sh

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

picture: .venv/.dev
	$(BIN)/python -m tests.support.picture

# Needs uv. The files hold names and versions only, so they install from any index.
lock:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements/runtime.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--extra serve --group dev -c requirements/runtime.txt -o requirements/dev.txt

$(BIN)/python:
	PYTHON=$(PYTHON) .ci/install.sh basics
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml requirements/dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements/dev.txt -e . pytest
	touch $@

.venv/.dev: pyproject.toml requirements/dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements/dev.txt -e .
	touch $@ .venv/.demo
