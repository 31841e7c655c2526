PYTHON ?= python$(shell cat .python-version)
BASE ?= main
DATA ?= ../shared
# Stages call `python` from the path.
RUN = PATH="$$PWD/.venv/bin:$$PATH"

.PHONY: repro install test test-fast lint compare diff resolve-conflicts publish bench

repro: install  ## Rebuild whatever is out of date, and print the headline metrics
	$(RUN) dvc repro
	@$(RUN) python -m scripts.summary

install: .venv/installed

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	.venv/bin/pip install --quiet -c constraints.txt -e '.[pipeline,dev,bench]'
	touch $@

test: install
	$(RUN) pytest

test-fast: install  ## The tests that need no training, browser or corpus
	$(RUN) pytest -m 'not slow and not browser and not corpus'

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) lint-imports
	$(RUN) mypy

compare: install  ## One row per experiment and variant
	@$(RUN) python -m scripts.compare

diff: install  ## Params and metrics that differ from BASE, as Markdown
	@$(RUN) python -m scripts.diff '$(BASE)'

resolve-conflicts: install  ## Regenerate dvc.lock and data/reports/ during a merge or rebase
	$(RUN) scripts/resolve_conflicts.sh

publish: install  ## Copy the last run to docs/results/PROFILE/
	$(RUN) python -m scripts.publish

bench: install  ## Time every hot path on the corpus in DATA, a directory laid out like a mirror
	$(RUN) python -m benchmarks '$(DATA)'
