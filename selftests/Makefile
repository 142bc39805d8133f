# SPDX-License-Identifier: GPL-2.0-only
#
# Run through "make kselftest" at the top, which says where lib.mk and pmutree's objects are.

TEST_GEN_PROGS := terms_test
TEST_GEN_FILES := no_counters
TEST_PROGS := $(wildcard *_test.py *_test.sh)
TEST_FILES := $(filter-out %_test.py,$(wildcard *.py)) guest fuzz.c

ifdef TESTS
TEST_GEN_PROGS := $(filter $(TESTS:=_test),$(TEST_GEN_PROGS))
TEST_PROGS := $(filter $(TESTS:=_test.py) $(TESTS:=_test.sh),$(TEST_PROGS))
endif
TEST_PROGS := $(filter-out $(EXCEPT:=_test.py) $(EXCEPT:=_test.sh),$(TEST_PROGS))

override CFLAGS := -O2 -g -Wall -I$(KSELFTEST)
override LDFLAGS :=
export KSELFTEST OUTPUT

include $(KSELFTEST)/lib.mk

# The runner looks for "settings" below its BASE_DIR, and this collection lives elsewhere.
export kselftest_override_timeout := $(if $(FUZZ_SECONDS),0,$(patsubst timeout=%,%,$(file <settings)))

$(OUTPUT)/terms_test: terms_test.c $(PMUTREE_OBJS)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) $(PMUTREE_FLAGS) $^ $(PMUTREE_LIBS) -o $@
