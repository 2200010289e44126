# Each target first installs what it needs into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-release test-slow lint format bundles benchmark

# A recording goes in; its transcript, intent and reply come out.
demo: $(VENV)/.speech-model
	$(BIN)/dunnock listen home models/home/tests/kitchen_light.wav

test: $(VENV)/.dev $(VENV)/.speech-model
	$(BIN)/pytest

# New installs, both interpreters and the README's examples. Needs the package index.
test-release: $(VENV)/.dev $(VENV)/.speech-model
	$(BIN)/pytest -m release

test-slow: $(VENV)/.dev $(VENV)/.speech-model
	$(BIN)/pytest -m slow

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# Retrains the shipped assistants.
bundles: $(VENV)/.dev
	for domain in models/*/domain.yml; do $(BIN)/dunnock train $$(dirname $$domain) || exit; done
	$(BIN)/python -m dunnock.assistants.home.house

benchmark: $(VENV)/.dev
	$(BIN)/python -m benchmarks.versus_rasa $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.voice: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[voice]'
	touch $@

$(VENV)/.dev: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $(VENV)/.voice $@

$(VENV)/.speech-model: $(VENV)/.voice runtime/dunnock/speech/download.py
	$(BIN)/dunnock download
	touch $@
