// SPDX-License-Identifier: LGPL-2.1-only
/* Packs the corrections for the index. The formulas and each group are a record each. */
#include "index/packed.h"
#include "correct/corrections.h"
#include "index/write.h"

static void code_kind(struct codec *codec, const struct fault_kind **place)
{
	struct fault_kind *kind = code_object(codec, *place);

	code_text(codec, &kind->name);
	code_text(codec, &kind->why);
	*place = kind;
}

static void code_fault(struct codec *codec, struct fault *fault)
{
	code_kind(codec, &fault->kind);
	code_optional(codec, &fault->advice);
}

static void code_correction(struct codec *codec, struct correction *correction)
{
	code_fault(codec, &correction->fault);
	code_text(codec, &correction->name);
	code_optional(codec, &correction->pmu);
	code_term_list(codec, &correction->wrong);
	code_term_list(codec, &correction->has);
	code_term_list(codec, &correction->lacks);
	code_optional(codec, &correction->key);
	code_number(codec, correction->key_value, UINT64_MAX);
	code_term_list(codec, &correction->right);
	code_term_list(codec, &correction->keep);
	code_term_list(codec, &correction->shift);
	vec_each(term, &correction->shift)
		codec->failed |= term->value > 63;
	code_optional(codec, &correction->right_pmu);
	code_optional(codec, &correction->also_named);
	code_flag(codec, correction->omits);
	code_flag(codec, correction->is_caveat);
}

bool corrections_unpack(struct arena *arena, const struct index *index, uint32_t place,
			struct correction_list *list)
{
	struct codec codec = index_reader(arena, index, place);

	code_vec(&codec, list, code_correction);
	return !codec.failed;
}

static void code_group(struct codec *codec, struct correction_group *group)
{
	if (!codec->reading) {
		struct codec own = codec_writer(codec->arena, NULL);

		code_vec(&own, &group->corrections, code_correction);
		group->place = index_add_record(codec->owner, codec_end(&own));
	}
	code_text(codec, &group->cpus);
	code_number(codec, group->place, UINT32_MAX);
}

static void code_id(struct codec *codec, struct id_correction *id)
{
	code_text(codec, &id->model);
	code_text(codec, &id->wrong);
	code_optional(codec, &id->right);
	code_optional(codec, &id->also);
	codec->failed |= !id->right && !id->also;
	code_kind(codec, &id->kind);
}

static void code_formula(struct codec *codec, struct formula_correction *formula)
{
	code_fault(codec, &formula->fault);
	code_text(codec, &formula->wrong);
	code_optional(codec, &formula->right);
	code_optional(codec, &formula->name);
	code_optional(codec, &formula->cpus);
}

bool formulas_unpack(struct arena *arena, struct corrections *corrections)
{
	struct codec codec = index_reader(arena, corrections->index, corrections->formulas_place);

	code_vec(&codec, &corrections->formulas, code_formula);
	return !codec.failed;
}

void corrections_code(struct codec *codec, void *data)
{
	struct corrections *corrections = data;

	if (codec->reading) {
		corrections->index = codec->owner;
	} else {
		struct codec own = codec_writer(codec->arena, NULL);

		code_vec(&own, &corrections->formulas, code_formula);
		corrections->formulas_place = index_add_record(codec->owner, codec_end(&own));
	}
	code_vec(codec, &corrections->groups, code_group);
	code_vec(codec, &corrections->ids, code_id);
	code_number(codec, corrections->formulas_place, UINT32_MAX);
}
