# SPDX-License-Identifier: GPL-2.0-only
#
# The one list of what is built. The Makefile reads it with no kernel at hand,
# and so does a kernel's own "make M=".

PMUTREE_VERSION := 0.3.0

pmutree := scripts/pmutree/pmutree

pmutree-util := arena child diag file jobs json json-fields json-writer map \
		memfile outdir pattern survey text workdir
pmutree-core := checks format keys list machine metric tally term
pmutree-formats := arm-json arm-telemetry event-json folder folder-names formats \
		intel-json intel-metrics json-entry json-keys legacy legacy-write linux-json \
		linux-json-write linux-keys linux-topics
pmutree-source := cache cpuid fetch index load mapfile model registry \
		self-described shared-pmu source store suggest
pmutree-machine := describe host pmus-json rules rules-json sysfs
pmutree-imc := accept base catalog check dt dt-dir dtb-read dtb-write dtc \
		dts-read dts-write edit firmware join json-read json-write partition-read \
		partition-write
pmutree-fit := correct corrections-json filters fit pmus report stand-in terms
pmutree-metrics := countable expr-parse expr-value facts mend rules sampling table updating walk
pmutree-stat := counters events groups plan results samples session
pmutree-page := assemble data
pmutree-write := create entries manifest owned owned-shape replace stage tree
pmutree-install := fake fake-plan kernel mirror namespace perf perf-parse perf-refuse shadow
pmutree-query := baseline check-events check-metrics check-rows check-tree \
		decode diff diff-cpus diff-imc diff-keys search status usage
pmutree-cmd := args check convert convert-page convert-partition convert-topics \
		decode diff generate imc install launch list list-all list-metrics list-models \
		output overlay picture print run select show show-metric show-unit stat \
		stat-print status update

hostprogs := $(pmutree)
$(pmutree)-objs := scripts/pmutree/main.o scripts/pmutree/pipeline.o \
	$(foreach dir,util core formats source machine imc fit metrics stat page write install query cmd, \
		$(patsubst %,scripts/pmutree/$(dir)/%.o,$(pmutree-$(dir))))

HOST_EXTRACFLAGS += -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(src)/scripts/pmutree \
		    -DPMUTREE_VERSION=\"$(PMUTREE_VERSION)\"
HOSTLDLIBS_$(pmutree) := -lcjson -lfdt -llzma -pthread

# The assembler includes the page's own files, and no compiler reports that.
$(obj)/scripts/pmutree/page/assemble.o: $(wildcard $(addprefix $(src)/scripts/pmutree/page/*.,html css js))

obj-m := module/

dtb-y := fdt/power9-dd1.dtbo fdt/power9-dd2.dtbo

# The program looks for its lists in ../share/pmutree, in the build tree too.
linked-data := events fdt scripts/run-path
data-links := $(addprefix scripts/share/pmutree/,$(notdir $(linked-data)))

always-y := $(hostprogs) $(dtb-y)
clean-files := scripts/share

quiet_cmd_data_link = SYMLINK $@
      cmd_data_link = mkdir -p $(@D) && ln -sfn $(abspath $(src))/$(filter $(@F) %/$(@F),$(linked-data)) $@

$(addprefix $(obj)/,$(data-links)):
	$(call cmd,data_link)

quiet_cmd_overlay = OVERLAY $@
      cmd_overlay = $(obj)/$(pmutree) overlay --quiet -s $< -o $@

$(addprefix $(obj)/,$(dtb-y)): $(obj)/%.dtbo: $(src)/%.json $(obj)/$(pmutree) FORCE \
			       | $(addprefix $(obj)/,$(data-links))
	$(call if_changed,overlay)
