// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the kind of node that the model's firmware takes. */
#include "firmware/firmware.h"
#include "fdt/base.h"

static int firmware_read_base(struct ctx *ctx, const struct export *export,
			      struct firmware_job *job)
{
	return export->base ? read_base(ctx, export->base, &job->base, &job->base_chips) : 0;
}

int export_firmware(struct ctx *ctx, const struct export *export,
		    const struct output_format *format, struct output *output)
{
	struct firmware_job job = { format };

	if (firmware_read_base(ctx, export, &job) ||
	    riscv_prepare(ctx, &export->request, job.base, &job.riscv) ||
	    request_run(ctx, &job.riscv.request, &job.selection))
		return -1;
	if (text_same(job.selection.context->loaded.model.arch, "riscv"))
		return export_riscv(ctx, export, &job, output);
	return export_catalog(ctx, export, &job, output);
}

int export_imc_json(struct ctx *ctx, const struct export *export, const struct selection *selection,
		    struct output *output)
{
	struct firmware_job job = { output_format_named(ctx, "imc-json"), .selection = *selection };

	if (firmware_read_base(ctx, export, &job))
		return -1;
	return export_catalog(ctx, export, &job, output);
}

int export_overlay(struct ctx *ctx, const struct export *export, struct output *output)
{
	const bool merges = export->base && !text_ends_nocase(export->path, ".dtbo");

	return export_firmware(ctx, export, merges ? NULL : output_format_named(ctx, "dtbo"),
			       output);
}
