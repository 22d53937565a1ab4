# `make demo` and `make test` need only Python 3.11 or later. They keep their environment in .venv.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FLOORS := build/floors
MODEL := build/model
ETL := build/etl
NOT_AT_FLOORS := digest_transform interruptions navigation news_desk pages storage
PACKAGES := schemas core transforms pipelines
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--constraint constraints.txt --config-settings editable_mode=strict --editable

.PHONY: demo test test-slow test-floors test-model test-etl lint benchmarks install clean FORCE
.DELETE_ON_ERROR:

demo: $(VENV)/installed
	$(BIN)/beamsum summarize --input examples/news/night-1.jsonl --group-by group --max-words 60 \
		--output out/summaries --overwrite
	@$(BIN)/python examples/show_summaries.py out/summaries
	$(BIN)/beamsum digest --input examples/news/night-1.jsonl --output out/night-1 --overwrite
	$(BIN)/beamsum digest --input examples/news/night-2.jsonl --output out/night-2 --overwrite \
		--previous out/night-1
	@echo && cat out/night-2/digest.md
	@echo && echo "Open out/night-1/digest.html and out/night-2/digest.html in a browser."

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m 'not slow' $(PYTEST_FLAGS)

test-slow: $(VENV)/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m slow $(PYTEST_FLAGS)

# With every dependency at the oldest version that pyproject.toml allows. It installs from a copy, so that it
# can run beside the other targets, and leaves out the tests that try the browser and Beam itself.
test-floors:
	rm -rf $(FLOORS) && mkdir -p $(FLOORS)/source
	cp -R pyproject.toml README.md $(PACKAGES) $(FLOORS)/source
	$(PYTHON) scripts/floors.py > $(FLOORS)/constraints.txt
	$(PYTHON) -m venv $(FLOORS)/env
	$(FLOORS)/env/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint $(FLOORS)/constraints.txt '$(FLOORS)/source[dev]'
	$(FLOORS)/env/bin/python -m pytest -p no:cacheprovider $(NOT_AT_FLOORS:%=--ignore=tests/test_%.py) $(PYTEST_FLAGS)

# With a real sentence model, which it downloads. PyTorch takes gigabytes, so it has an environment of its own.
test-model:
	rm -rf $(MODEL)/source && mkdir -p $(MODEL)/source
	cp -R pyproject.toml README.md $(PACKAGES) $(MODEL)/source
	$(PYTHON) -m venv $(MODEL)/env
	$(MODEL)/env/bin/python -m pip install --quiet --disable-pip-version-check --no-cache-dir \
		--constraint constraints.txt '$(MODEL)/source[model]' pytest
	$(MODEL)/env/bin/python -m pytest -p no:cacheprovider tests/model $(PYTEST_FLAGS)

# With Polars, Spark and Airflow, which have an environment of their own. Spark needs Java 17.
test-etl:
	rm -rf $(ETL)/source && mkdir -p $(ETL)/source
	cp -R pyproject.toml README.md $(PACKAGES) $(ETL)/source
	$(PYTHON) -m venv $(ETL)/env
	$(ETL)/env/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint constraints.txt $(ETL)/source apache-airflow duckdb pandas polars pyspark pytest
	$(ETL)/env/bin/python -m pytest -p no:cacheprovider tests/etl $(PYTEST_FLAGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(PACKAGES:%=-p beamsum.%)

# On invented text, unless BEAMSUM_CORPORA names the real corpora: see docs/quality.md.
benchmarks: $(VENV)/installed-bench
	$(BIN)/python benchmarks/quality.py
	$(BIN)/python benchmarks/digest.py
	$(BIN)/python benchmarks/digest_scale.py
	$(BIN)/python benchmarks/speed.py

install: $(VENV)/installed-dev

clean:
	rm -rf .venv build dist out *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A strict editable install links each file, so it is redone whenever the list of files changes.
$(VENV)/sources: FORCE | $(BIN)/python
	@find $(PACKAGES) -type f ! -path '*/__pycache__/*' | LC_ALL=C sort > $@.new
	@if cmp -s $@.new $@ && ls -d build/__editable__.* > /dev/null 2>&1; then rm $@.new; else mv $@.new $@; fi

$(VENV)/installed: pyproject.toml constraints.txt $(VENV)/sources
	@echo "Installing beamsum into $(VENV) ..."
	@$(INSTALL) .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt $(VENV)/sources
	@echo "Installing beamsum and its development tools into $(VENV) ..."
	@$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/installed

$(VENV)/installed-bench: pyproject.toml constraints.txt $(VENV)/sources
	@echo "Installing beamsum and the benchmarks' tools into $(VENV) ..."
	@$(INSTALL) '.[bench]'
	@touch $@ $(VENV)/installed

include runners.mk
