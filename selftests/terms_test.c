// SPDX-License-Identifier: GPL-2.0-only
/* Terms, format fields, PMU names and CPU ids, against the sysfs ABI and perf's rules. */
#include <kselftest_harness.h>
#include <regex.h>

#undef ARRAY_SIZE
#include "model/term.h"
#include "pmu/cpuid.h"
#include "pmu/machine.h"

static struct arena arena;

static int parse(const char *text, struct terms *terms)
{
	static struct diag diag;

	if (!diag.checks)
		diag_init(&diag, checks, NR_CHECKS);
	diag.holding = true;
	*terms = (struct terms){};
	return terms_parse(&(struct ctx){ &arena, &diag }, NOWHERE, "", text, terms);
}

static uint64_t random_word(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

/* The example in Documentation/ABI/testing/sysfs-bus-event_source-devices-format. */
TEST(split_field_fills_from_the_lowest_bit)
{
	struct field field;

	ASSERT_TRUE(field_parse("x", "config1:1,6-10,44", &field));
	EXPECT_EQ(1, field.word);
	EXPECT_EQ(7, field_width(&field));
	EXPECT_EQ(0x1000000007c2, field_spread(&field, 0x7f));
	EXPECT_EQ(0x42, field_spread(&field, 0x3));
	EXPECT_TRUE(field_holds(&field, 0x7f));
	EXPECT_FALSE(field_holds(&field, 0x80));
}

TEST(bad_fields_are_refused)
{
	static const char *const bad[] = {
		"",	     "config",	  "config:",   "config:64",   "config:8-1",
		"config5:0", "config:1,", "config:-1", "config:0-7x", "cfg:0-7"
	};
	struct field field;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_FALSE(field_parse("x", bad[i], &field));
}

TEST(random_fields_match_a_bit_by_bit_model)
{
	uint64_t state = 2012;

	for (int round = 0; round < 20000; round++) {
		const uint64_t some = random_word(&state);
		const struct field field = { .mask = some & random_word(&state) };
		const uint64_t value =
			random_word(&state) & ((UINT64_C(1) << field_width(&field)) - 1);
		uint64_t expected = 0;

		for (int bit = 0, from = 0; bit < 64; bit++)
			if (field.mask >> bit & 1)
				expected |= (value >> from++ & 1) << bit;
		ASSERT_EQ(expected, field_spread(&field, value));
		ASSERT_EQ(value, field_gather(&field, expected | ~field.mask));
	}
}

TEST(terms_as_people_type_them)
{
	struct terms terms;

	ASSERT_EQ(0, parse(" Event = 0X1A , umask=010,edge, core=? ,", &terms));
	EXPECT_STREQ("event=0x1a,umask=0xa,edge=0x1,core=?", terms_text(&arena, &terms));
}

TEST(bad_terms_are_refused)
{
	static const char *const bad[] = { "",
					   ",",
					   "event=",
					   "=1",
					   "event=0x",
					   "event=1a",
					   "event=-1",
					   "event=1=2",
					   "event=1 umask=2",
					   "event=1,event=2",
					   "a/b=1",
					   "event=0x10000000000000000",
					   "event=18446744073709551616" };
	struct terms terms;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-1, parse(bad[i], &terms));
}

TEST(instances_of_a_pmu)
{
	EXPECT_TRUE(pmu_name_matches("uncore_arb", "uncore_arb"));
	EXPECT_TRUE(pmu_name_matches("uncore_imc", "uncore_imc_5"));
	EXPECT_TRUE(pmu_name_matches("imx8_ddr", "imx8_ddr0"));
	EXPECT_TRUE(pmu_name_matches("ali_drw", "ali_drw_27a80"));
	EXPECT_TRUE(pmu_name_matches("hisi_sccl,l3c", "hisi_sccl1_l3c0"));
	EXPECT_FALSE(pmu_name_matches("hisi_sccl,l3c", "hisi_sccl1_hha0"));
	EXPECT_FALSE(pmu_name_matches("uncore_iio", "uncore_iio_free_running_0"));
	EXPECT_FALSE(pmu_name_matches("uncore_cha", "uncore_chacms_0"));
	EXPECT_FALSE(pmu_name_matches("uncore_cbox_1", "uncore_cbox_10"));
	EXPECT_FALSE(pmu_name_matches("cpum", "cpum_cf"));
	EXPECT_FALSE(pmu_name_matches("cpu", "cpu_core"));
}

TEST(x86_steppings)
{
	EXPECT_TRUE(cpuid_matches("x86", "GenuineIntel-6-2A", "GenuineIntel-6-2A-7"));
	EXPECT_TRUE(cpuid_matches("x86", "GenuineIntel-6-2A", "GenuineIntel-6-2A"));
	EXPECT_FALSE(cpuid_matches("x86", "GenuineIntel-6-2", "GenuineIntel-6-2A-7"));
	EXPECT_TRUE(cpuid_matches("x86", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-4"));
	EXPECT_FALSE(cpuid_matches("x86", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-7"));
	EXPECT_FALSE(cpuid_matches("x86", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55"));
}

TEST(random_patterns_match_as_regexec_does)
{
	static const char *const pieces[] = { "a",    "B",     "-",	    "1", "(a|1b)", "(|b)",
					      "[ab]", "[0-9]", "*",	    "?", "+",	   "|",
					      "{2}",  ".",     "(a[b1]|-)", "^" };
	uint64_t state = 1998;
	size_t matched = 0;

	for (int round = 0; round < 20000; round++) {
		const char *pattern = "";
		char text[5] = {};
		regmatch_t match;
		regex_t regex;
		bool expected;

		for (uint64_t n = 1 + random_word(&state) % 4; n; n--)
			pattern = arena_printf(&arena, "%s%s", pattern,
					       pieces[random_word(&state) % ARRAY_SIZE(pieces)]);
		for (uint64_t n = random_word(&state) % 4; n--;)
			text[n] = "ab1-"[random_word(&state) % 4];
		if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
			continue;
		expected =
			!regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
		regfree(&regex);
		ASSERT_EQ(expected, pattern_matches(pattern, text))
		TH_LOG("%s on %s", pattern, text);
		matched += expected;
	}
	EXPECT_LT(500, matched);
}

TEST(arm_revisions_are_minimums)
{
	EXPECT_TRUE(cpuid_matches("arm64", "0x00000000410fd0c0", "0x00000000414fd0c1"));
	EXPECT_FALSE(cpuid_matches("arm64", "0x00000000410fd0c0", "0x00000000410fd0d0"));
	EXPECT_TRUE(cpuid_matches("arm64", "0x00000000411fd0c3", "0x00000000412fd0c0"));
	EXPECT_FALSE(cpuid_matches("arm64", "0x00000000411fd0c3", "0x00000000411fd0c2"));
	EXPECT_FALSE(cpuid_matches("arm64", "0x00000000411fd0c0", "0x00000000410fd0cf"));
}

TEST_HARNESS_MAIN
