# Real runners on loopback. Needs Java 17, Maven and Go as well as Python.

RUNNERS_PYTHON := build/runners/env/bin/python

.PHONY: test-runners

test-runners:
	$(PYTHON) scripts/downloads.py
	$(RUNNERS_PYTHON) scripts/on_loopback.py $(RUNNERS_PYTHON) -m pytest tests/runners $(PYTEST_FLAGS)
