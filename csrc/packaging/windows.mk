# `make wheel-windows` builds a wheel for this Python's version on 64-bit Windows, in dist/.

WINDOWS := $(abspath build/windows)
# Unlike Debian's, these compilers link with the C library that Python has.
MINGW := $(WINDOWS)/tools/bin/x86_64-w64-mingw32
PYTHON_VERSION = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_python_version())')
CREATE := $(MICROMAMBA) create --yes --quiet --override-channels --channel conda-forge
FOR_WINDOWS := --platform win_amd64 --only-binary :all:

.PHONY: wheel-windows

$(WINDOWS)/tools/ready: | compiler
	$(CREATE) --prefix $(@D) gxx_impl_win-64=14
	ln -sfn /usr/include/CL $(@D)/x86_64-w64-mingw32/sysroot/usr/include/CL
	touch $@

# Its pip lands in lib/, as on Linux, and Wine would take that folder for Lib/.
$(WINDOWS)/python/ready: | build
	$(CREATE) --prefix $(@D) --platform win-64 python=$(PYTHON_VERSION)
	rm -rf $(@D)/lib
	$(PIP) install $(FOR_WINDOWS) --no-compile --upgrade --target $(WINDOWS)/numpy 'numpy>=2'
	touch $@

# Windows' headers of Python and NumPy come before this system's.
wheel-windows: $(WINDOWS)/tools/ready $(WINDOWS)/python/ready build
	CC=$(MINGW)-gcc CXX=$(MINGW)-g++ AR=$(MINGW)-ar LDFLAGS=-L$(WINDOWS)/python/libs \
	  CFLAGS="$(WARNINGS) -isystem $(WINDOWS)/python/include -isystem $(WINDOWS)/numpy/numpy/_core/include" \
	  _PYTHON_HOST_PLATFORM=win-amd64 SETUPTOOLS_EXT_SUFFIX=.cp$(subst .,,$(PYTHON_VERSION))-win_amd64.pyd \
	  $(BIN)/python -m build --wheel --no-isolation
