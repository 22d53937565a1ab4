# `make demo` and `make test` need only Python 3.11 or later. They keep their environment in .venv.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FLOORS := build/floors
NEWEST := build/newest
MODEL := build/model
ETL := build/etl
WRITER := build/writer
# All but `model`, whose libraries hold tokenizers back.
NEWEST_EXTRAS := aws,bench,delta,dev,gcp,hdfs,tokenizer,yaml
NOT_AT_FLOORS := digest_transform interruptions navigation news_desk pages storage
PACKAGES := schemas core transforms pipelines
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--constraint constraints.txt --config-settings editable_mode=strict --editable

.PHONY: demo test test-slow test-floors test-newest test-model test-writer test-etl lint benchmarks install clean FORCE
.DELETE_ON_ERROR:

demo: $(VENV)/installed
	$(BIN)/beamsum summarize examples/news/night-1.jsonl --group-by group --max-words 60 --keyphrases 5
	$(BIN)/beamsum digest --input examples/news/night-1.jsonl --output out/night-1 --overwrite
	$(BIN)/beamsum digest --input examples/news/night-2.jsonl --output out/night-2 --overwrite \
		--previous out/night-1
	@echo && cat out/night-2/digest.md
	@echo && echo "Open out/night-1/digest.html and out/night-2/digest.html in a browser."

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m 'not slow' $(PYTEST_FLAGS)

test-slow: $(VENV)/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m slow $(PYTEST_FLAGS)

# $(call environment,FOLDER,EXTRAS,PIP_ARGUMENTS) installs beamsum into FOLDER/env. It does so from a copy, so
# that these targets can run beside each other.
define environment
	rm -rf $(1)/source && mkdir -p $(1)/source
	cp -R pyproject.toml README.md $(PACKAGES) $(1)/source
	$(PYTHON) -m venv $(1)/env
	$(1)/env/bin/python -m pip install --quiet --disable-pip-version-check $(3) './$(1)/source$(2)'
endef
PYTEST := env/bin/python -m pytest -p no:cacheprovider
UPGRADE := --upgrade --upgrade-strategy eager

# With every dependency at the oldest version that pyproject.toml allows. It leaves out the tests that try the
# browser and Beam itself.
test-floors:
	rm -rf $(FLOORS) && mkdir -p $(FLOORS)
	$(PYTHON) scripts/floors.py > $(FLOORS)/constraints.txt
	$(call environment,$(FLOORS),[dev],--constraint $(FLOORS)/constraints.txt)
	$(FLOORS)/$(PYTEST) $(NOT_AT_FLOORS:%=--ignore=tests/test_%.py) $(PYTEST_FLAGS)

# All the tests, the slow ones too, with the versions that a user's install gets today.
test-newest:
	$(call environment,$(NEWEST),[$(NEWEST_EXTRAS)],$(UPGRADE))
	$(NEWEST)/$(PYTEST) --numprocesses auto --dist loadfile $(PYTEST_FLAGS)

# With a real sentence model, which it downloads, and the newest libraries for it, which choose their own
# tokenizers. PyTorch takes gigabytes, so it has an environment of its own.
test-model:
	$(call environment,$(MODEL),[model],--no-cache-dir $(UPGRADE) pytest)
	$(MODEL)/$(PYTEST) tests/model tests/test_tokenizer.py $(PYTEST_FLAGS)

# With a small real language model, which it downloads, behind llama.cpp's server. Unless `llama-server` is on
# the PATH, micromamba installs it from conda-forge.
test-writer:
	$(call environment,$(WRITER),[writer],--constraint constraints.txt gguf huggingface-hub pytest safetensors)
	command -v llama-server || test -x $(WRITER)/llama/bin/llama-server || \
		micromamba create --quiet --yes --prefix $(CURDIR)/$(WRITER)/llama --channel conda-forge 'llama.cpp=*=cpu*'
	PATH="$$PATH:$(CURDIR)/$(WRITER)/llama/bin" $(WRITER)/$(PYTEST) tests/writer $(PYTEST_FLAGS)

# With Polars, Spark and Airflow, which have an environment of their own. Spark needs Java 17.
test-etl:
	$(call environment,$(ETL),,--no-compile --constraint constraints.txt apache-airflow duckdb hypothesis pandas polars pyspark pytest)
	$(ETL)/$(PYTEST) tests/etl $(PYTEST_FLAGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(PACKAGES:%=-p beamsum.%)

# On invented text, unless BEAMSUM_CORPORA names the real corpora: see benchmarks/README.md.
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
