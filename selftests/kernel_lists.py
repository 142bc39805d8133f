# SPDX-License-Identifier: GPL-2.0-only
"""The trees that a kernel's lists give as they are, against that kernel's own jevents.py."""

import collections
import functools
import json
import re
import tempfile
from pathlib import Path

from oracles import encode, jevents, linux_mapfile, parse_terms, perf_resolves
from testlib import NEWEST, aliases, files_of, has, pmutree, pmutree_json, same

# The driver's name for a unit, where jevents.py gives one that no PMU has. drivers_test.py checks
# every PMU of these trees against the drivers.
RENAMED = {"uncore_imc_dclk": "uncore_imc", "uncore_hac_cbo": "uncore_hac_cbox",
           "uncore_clock": "uncore_cncu", "uncore_mdf": "uncore_mdf_sbo", "uncore_mchbm": "uncore_hbm",
           "uncore_cpu_lowpower": "cpu_lowpower"}
REPLACED_BY_NAME = {"inst_retired.any_p", "cpu_clk_unhalted.ref"}
TOPDOWN = {"topdown_bad_speculation.all", "topdown_fe_bound.all", "topdown_retiring.all"}


def is_core(pmu):
    return pmu.startswith(("cpu", "armv8"))


def instances(unit, formats, tree):
    """perf's matching of a unit to PMUs."""
    if unit == "default_core":
        return [pmu for pmu in formats if pmu == "cpu" or (tree / "devices" / pmu / "cpus").exists()]
    pattern = unit.replace(",", r"\d+_") + r"(_?\d+|_[0-9a-f]{3,})?"
    found = [pmu for pmu in formats if re.fullmatch(pattern, pmu)]
    return found or (instances(RENAMED[unit], formats, tree) if unit in RENAMED else [])


def expected_terms(event, folder):
    """jevents.py's, but for the differences that docs/lists.md gives."""
    if event.name in TOPDOWN and "event=0," in event.event:
        constraint = re.search(rf"\((0x\w+), \d\), /\* {event.name.upper()} ",
                               (NEWEST / "arch/x86/events/intel/core.c").read_text())
        return parse_terms("event={1},umask={0},period={2}".format(
            *divmod(int(constraint[1], 0), 256), parse_terms(event.event)["period"]))
    if event.name in REPLACED_BY_NAME:
        for path in folder.glob("pipeline.json"):
            for entry in json.loads(path.read_text()):
                unit = entry.get("Unit", "default_core")
                if entry["EventName"].lower() == event.name and "Fixed" not in entry["Counter"] \
                        and unit == event.pmu.removeprefix("uncore_"):
                    return parse_terms("event={},umask={},period={}".format(*(
                        entry.get(key, "0") for key in ("EventCode", "UMask", "SampleAfterValue"))))
    return parse_terms(event.event)


def expected_files(written):
    files = {}
    for name, (terms, _, event) in written.items():
        files[name] = terms
        if event.perpkg:
            files[name + ".per-pkg"] = "1"
        if event.unit:
            files[name + ".scale"], files[name + ".unit"] = re.fullmatch(
                r"([\d.]+(?:[Ee]-\d+)?) ?(.+)", event.unit).groups()
    return files


class Kernel:
    def __init__(self, root):
        self.root, self.lists = root, root / "tools/perf/pmu-events/arch"
        arches = sorted(path.parent.name for path in self.lists.glob("*/mapfile.csv"))
        self.models = {f"{arch}/{model}": self.lists / arch / model
                       for arch in arches for _, model in linux_mapfile(arch, self.lists)}
        self.models.update({str(path.parent.relative_to(self.lists)): path
                            for path in self.lists.glob("arm64/*/*/sys")})
        self.scratch = tempfile.TemporaryDirectory(prefix="pmutree-trees-")
        self.trees = Path(self.scratch.name, "all")

    @functools.cached_property
    def said(self):
        """Writes the trees."""
        return pmutree("generate", "--all", "--as-listed", "--period", "-s", self.root,
                       "-o", self.trees).stderr

    @functools.cache
    def expectation(self, model):
        """{pmu: {name: (terms, config words, event)}}, and the events that cannot be written."""
        assert self.said
        tree, folder = self.trees / model, self.models[model]
        formats = files_of(tree, "format")
        written, left_out = collections.defaultdict(dict), collections.defaultdict(list)
        for event in jevents(self.lists / model.split("/")[0], folder, self.lists):
            terms = expected_terms(event, folder)
            pmus = instances(event.pmu, formats, tree)
            if not pmus:
                left_out["no driver"].append(event)
                continue
            if "offcore_rsp" in terms and "offcore_rsp" not in formats[pmus[0]]:
                terms["offmodule_rsp"] = terms.pop("offcore_rsp")
            try:
                words = encode(formats[pmus[0]], {k: v for k, v in terms.items() if k != "period"})
            except OverflowError:
                left_out["too wide"].append(event)
                continue
            for pmu in pmus:
                written[pmu][event.name] = (terms, words, event)
        return written, left_out

    def check_model(self, model):
        """Returns the events that are left out, each of which was warned of."""
        written, left_out = self.expectation(model)
        events = files_of(self.trees / model)
        same(set(events), set(written))
        checked = []
        for pmu, files in events.items():
            if any(files is other and written[pmu] == theirs for other, theirs in checked):
                continue
            checked.append((files, written[pmu]))
            names = aliases(files)
            same({name: parse_terms(text) if name in names else text for name, text in files.items()},
                 expected_files(written[pmu]))
        said = "\n".join(line for line in self.said.lower().splitlines() if f"/{model}/" in line)
        for event in left_out["too wide"]:
            has(said, f"warning: {event.name} left out: umask=")
        for unit in {event.pmu for event in left_out["no driver"]}:
            has(said, f"gives this cpu a pmu named {unit.replace('default_core', 'cpu')} [no-pmu]")
        return left_out

    def check_closing_line(self):
        """Returns how many events are written, and how many are left out for each reason."""
        total = collections.Counter()
        for model in self.models:
            written, left_out = self.expectation(model)
            total["written"] += len({id(row[2]) for rows in written.values() for row in rows.values()})
            total.update({reason: len(events) for reason, events in left_out.items()})
        closing = self.said.splitlines()[-1]
        has(closing, f"{len(self.models)} models: wrote {total['written']} aliases")
        too_wide = f", {total['too wide']} with a value too wide" if total["too wide"] else ""
        assert closing.endswith(f" metrics, {total['no driver']} with no driver{too_wide}"), closing
        return total

    def check_with_perf(self, perf, model, choose):
        """`choose` picks from a PMU's names. Returns how many perf resolved."""
        written, _ = self.expectation(model)
        tree = self.trees / model
        listed = pmutree_json("list", "--as-listed", "-s", self.root, "--model", model.split("/", 1)[1])
        ours = {(pmu, e["name"]): tuple(int(e[word], 0) for word in ("config", "config1", "config2"))
                for e in listed for pmu in e["instances"]}
        chosen = [(pmu, name) for pmu in sorted(written) for name in choose(pmu, sorted(written[pmu]))]
        # perf would put the core's events first.
        chosen.sort(key=lambda pair: not is_core(pair[0]))
        resolved = perf_resolves(tree, [f"{pmu}/{name}/" for pmu, name in chosen], perf)
        types = {pmu: int((tree / "devices" / pmu / "type").read_text()) for pmu in written}
        same(dict(zip(chosen, resolved)), {key: (types[key[0]], *ours[key]) for key in chosen})
        same({key: ours[key] for key in chosen}, {key: written[key[0]][key[1]][1] for key in chosen})
        return len(chosen)
