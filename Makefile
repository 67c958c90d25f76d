# Each target does its own set-up. On Debian and Ubuntu that includes the missing system packages.

PYTHON ?= python3
VENV ?= .venv
# How far clang-tidy's analyser follows the paths through one function. This is its own default.
ANALYZER_NODES ?= 225000

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
PYTEST_OPTIONS := --numprocesses auto --maxprocesses 8 --dist worksteal
PYTEST := $(BIN)/python -m pytest $(PYTEST_OPTIONS)
SOURCE_FOLDERS := $(wildcard csrc kernels clblast/include tests benchmarks examples)
C_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.c')
CXX_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.cpp')
FORMATTED := $(C_FILES) $(CXX_FILES) $(shell find $(SOURCE_FOLDERS) -name '*.h' -o -name '*.cl')
WARNINGS := -Wall -Wextra -Werror
INCLUDES := -Icsrc -Iclblast/include

# $(call need,CHECK,PACKAGES) names the packages if the check fails.
need = $(shell ($(1)) >/dev/null 2>&1 || echo $(2))
has_header = $(CC) $(CFLAGS) $(2) -E -include $(1) -x c /dev/null
python_headers = "$$($(1) -c 'import sysconfig; print(sysconfig.get_path("include"))')"

SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
# $(call install,PACKAGES) does nothing if there are none.
install = $(if $(strip $(1)), \
  command -v apt-get >/dev/null || { echo "Install your system's packages for: $(strip $(1))"; exit 1; }; \
  echo "Installing $(strip $(1))"; $(SUDO) apt-get update -qq; \
  $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1) >/dev/null)

# $(call tidy,FILES) is followed by more of the compiler's flags.
tidy = printf '%s\n' $(1) | xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- \
  $(WARNINGS) $(INCLUDES) -fno-caret-diagnostics \
  -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

.PHONY: run test bench compare clblast-tests array-api generated lint lint-tools build compiler toolchain driver c-tools clean

run: driver
	@$(BIN)/python -m clblast.demo

# Most of the tests' time is the driver compiling, which it does on one core. Every core has a
# process of tests, so NumPy's threads would only spin.
test: export OPENBLAS_NUM_THREADS = 1
test: driver c-tools
	$(PYTEST) $(ARGS)

bench: driver c-tools
	$(BIN)/python -m pytest benchmarks $(ARGS)

# Every C function on this library and on Debian's CLBlast, which takes minutes to compile them.
compare: driver c-tools
	$(PYTEST) tests/api/compare_with_clblast.py $(ARGS)

# Debian's programs that test CLBlast, on this library. Debian's own supplies only their helpers.
clblast-tests: driver c-tools
	@$(call install,$(call need,command -v clblast_test_xaxpy,clblast-tests))
	$(PYTEST) tests/api/sweep_clblasts_tests.py $(ARGS)

# Every function of the array API and of clblast.linalg in every dtype, and scikit-learn and SciPy on Arrays.
array-api: export OPENBLAS_NUM_THREADS = 1
array-api: driver
	$(PYTEST) -m '' tests/python/array_api tests/python/linalg $(ARGS)
	SCIPY_ARRAY_API=1 $(PYTEST) tests/python/array_api/sweep_clients.py $(ARGS)
	$(PIP) install --no-build-isolation --editable '.[models]'
	$(PYTEST) -m '' tests/python/test_notebooks.py -k 'encoder or scikit or cholesky or svd'

# The routines' type stubs and their tables in docs/routines.md, from their statements.
generated: build
	$(BIN)/python csrc/python/routines/generate.py

lint-tools:
	@$(call install,$(foreach tool,clang clang-format clang-tidy,$(call need,command -v $(tool),$(tool))))

lint: build c-tools lint-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@echo clang-format; clang-format --dry-run --Werror $(FORMATTED)
	CFLAGS="$(WARNINGS)" $(BIN)/python setup.py -q build_ext --force -b build/strict -t build/strict
	@echo clang-tidy; $(call tidy,$(CXX_FILES)) -std=c++11
	@$(call tidy,$(C_FILES)) -std=c11 -D_DEFAULT_SOURCE \
	  -isystem $(call python_headers,$(BIN)/python) \
	  -isystem "$$($(BIN)/python -c 'import numpy; print(numpy.get_include())')"

build: $(VENV)/built

compiler:
	@$(call install, \
	  $(call need,$(call has_header,stdio.h),gcc libc6-dev) \
	  $(call need,command -v $(CXX),g++) \
	  $(call need,$(call has_header,csrc/runtime/system/opencl.h),ocl-icd-opencl-dev))

toolchain: compiler
	@$(call install, \
	  $(call need,$(PYTHON) -c 'import ensurepip',python3-venv) \
	  $(call need,test -f $(call python_headers,$(PYTHON))/Python.h,python3-dev))

# PoCL makes the CPU a device. The question is whether a driver works, not whether one is listed.
driver: build
	@$(call install,$(call need,$(BIN)/python -c 'import clblast; clblast.default_device()',pocl-opencl-icd))

# What the C libraries are tested with, and against.
c-tools:
	@$(call install, \
	  $(call need,command -v cmake,cmake) \
	  $(call need,command -v pkg-config,pkgconf) \
	  $(call need,test -f /usr/include/clblast_c.h,libclblast-dev) \
	  $(call need,ls /usr/lib/*/blas/xscblat1,libblas-test))

$(VENV)/created: | toolchain
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(PIP) install 'setuptools>=77' 'numpy>=2'
	@touch $@

# Folders are listed too, so that removing a file rebuilds. So does a missing extension.
$(VENV)/built: $(VENV)/created setup.py pyproject.toml $(shell find $(wildcard csrc kernels database clblast/include)) \
               $(if $(wildcard clblast/_core.*.so),,toolchain)
	$(PIP) install --no-compile --no-build-isolation --editable '.[test,lint]'
	@touch $@

clean:
	rm -rf build clblast/_core.*.so clblast/lib *.egg-info

include csrc/packaging/libraries.mk csrc/packaging/wheels.mk csrc/packaging/windows.mk
-include tests/checks/checks.mk tests/drivers/devices.mk  # the sdist has no tests
