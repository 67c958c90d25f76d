# `make wheel` builds one in dist/, for this Python and later ones on any Linux with glibc 2.24 or later.
# Older systems lack the std::string that CLBlast's templates take.

MICROMAMBA ?= micromamba
MANYLINUX := $(abspath build/manylinux)
OLD_TOOLS := $(MANYLINUX)/bin/x86_64-conda-linux-gnu
# That C library does not know _DEFAULT_SOURCE.
OLD_FLAGS := -DNDEBUG -D_BSD_SOURCE -D_POSIX_C_SOURCE=200809L -Werror=implicit-function-declaration
# The headers of Python 3.12 count references in a way that 3.11 cannot bear, whichever ABI is asked for.
PYTHON_TAG = $(shell $(BIN)/python -c 'import sys; print("cp%d%d" % sys.version_info[:2])')

.PHONY: wheel test-wheel

# These compilers link with an old C library, and see none of the system's headers. Unedited, they would
# leave their own folder on each library's run path.
$(MANYLINUX)/ready: | compiler
	$(MICROMAMBA) create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge \
	  gcc_linux-64=8 gxx_linux-64=8 sysroot_linux-64=2.17 patchelf
	ln -sfn /usr/include/CL $(@D)/x86_64-conda-linux-gnu/sysroot/usr/include/CL
	sed -i 's|-rpath $(@D)/lib||' $(@D)/lib/gcc/*/*/specs
	touch $@

wheel: $(MANYLINUX)/ready build
	$(PIP) install auditwheel
	rm -rf build/wheel
	CC=$(OLD_TOOLS)-gcc CXX=$(OLD_TOOLS)-g++ LDSHARED="$(OLD_TOOLS)-gcc -shared" \
	  CFLAGS="$(OLD_FLAGS)" CXXFLAGS=-DNDEBUG LDFLAGS=-s SETUPTOOLS_EXT_SUFFIX=.abi3.so \
	  $(BIN)/python -m build --outdir build/wheel -C--build-option=--py-limited-api=$(PYTHON_TAG)
	PATH=$(MANYLINUX)/bin:$$PATH $(BIN)/auditwheel repair --plat manylinux_2_24_x86_64 \
	  --wheel-dir dist build/wheel/*.whl

# On a system without OpenCL: alone, and then with the extra `cpu`.
test-wheel: wheel
	$(PYTEST) tests/python/sweep_wheel.py $(ARGS)
