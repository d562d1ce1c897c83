PYTHON ?= python3
# For torch without its gigabytes of CUDA on Linux: make demo TORCH_INDEX=<PyTorch's CPU index>
TORCH_INDEX ?=

PYTEST = -m pytest -n 2 --dist loadfile --no-loadscope-reorder
INSTALL = -m pip install --no-compile $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX))
# Installs compile no bytecode, so the first import has to be allowed to keep it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint pytest docs benchmark
.PHONY: test-slow test-browser test-ecosystem test-versions test-minimums

demo: .venv/has-train
	.venv/bin/solitaire-rl demo

# Side by side, since the docs and the linters use only one core.
test: .venv/has-dev
	$(MAKE) -j 3 docs lint pytest

lint: .venv/has-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-cache
	.venv/bin/mypy

pytest: .venv/has-dev
	.venv/bin/python $(PYTEST)

# The site, in site/. A broken link fails.
docs: .venv/has-dev
	.venv/bin/mkdocs build --strict --quiet

# Longer training, the heavier examples and the notebook.
test-slow: .venv/has-slow
	.venv/bin/python $(PYTEST) -m slow

# The web page, in the Chromium that is on PATH.
test-browser: .venv/has-slow
	.venv/bin/python -m pytest tests/browser -o addopts=

# RLlib, TorchRL, Tianshou, Minari, Ray, rliable, a real language model, and installing the built packages.
test-ecosystem: .venv-ecosystem/ready
	tests/ecosystem/offline.sh .venv-ecosystem/bin/pytest tests/ecosystem -o addopts= -k "not packaging"
	.venv-ecosystem/bin/pytest tests/ecosystem/test_packaging.py -o addopts=

# The tests that need no torch, on the Python given: make test-versions PYTHON=python3.10
test-versions:
	$(PYTHON) -m venv --clear .venv-versions
	.venv-versions/bin/python $(INSTALL) -q -e '.[render,web,test]' $(ALSO)
	.venv-versions/bin/python $(PYTEST)

# The tests, with the lowest version that pyproject.toml allows of each dependency. Minari's and
# Ray's are those of constraints.txt, which test-ecosystem runs.
test-minimums:
	$(PYTHON) -m venv --clear .venv-minimums
	grep -oE '[a-z0-9-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/' | sort -u > .venv-minimums/pins
	grep '^torch' constraints.txt >> .venv-minimums/pins
	.venv-minimums/bin/python $(INSTALL) -q -c .venv-minimums/pins -e '.[train,render,web,chat,onnx,test]'
	.venv-minimums/bin/python $(PYTEST)

benchmark: .venv-peers/ready
	.venv-peers/bin/python benchmarks/speed.py
	.venv-peers/bin/python benchmarks/one_game.py

# .venv grows by one extra at a time, so that each target installs only what it needs.
.venv/has-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) -c constraints.txt -e '.[$*]'
	touch $@

# RLlib and rliable need older libraries, so these get an environment of their own. moviepy 2 would
# need an older Pillow.
.venv-ecosystem/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-ecosystem
	grep -v '^gymnasium' constraints.txt > .venv-ecosystem/constraints.txt
	.venv-ecosystem/bin/python $(INSTALL) -q -c .venv-ecosystem/constraints.txt \
		-e '.[train,render,test,chat,onnx,minari,rllib,torchrl]' \
		build 'moviepy<2' onnxscript rl_zoo3 rliable 'pandas<3' 'tianshou>=2' trl 'transformers[serving]'
	.venv-ecosystem/bin/hf download HuggingFaceTB/SmolLM2-135M-Instruct \
		--include '*.json' --include '*.safetensors' --local-dir .venv-ecosystem/model
	touch $@

.venv-peers/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(INSTALL) -q -c constraints.txt -e '.[peers,render]'
	touch $@
