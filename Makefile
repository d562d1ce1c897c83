PYTHON ?= python3

.PHONY: demo test test-ecosystem test-versions benchmark

demo: .venv/ready
	.venv/bin/solitaire-rl demo

test: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -n 2 --dist loadfile

# RLlib, TorchRL, Tianshou, Minari, Ray and installing the built packages.
test-ecosystem: .venv-ecosystem/ready
	tests/ecosystem/offline.sh .venv-ecosystem/bin/pytest tests/ecosystem -o addopts= -k "not packaging"
	.venv-ecosystem/bin/pytest tests/ecosystem/test_packaging.py -o addopts=

# The tests that need no torch, on the Python given: make test-versions PYTHON=python3.10
test-versions:
	$(PYTHON) -m venv --clear .venv-versions
	.venv-versions/bin/pip install -q -e '.[render,test]' $(ALSO)
	.venv-versions/bin/pytest -n 2 --dist loadfile

benchmark: .venv-peers/ready
	.venv-peers/bin/python benchmarks/speed.py

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

# RLlib pins an older gymnasium, so these get an environment of their own.
.venv-ecosystem/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-ecosystem
	grep -v '^gymnasium' constraints.txt > .venv-ecosystem/constraints.txt
	.venv-ecosystem/bin/pip install -q -c .venv-ecosystem/constraints.txt \
		-e '.[train,render,test,minari,rllib,torchrl]' build moviepy tianshou
	touch $@

.venv-peers/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -c constraints.txt -e '.[peers]'
	touch $@
