PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
SCALED_SUITES ?= services server machines scenarios
UVICORN_SUITES ?= server/test_events.py server/test_attachments.py machines/test_gateway.py operations/test_deployment.py
BIN := .venv/bin
# The one on your PATH, or a private copy.
UV ?= $(or $(shell command -v uv),.cache/uv/bin/uv)
NPM := npm --prefix frontend
BUNDLE := gonggong/site/web/index.html
PYTEST := $(BIN)/pytest -n 3 --dist loadfile
MANAGE := GONGGONG_DATA=.cache/data $(BIN)/python manage.py

.PHONY: run install prerequisites test test-bridges test-installs test-bound test-uvicorn test-browser test-services test-docker test-agents bench chaos lint format schema release wheel

run: install
	@exec $(BIN)/gonggong serve --host "$(HOST)" --port "$(PORT)" $(if $(DATA),--data "$(DATA)")

install: .venv/.installed $(BUNDLE)

prerequisites:
	@PYTHON="$(PYTHON)" scripts/check-prerequisites

.cache/uv/bin/uv: | prerequisites
	$(PYTHON) -m venv .cache/uv
	.cache/uv/bin/python -m pip install --quiet --disable-pip-version-check uv

# uv is given the interpreter's own path, since it cannot see through a pyenv shim.
.venv/.installed: pyproject.toml uv.lock | prerequisites $(UV)
	$(UV) sync --frozen --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	@mkdir -p .cache/data/server && touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json | prerequisites
	$(NPM) ci --include=dev --no-audit --no-fund

$(BUNDLE): frontend/node_modules/.package-lock.json $(shell find frontend -name node_modules -prune -o -type f -print)
	$(NPM) run build

test: install
	$(NPM) test
	$(PYTEST) $(addprefix --ignore tests/,agents bridges browser docker services test_installing.py) $(ARGS)

test-bridges: install
	$(PYTEST) tests/bridges $(ARGS)

test-installs: .venv/.installed
	UV="$(abspath $(UV))" $(BIN)/pytest -n 2 tests/test_installing.py $(ARGS)

test-bound: .venv/.installed
	GONGGONG_TEST_CARRIER=bound $(PYTEST) $$(grep -l machine tests/runner/test_*.py) $(ARGS)

test-uvicorn: install
	TEST_WEB_SERVER=uvicorn $(PYTEST) $(addprefix tests/,$(UVICORN_SUITES)) $(ARGS)

test-browser: install
	$(BIN)/pytest -n 2 --dist loadfile tests/browser $(ARGS)

test-services: install
	$(BIN)/python -m tests.services -n 3 --dist loadfile $(addprefix tests/,$(SCALED_SUITES)) $(ARGS)

test-docker: .venv/.installed
	$(BIN)/pytest tests/docker $(ARGS)

test-agents: install
	scripts/with-agents pytest -o testpaths=tests/agents -n 2 --dist loadfile $(ARGS)

bench: install
	UV="$(abspath $(UV))" $(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/.installed
	$(BIN)/python -m tests.chaos $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	GONGGONG_DATA=.cache/data $(BIN)/mypy
	$(BIN)/lint-imports
	$(MANAGE) makemigrations --check --dry-run
	$(NPM) run lint

format: install
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	cd frontend && npx biome check --write

schema: .venv/.installed frontend/node_modules/.package-lock.json
	$(MANAGE) spectacular --format openapi-json --fail-on-warn --file frontend/openapi.json
	$(NPM) run types

release: schema
	$(BIN)/python -m tests.promises.release

wheel: | prerequisites $(UV)
	$(UV) build --wheel
