# SPDX-License-Identifier: GPL-2.0-only

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

src := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
obj := $(if $(O),$(abspath $(O)),.)
# What is downloaded, unpacked or staged, as opposed to compiled.
work := $(obj)/build

CFLAGS ?= -O2 -g
prefix ?= /usr/local

.PHONY: all pmutree help deps demo clean distclean

ifneq ($(and $(filter deps clean distclean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)

# These goals change what the others find, so the goals are made one at a time.
.PHONY: $(MAKECMDGOALS) one-by-one
$(sort $(MAKECMDGOALS)): one-by-one
	@:
one-by-one:
	@set -e; for goal in $(MAKECMDGOALS); do \
		$(MAKE) -f $(src)/Makefile $$goal DEPS_FOR='$(MAKECMDGOALS)'; \
	done

else

all:

include $(src)/scripts/Makefile.build
include $(src)/scripts/Makefile.library
include $(src)/scripts/Makefile.linux
include $(src)/scripts/Makefile.install
include $(src)/scripts/Makefile.module
include $(src)/scripts/Makefile.package
include $(src)/scripts/Makefile.lab
include $(src)/scripts/Makefile.tiers
include $(src)/scripts/Makefile.test

# So that the build tree starts as quickly as an installed copy.
index := $(obj)/scripts/share/pmutree/.pmutree-index

quiet_cmd_index = INDEX   $@
      cmd_index = $(program) index --quiet --installed

$(index): $(built) $(wildcard $(linux-link)-date) $(if $(linking-linux),$(linux-link)-date)
	$(call cmd,index)

all: $(built) $(libraries) $(index)
	@:

# Without the overlays, which need the program to run here: for cross builds.
pmutree: $(program) $(addprefix $(obj)/,$(data-links))
	@:

deps:
	$(Q)$(src)/scripts/deps.sh $(DEPS_FOR) $(test-needs) $(if $(LINUX),,linux)
	$(Q)$(MAKE) -f $(src)/Makefile linux-lists

demo: all
	$(Q)rm -rf $(work)/demo
	$(Q)$(MAKE) -f $(src)/Makefile install DESTDIR=$(abspath $(work))/demo prefix=/usr MODEL=sandybridge
	$(Q)$(src)/scripts/demo.sh $(work)/demo

quiet_cmd_clean = CLEAN   $(abspath $(obj))
      cmd_clean = rm -rf $(foreach file,$(built) $(host-objs) $(libraries) $(api-objs), \
				$(file) $(addprefix $(dir $(file)).$(notdir $(file)),.cmd .d)) \
			 $(addprefix $(obj)/,$(data-links)) $(index) $(library-dir)/libpmutree.so \
			 $(addprefix $(work)/,bench deb demo selftests) \
			 $(addprefix $(obj)/module/,*.o .*.o .*.cmd *.ko *.mod *.mod.c *.order *.symvers)

clean:
	$(call cmd,clean)

distclean: clean
	$(Q)rm -rf $(work) $(addprefix $(obj)/,$(clean-files))

help:
	@printf '%s\n' \
	'Building:' \
	'  all               - The program, the library and the overlays (default)' \
	'  pmutree           - The program alone, for a cross build' \
	'  deps              - Install the Debian packages that the other goals on the' \
	'                      command line need, and add the event lists of Linux' \
	'  demo              - Stage an install, and show perf using it' \
	'  install           - Install below $$(DESTDIR)$$(prefix)' \
	'  uninstall         - Remove what install put there' \
	'  modules           - Build the kernel module, against KDIR' \
	'  modules_install   - Install it' \
	'  clean             - Remove what was compiled' \
	'  distclean         - Remove what was unpacked and downloaded too' \
	'  corrections       - Derive events/corrections/derived.json from PERFMON=DIR' \
	'  dist              - A source tarball, in build/' \
	'  deb               - The Debian packages, in build/deb/' \
	'' \
	'Testing:' \
	'  kselftest         - Run the quick tests, or the whole programs that TESTS= names' \
	'  kselftest-all     - Run every test, guests included; EXCEPT= leaves some out' \
	'  kselftest-install - Install the tests in INSTALL_PATH, for run_kselftest.sh' \
	'  lab               - A shell on an emulated MODEL, with the real PMU drivers' \
	'  bench             - Measure speed and memory, beside libpfm4, perf and jevents.py' \
	'  lint              - Run the formatter, the linters and the type checkers' \
	'' \
	'Variables:' \
	'  V=1               - Show whole commands' \
	'  O=DIR             - Put all output in DIR' \
	'  CC, CPPFLAGS, CFLAGS, LDFLAGS, LDLIBS' \
	'  LINUX=DIR         - A kernel tree, in place of the newest that Debian serves' \
	'  KDIR=DIR          - Kernel headers (default: those of the running kernel)' \
	'  DESTDIR, prefix   - Where to install (default prefix: /usr/local)' \
	'  libdir            - Where the library goes (default: $$(prefix)/lib)' \
	'  MODEL= or CPUID=  - Also install the aliases of that CPU in $$(DESTDIR)/sys' \
	'  SHAPE, COMMAND    - For lab: a variant of the model, and what to run there' \
	'  EVENTS=PATH...    - The sources for MODEL or CPUID' \
	'  PMUTREE_DATA=DIR  - Vendor data for the tests (docs/building.md)'

endif
