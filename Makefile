# Each target sets up what it needs. PYTHON must be 3.11 or newer.
PYTHON ?= python3
VENV ?= .venv
# EXTRAS=dev,lm also runs the tests that need a language model.
EXTRAS ?= dev
UV ?= $(BIN)/uv

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock

.PHONY: demo test test-lowest lint bench rules picture lock

demo: $(VENV)/installed
	$(BIN)/qwsync demo

test: $(VENV)/installed-$(EXTRAS)
	$(BIN)/pytest -n 2

# A quick part of the tests, which uses every dependency, at the lowest versions that are allowed.
LOWEST := $(VENV)/lowest
LOWEST_TESTS := tests/cli/test_commands.py tests/cli/test_secrets.py tests/corpus/formats \
	tests/bench/test_wxr.py tests/bench/test_live_login.py::test_tls tests/decide/test_sheet.py \
	tests/screens/models/test_http.py tests/match/languages/test_labels.py tests/plan/test_damage.py
test-lowest: | $(BIN)/uv
	$(UV) venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct -r pyproject.toml
	$(UV) pip install --quiet --python $(LOWEST) -e . hypothesis pytest pytest-xdist
	$(LOWEST)/bin/pytest -n 2 --quiet $(LOWEST_TESTS)

lint: $(VENV)/installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Any modules of benchmarks/, such as: make bench BENCHMARKS="dupes audit_scale"
BENCHMARKS ?= audit_speed
bench: $(VENV)/installed-$(EXTRAS)
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit 1; done

# Writes docs/rules.md from the rules' definitions.
RULES_PAGE := from qwsync.pages.render import render_template as r; print(r("rules.md.j2"), end="")
rules: $(VENV)/installed
	$(BIN)/python -X utf8 -c '$(RULES_PAGE)' > docs/rules.md

# Retakes the README's picture of the demo's report. It needs chromium and the font Inter.
picture: demo
	chromium --headless --hide-scrollbars --window-size=1280,1052 \
		--screenshot=docs/demo-report.png qwsync-demo/audit.html

# Keeps the versions already locked. To move one: make lock UPGRADE="--upgrade-package NAME"
lock: | $(BIN)/uv
	$(UV) pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" -o requirements.lock $(UPGRADE)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "qwsync needs Python 3.11 or newer. Name one: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/pip
	$(INSTALL) uv

$(VENV)/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/installed-$(EXTRAS): pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) -e '.[$(EXTRAS)]'
	@touch $@
