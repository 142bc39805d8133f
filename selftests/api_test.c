// SPDX-License-Identifier: GPL-2.0-only
/* What pmutree.h promises about sizes, errors and arguments. library_test.py has the encodings. */
#include <errno.h>
#include <pmutree.h>
#include <stdlib.h>

#include "kselftest_harness.h"

#define OFFCORE "ocr.demand_data_rd.any_response"

FIXTURE(handle)
{
	struct pmutree_options options;
	struct pmutree *db;
};

FIXTURE_SETUP(handle)
{
	self->options = (struct pmutree_options){ .size = sizeof(self->options),
						  .model = "sapphirerapids",
						  .data = getenv("PMUTREE_SHARE") };
	ASSERT_EQ(0, pmutree_open(&self->db, &self->options));
}

FIXTURE_TEARDOWN(handle)
{
	pmutree_close(self->db);
}

TEST_F(handle, nothing_is_written_past_the_size)
{
	struct perf_event_attr attr = { .size = PERF_ATTR_SIZE_VER0, .config2 = 7, .disabled = 1 };

	ASSERT_EQ(1, pmutree_encode(self->db, "cpu/event=0x3c/", 0, &attr));
	EXPECT_EQ(0x3c, attr.config);
	EXPECT_EQ(PERF_ATTR_SIZE_VER0, attr.size);
	EXPECT_EQ(7, attr.config2);
	EXPECT_EQ(0, (int)attr.disabled);
}

TEST_F(handle, a_failure_leaves_the_attr)
{
	struct perf_event_attr attr = { .size = PERF_ATTR_SIZE_VER0, .config = 7 };

	EXPECT_EQ(-E2BIG, pmutree_encode(self->db, "cpu/event=1,config2=1/", 0, &attr));
	EXPECT_EQ(-ERANGE, pmutree_encode(self->db, OFFCORE, 1, &attr));
	EXPECT_EQ(-ENOENT, pmutree_encode(self->db, "no.such", 0, &attr));
	EXPECT_EQ(7, attr.config);
	EXPECT_EQ(1, pmutree_encode(self->db, OFFCORE, 0, NULL));
}

TEST_F(handle, a_later_struct_is_zeroed)
{
	struct {
		struct pmutree_event known;
		uint64_t later;
	} info = { { .size = sizeof(info) }, 7 };

	ASSERT_EQ(1, pmutree_describe(self->db, OFFCORE, 0, &info.known));
	EXPECT_EQ(0, info.later);
	/* A text of the last call may be the next one's argument. */
	EXPECT_EQ(1, pmutree_describe(self->db, info.known.name, 0, &info.known));
}

TEST_F(handle, later_options_must_be_zero)
{
	struct {
		struct pmutree_options known;
		uint64_t later;
	} options = { self->options, 1 };
	struct pmutree *db;

	options.known.size = sizeof(options);
	EXPECT_EQ(-E2BIG, pmutree_open(&db, &options.known));
	options.later = 0;
	ASSERT_EQ(0, pmutree_open(&db, &options.known));
	pmutree_close(db);
}

TEST_F(handle, bad_arguments_are_errors)
{
	struct pmutree *db = self->db;

	EXPECT_EQ(-EINVAL, pmutree_encode(NULL, "cycles", 0, NULL));
	EXPECT_EQ(-EINVAL, pmutree_encode(db, NULL, 0, NULL));
	EXPECT_EQ(-EINVAL, pmutree_describe(db, "cycles", 0, &(struct pmutree_event){}));
	EXPECT_EQ(-EINVAL, pmutree_list(db, NULL, NULL));
	EXPECT_EQ(-EINVAL, pmutree_open(&db, &(struct pmutree_options){}));
	EXPECT_EQ(NULL, db);
	self->options.flags = 2;
	EXPECT_EQ(-EINVAL, pmutree_open(&db, &self->options));
}

TEST_HARNESS_MAIN
