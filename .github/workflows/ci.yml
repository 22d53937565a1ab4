name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04 # comes with Maven, Chromium and chromedriver
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one check installs from this clone's git URL
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false # the compiled programs are cached below
      - uses: mamba-org/setup-micromamba@v2 # for llama.cpp
      - name: Keep Flink, Spark and Prism between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/beamsum
          key: runners-${{ runner.os }}-${{ hashFiles('scripts/downloads.py', 'scripts/pom.xml') }}
      - run: .ci/run
