# `make libraries` and `make install PREFIX=...`, which need no Python. setup.py builds the same
# libraries for the Python package.

BUILD ?= build/c
C_OPTIONS := -std=c11 -D_DEFAULT_SOURCE -O2 -fPIC -fvisibility=hidden -pthread -MMD -MP $(INCLUDES)
LIBRARIES := $(BUILD)/libclblast.so.1 $(BUILD)/libclblast_cblas.so
EMBEDDED := $(sort $(shell find kernels -name '*.cl') $(wildcard database/*.txt))

objects_in = $(patsubst %.c,$(BUILD)/%.o,$(filter $(addprefix csrc/,$(addsuffix /%,$(1))),$(C_FILES)))
CORE := $(BUILD)/embedded.o $(call objects_in,runtime problem database dispatch ops routines tuner api/classic)

ifneq ($(filter install,$(MAKECMDGOALS)),)
ifeq ($(strip $(PREFIX)),)
$(error Say where to install: make install PREFIX=/opt/clblast. There is no default, because on the \
  loader's path this library would shadow the CLBlast that installed C++ programs need)
endif
endif

.PHONY: libraries install

libraries: $(LIBRARIES)

# The paths reach the shell as variables, so they may hold spaces and quotes.
install: export GIVEN_PREFIX = $(PREFIX)
install: export STAGE = $(DESTDIR)
install: $(LIBRARIES)
	@set -e; case $$GIVEN_PREFIX in \
	  /*) prefix=$$GIVEN_PREFIX;; "~"/*) prefix=$$HOME$${GIVEN_PREFIX#?};; *) prefix=$$PWD/$$GIVEN_PREFIX;; \
	esac; \
	to=$$STAGE$$prefix; \
	mkdir -p "$$to/include" "$$to/lib/pkgconfig" "$$to/lib/cmake/CLBlast"; \
	install -m 644 clblast/include/*.h "$$to/include"; \
	install -m 755 $(LIBRARIES) "$$to/lib"; \
	ln -sf libclblast.so.1 "$$to/lib/libclblast.so"; \
	install -m 644 csrc/packaging/*.cmake "$$to/lib/cmake/CLBlast"; \
	printf 'prefix=%s\n' "$$prefix" | sed "s/[ \"'#]/\\\\&/g" | cat - csrc/packaging/clblast.pc \
	  >"$$to/lib/pkgconfig/clblast.pc"; \
	printf 'Installed in %s\n' "$$to"

$(BUILD)/libclblast.so.1: $(call objects_in,api/clblast)
$(BUILD)/libclblast_cblas.so: $(call objects_in,api/cblas)
$(LIBRARIES): $(CORE)
	@echo Linking $@
	@$(CC) -shared -Wl,-soname,$(@F) $(LDFLAGS) $^ -pthread -lm -ldl -lOpenCL -o $@

$(BUILD)/%.o: %.c | compiler
	@mkdir -p $(@D)
	@echo Compiling $<
	@$(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# The folders are listed too, so that removing a file rebuilds.
$(BUILD)/embedded.o: csrc/embed.awk $(EMBEDDED) $(sort $(dir $(EMBEDDED))) | compiler
	@mkdir -p $(@D)
	@LC_ALL=C awk -f csrc/embed.awk $(EMBEDDED) >$(BUILD)/embedded.c
	@$(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) -c $(BUILD)/embedded.c -o $@

-include $(patsubst %.o,%.d,$(CORE) $(call objects_in,api/clblast api/cblas))
