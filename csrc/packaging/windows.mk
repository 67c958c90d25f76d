# `make wheel-windows` cross-builds a wheel for 64-bit Windows in dist/, and `make test-windows` tries
# it under Wine.

WINDOWS := $(abspath build/windows)
# Unlike Debian's, these compilers link with the C library that Python has.
MINGW := $(WINDOWS)/tools/bin/x86_64-w64-mingw32
CREATE := $(MICROMAMBA) create --yes --quiet --override-channels --channel conda-forge
INSTALL_FOR_WINDOWS := $(PIP) install --platform win_amd64 --python-version 3.11 --only-binary :all: \
  --no-compile --upgrade --target

# NumPy needs functions that Wine's own C library lacks. Wine is not to offer .NET and a browser. Python
# cannot start there with a file for a standard stream, so it gets a pipe.
WINE := WINEPREFIX=$(WINDOWS)/wine WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml=' \
  LC_ALL=C.UTF-8 bash -o pipefail -c 'wine "$$@" </dev/null 2>&1 | cat' wine
# No code page has all of these letters.
WINDOWS_HOME := $(WINDOWS)/Zoë и 日本
WINDOWS_PYTHON := $(WINE) '$(WINDOWS_HOME)/Scripts/python.exe' -P
WINDOWS_PACKAGE := $(WINDOWS_HOME)/Lib/site-packages/clblast
# pip leaves out colorama and tzdata, as it judges by this system what a package needs.
WINDOWS_TEST_PACKAGES := array-api-strict colorama hypothesis matplotlib ml_dtypes pandas psutil pytest \
  pytest-xdist scikit-learn tqdm tzdata

.PHONY: wheel-windows test-windows lint-windows windows-install windows-examples wine

$(WINDOWS)/tools/ready: | compiler
	$(CREATE) --prefix $(@D) gxx_impl_win-64=14
	ln -sfn /usr/include/CL $(@D)/x86_64-w64-mingw32/sysroot/usr/include/CL
	touch $@

# Its pip lands in lib/, as on Linux, and Wine would take that folder for Lib/.
$(WINDOWS)/python/ready: | build
	$(CREATE) --prefix $(@D) --platform win-64 python=3.11
	rm -rf $(@D)/lib
	$(INSTALL_FOR_WINDOWS) $(WINDOWS)/numpy 'numpy>=2'
	touch $@

# Windows' headers of Python and NumPy come before this system's.
wheel-windows: $(WINDOWS)/tools/ready $(WINDOWS)/python/ready build
	rm -rf build/lib.win-amd64-*
	CC=$(MINGW)-gcc CXX=$(MINGW)-g++ AR=$(MINGW)-ar LDFLAGS=-L$(WINDOWS)/python/libs \
	  CFLAGS="$(WARNINGS) -isystem $(WINDOWS)/python/include -isystem $(WINDOWS)/numpy/numpy/_core/include" \
	  _PYTHON_HOST_PLATFORM=win-amd64 SETUPTOOLS_EXT_SUFFIX=.pyd \
	  $(BIN)/python -m build --wheel --no-isolation -C--build-option=--py-limited-api=cp311

wine:
	@$(call install,$(call need,command -v wine,wine wine64))

$(WINDOWS)/wine/ready: $(WINDOWS)/python/ready | wine
	$(WINE) winecfg -v win10
	$(WINE) $(WINDOWS)/python/python.exe -m venv '$(WINDOWS_HOME)'
	$(INSTALL_FOR_WINDOWS) '$(WINDOWS_HOME)/Lib/site-packages' $(WINDOWS_TEST_PACKAGES)
	touch $@

windows-install: wheel-windows $(WINDOWS)/wine/ready
	$(WINDOWS_PYTHON) -m pip install --quiet --no-index --no-deps --force-reinstall --find-links dist clblast

# They are built with the installed headers and libraries. The DLL of Wine's loader serves for an SDK.
windows-examples: FLAGS = $(WARNINGS) -I'$(WINDOWS_PACKAGE)/include' -L'$(WINDOWS_PACKAGE)/lib'
windows-examples: LOADER = $(WINDOWS)/wine/drive_c/windows/system32/opencl.dll
windows-examples: windows-install
	$(MINGW)-gcc $(FLAGS) examples/sgemm.c -lclblast $(LOADER) -o $(WINDOWS)/sgemm.exe
	$(MINGW)-gcc $(FLAGS) examples/sgemm.c -static -pthread -lclblast $(LOADER) -o $(WINDOWS)/sgemm-static.exe
	$(MINGW)-g++ $(FLAGS) examples/tune_axpy.cpp -static -l:libclblast.dll.a $(LOADER) -o $(WINDOWS)/tune_axpy.exe

# Wine passes OpenCL's calls on to this system's driver.
test-windows: export OPENBLAS_NUM_THREADS = 1
test-windows: windows-examples driver
	$(WINDOWS_PYTHON) -m clblast check --small
	$(WINDOWS_PYTHON) -m pytest $(PYTEST_OPTIONS) -o pythonpath=tests/support -o 'python_files=test_*.py sweep_windows.py' $(ARGS)

# CI's share: the code that calls the system, as Windows would see it. Debian's headers are quick to install.
lint-windows: build lint-tools
	@$(call install,$(call need,test -f /usr/x86_64-w64-mingw32/include/windows.h,mingw-w64-x86-64-dev))
	@mkdir -p $(WINDOWS)/include && ln -sfn /usr/include/CL $(WINDOWS)/include/CL
	@echo clang for Windows; clang --target=x86_64-w64-mingw32 -fsyntax-only -std=c11 -D_UCRT $(WARNINGS) $(INCLUDES) \
	  -Wno-ignored-attributes -isystem $(WINDOWS)/include $$(grep -lE '_WIN32|posix\.h' $(C_FILES))
	$(BIN)/mypy --platform win32 --cache-dir $(WINDOWS)/mypy
