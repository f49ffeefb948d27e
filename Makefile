PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
EXTRAS := dev$(shell nvidia-smi -L 2>/dev/null | grep -q '^GPU' && echo ,cuda)

export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := true
export MLFLOW_DISABLE_TELEMETRY := true

# One variant of each of the ELCC paper's systems.
FIRST := \
	egg-discrimination/4-attr_4-val_3-dist_0-seed \
	egg-reconstruction/4-attr_4-val_10-vocab_10-len \
	nav-to-center/temperature_1.29 \
	babyai-sr/GoToObj \
	rlupus/9-player.run-0 \
	generalizations-mu-goodman/photos-concept \
	ec-at-scale/photos-1x1 \
	corpus-transfer-yao-et-al/photos

.PHONY: setup run test test-long lint constraints

setup: .venv/installed

# pip would compile on one core. Some packages hold samples that do not compile, hence `|| true`.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "elcc needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@"$(BIN)/python" -m compileall -qq -j 0 src ecs .venv/lib 2>/dev/null || true
	@touch $@

run: setup
	"$(BIN)/elcc" build $(FIRST)
	@echo 'Next, after `source .venv/bin/activate`:'
	@echo '  elcc ui       compare the runs in MLflow'
	@echo '  elcc report   write pages with the messages and their meanings'
	@echo '  dvc repro     build the rest of the collection (`elcc build` uses every core)'

PYTEST := "$(BIN)/python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test: setup
	$(PYTEST) -m "not long"

test-long: setup
	$(PYTEST) -m long

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

# Pin what is installed now.
constraints:
	"$(BIN)/python" -m pip freeze --exclude-editable > constraints.txt
