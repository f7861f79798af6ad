PYTHON ?= python3
# One environment for each interpreter, such as .venv/3.15 for `make test PYTHON=python3.15`.
VENV := .venv/$(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_config_var('LDVERSION'))")
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
FREE_THREADED = .venv/free-threaded
PYTEST = -m pytest --quiet --numprocesses auto
SOURCES = pyproject.toml setup.py $(wildcard cython_src/*/*)
# The tests that depend most on compiled code.
KERNEL_TESTS = tests/motifs tests/sampler/test_chain.py tests/sampler/test_curveball.py \
	tests/hidden/test_ensemble.py tests/inference/test_builtin_statistics.py tests/nulls/test_weights.py \
	tests/nulls/test_constraints.py tests/test_contract.py
# One thread a process, since the tests run in a process a core.
export OMP_NUM_THREADS = 1
export OPENBLAS_NUM_THREADS = 1

.PHONY: demo test test-graph-tool test-free-threaded test-networkx test-checked test-clang \
	test-plain-c lint docs benchmark clean

demo: $(VENV)/package
	$(VENV)/bin/python docs/examples/demo.py

test: $(VENV)/package $(VENV)/group-test
	$(VENV)/bin/python $(PYTEST)

test-graph-tool: .conda/package .conda/group-test
	.conda/bin/python $(PYTEST) --no-skips

test-free-threaded: $(FREE_THREADED)/package $(FREE_THREADED)/group-test-runner
	$(FREE_THREADED)/bin/python -m pytest --quiet --no-skips --no-gil \
		tests/test_thread_safety.py tests/motifs/test_threads.py

# networkx's own tests. Its test mode demands the very graph that it draws from a seed, so the
# functions that draw run under the priority settings instead, but for the tests of one seed's graph.
test-networkx: $(VENV)/package $(VENV)/group-test
	cd $(VENV) && NETWORKX_TEST_BACKEND=exchangeable NETWORKX_FALLBACK_TO_NX=True \
		bin/python -m pytest -c /dev/null -p no:cacheprovider --pyargs \
		networkx.algorithms.tests.test_cluster networkx.algorithms.tests.test_triads \
		networkx.algorithms.tests.test_efficiency \
		networkx.algorithms.assortativity.tests.test_correlation \
		networkx.algorithms.shortest_paths.tests.test_generic
	cd $(VENV) && NETWORKX_BACKEND_PRIORITY_GENERATORS=exchangeable \
		NETWORKX_BACKEND_PRIORITY_ALGOS=exchangeable \
		bin/python -m pytest -c /dev/null -p no:cacheprovider --pyargs \
		networkx.generators.tests.test_degree_seq networkx.generators.tests.test_random_graphs \
		networkx.generators.tests.test_community networkx.algorithms.bipartite.tests.test_generators \
		networkx.algorithms.tests.test_richclub networkx.algorithms.tests.test_smallworld \
		-k "not (gnp_random_graph_aliases or stochastic_block_model or rich_club_zero_division)"

# A copy in build/$(1), compiled with the environment variables $(2).
define build_copy
	rm -rf build/$(1) && mkdir -p build/$(1)
	cp -R conftest.py cython_src docs LICENSE nx_exchangeable pyproject.toml README.md setup.py \
		tests build/$(1)
	rm -f build/$(1)/nx_exchangeable/_kernels/*.so
	cd build/$(1) && $(2) ../../$(VENV)/bin/python setup.py -q build_ext --inplace
endef

test-clang: $(VENV)/package $(VENV)/group-test $(VENV)/group-build .venv/clang/bin/clang
	$(call build_copy,clang,CC="$(CURDIR)/.venv/clang/bin/clang")
	cd build/clang && ../../$(VENV)/bin/python $(PYTEST) $(KERNEL_TESTS)

# Without the extensions of GCC and Clang, as any other compiler builds it.
test-plain-c: $(VENV)/package $(VENV)/group-test $(VENV)/group-build
	$(call build_copy,plain,CPPFLAGS=-DNXE_PLAIN_C)
	cd build/plain && ../../$(VENV)/bin/python $(PYTEST) $(KERNEL_TESTS)

# The suite and longer property tests, with bounds checks and GCC's AddressSanitizer.
test-checked: $(VENV)/package $(VENV)/group-test $(VENV)/group-build
	$(call build_copy,checked,NXE_CHECKED=1)
	cd build/checked && PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		../../$(VENV)/bin/python $(PYTEST) --hypothesis-profile long

lint: $(VENV)/package $(VENV)/group-lint
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" cython-lint cython_src/*/*.pyx cython_src/*/*.pxd
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache
	$(VENV)/bin/python tools/check_docstrings.py

docs: $(VENV)/package $(VENV)/group-docs
	$(VENV)/bin/sphinx-build --fail-on-warning --quiet docs build/manual

benchmark: .conda/package .conda/group-benchmark .conda/r/bin/Rscript
	.conda/bin/python -m benchmarks $(SUITES)

clean:
	rm -rf .conda .venv build dist *.egg-info nx_exchangeable/_kernels/*.so

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

# Makes the environment $(1) of the conda-forge packages $(2).
define conda_create
	$(if $(CONDA),,$(error this needs conda-forge; install micromamba, mamba or conda))
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/$(1)" --override-channels \
		--channel conda-forge $(2)
endef

.conda/bin/python:
	$(call conda_create,.conda,python=3.14 graph-tool-base pip)

# R's backbone and vegan packages, peers in the benchmarks.
.conda/r/bin/Rscript: | .conda/bin/python
	$(call conda_create,.conda/r,r-backbone r-vegan)

$(FREE_THREADED)/bin/python:
	$(call conda_create,$(FREE_THREADED),python-freethreading=3.14 pip)

.venv/clang/bin/clang:
	$(call conda_create,.venv/clang,clang)

ENVIRONMENTS = $(VENV) .conda $(FREE_THREADED)

$(ENVIRONMENTS:=/package): %/package: $(SOURCES) | %/bin/python
	$*/bin/python -m pip install --quiet --editable .
	@touch $@

# Installs a dependency group of pyproject.toml into the environment $(1).
define group_rule
$(1)/group-%: pyproject.toml | $(1)/bin/python
	$(1)/bin/python -m pip install --quiet --group $$*
	@touch $$@
endef
$(foreach environment,$(ENVIRONMENTS),$(eval $(call group_rule,$(environment))))
