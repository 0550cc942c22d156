PYTHON ?= python3
CORES ?= 8
export PATH := $(CURDIR)/.venv/bin:$(PATH)
VENV := .venv/installed

.PHONY: run quick test test-fast test-install test-slurm lint reference benchmark

run: $(VENV) ## reproduce the paper; pass more to Snakemake with ARGS="..."
	.venv/bin/snakemake --cores $(CORES) $(ARGS)

quick: $(VENV) ## the small study on scikit-learn's digits
	.venv/bin/snakemake --cores $(CORES) $(ARGS) --configfile config.digits.yaml

# The tests' processes already fill the cores, so more BLAS threads would only spin and wait.
test test-fast: export OPENBLAS_NUM_THREADS = 1

test: $(VENV)
	.venv/bin/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder $(ARGS)

test-fast: $(VENV) ## leave out the workflows, and the tests that are marked slow
	.venv/bin/pytest --numprocesses=auto --ignore=tests/workflow -m "not slow" $(ARGS)

test-install: $(VENV) ## install the wheel in a clean environment and run a study there
	.venv/bin/pytest -m install tests/workflow/test_installed.py

test-slurm: $(VENV) ## needs root and Slurm's packages; see docs/clusters.md
	.venv/bin/pytest -m slurm tests/workflow/test_slurm.py

lint: $(VENV)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/mypy

reference: $(VENV) ## write the manual's table of settings from their declarations
	.venv/bin/python -m rescore.report.settings_page > docs/settings.md

benchmark: $(VENV) .venv-peers/installed ## on an idle machine; see docs/performance.md
	.venv/bin/python benchmarks/speed.py --peer-python .venv-peers/bin/python $(if $(UCR),--ucr "$(UCR)") $(ARGS)

$(VENV): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable ".[cluster,dev]"
	@# pip would use one core, compile the libraries' tests, and leave rescore itself out.
	.venv/bin/python -W ignore -m compileall -qq -j0 -x '/tests/' rescore .venv/lib || true
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
