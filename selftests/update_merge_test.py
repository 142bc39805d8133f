#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a stored update does to the lists beneath it. update_test.py has the command itself."""

import concurrent.futures
import os
import shutil
from pathlib import Path

from oracles import parse_terms
from testlib import data, each, full_test, has, main, pmutree, pmutree_json, run, same, test, write

MAPFILE = """Family-model,Version,Filename,EventType
GenuineIntel-6-4F,V1,/BDX/events/broadwellx_core.json,core
GenuineIntel-6-4F,V1,/BDX/events/broadwellx_uncore.json,uncore
GenuineIntel-6-4F,V1,/BDX/metrics/broadwellx_metrics.json,metrics
"""
CPU = ["--cpuid", "GenuineIntel-6-4F-1"]
NO_STORE = {"XDG_DATA_HOME": "/nonexistent"}


def store(folder, date="now"):
    os.environ["XDG_DATA_HOME"] = os.path.abspath("data")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "lists"]):
        run("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *words,
            env={"GIT_COMMITTER_DATE": run("date", "-Rd", date).stdout})
    return pmutree("update", "--from", folder, *CPU).stdout


def intel(core=(), uncore=(), metrics=(), **options):
    """Stores a small perfmon for Broadwell-EP."""
    write("perfmon/mapfile.csv", MAPFILE)
    write("perfmon/BDX/events/broadwellx_core.json",
          {"Header": {}, "Events": [{"EventName": "MADE.UP", "EventCode": "0x3c"}, *core]})
    write("perfmon/BDX/events/broadwellx_uncore.json",
          {"Header": {},
           "Events": [{"EventName": "UNC_C_MADE.UP", "Unit": "CBO", "EventCode": "0x1"}, *uncore]})
    write("perfmon/BDX/metrics/broadwellx_metrics.json", {"Header": {}, "Metrics": list(metrics)})
    return store("perfmon", **options)


def metric(name, event, unit="", **keys):
    return {"MetricName": name, "Formula": "a * 7", "Events": [{"Name": event, "Alias": "a"}],
            "UnitOfMeasure": unit, **keys}


def shown(name, **options):
    found, = pmutree_json("show", "-q", *CPU, name, **options)
    return found


@test
def an_event_keeps_what_linux_adds():
    before = shown("unc_c_llc_lookup.any")
    intel(uncore=[{"EventName": "UNC_C_LLC_LOOKUP.ANY", "Unit": "CBO", "EventCode": "0x34", "UMask": "0x11",
                   "BriefDescription": "Newer words"}])
    after = shown("unc_c_llc_lookup.any")
    has(after["file"], ".intel@")
    same((after["terms"], after["scale"], after["unit"], after["description"]),
         ("event=0x34,umask=0x11,filter_state=0x1", "64", "Bytes", "Newer words"))
    same(after["long_description"], before["long_description"])


@each({"a revised code": ("0x15", "event=0x15,umask=0x1"),
       "one that does not fit": ("0x114", "event=0x14,umask=0x1")})
def an_encoding_is_taken_if_it_fits(code, terms):
    intel(core=[{"EventName": "ARITH.FPU_DIV_ACTIVE", "EventCode": code, "UMask": "0x1"}])
    same(shown("arith.fpu_div_active")["terms"], terms)


@each({"the same unit": ("MADE.UP", "per instruction", True), "another unit": ("MADE.UP", "percent", False),
       "an event that is not there": ("NO.SUCH", "per instruction", False)})
def a_metric_is_taken_if_it_is_no_worse(event, unit, taken):
    before = shown("cpi")
    said = intel(metrics=[metric("cpi", event, unit)])
    after = shown("cpi")
    same((after["formula"], after["unit"]), ("MADE.UP * 7" if taken else before["formula"], before["unit"]))
    has(said, "Its metrics:\n  1 changed: cpi" if taken else "Its metrics: no change")


@test
def an_update_older_than_the_installed_lists_only_adds():
    said = intel(core=[{"EventName": "ARITH.FPU_DIV_ACTIVE", "EventCode": "0x15"}],
                 metrics=[metric("cpi", "MADE.UP", "per instruction")], date="2019-01-01")
    has(said, "older than the installed lists", "added: made.up")
    same(shown("arith.fpu_div_active")["terms"], "event=0x14,umask=0x1")
    same(shown("cpi"), shown("cpi", env=NO_STORE))


# What intel/perfmon's own converter makes of each, in scripts/config/replacements_config.json.
@each({row[1]: row for row in (
    ("broadwellx", "UNC_C_TOR_INSERTS.OPCODE:opc=0x1c8:tid=0x3e",
     {"event": 0x35, "umask": 1, "filter_opc": 0x1c8, "filter_tid": 0x3e, "tid_en": 1}),
    ("skylakex", "UNC_CHA_TOR_INSERTS.IA_MISS:filter1=0x40432",
     {"event": 0x35, "umask": 0x21, "config1": 0x40432 << 32}))})
def intels_filters_in_formulas(model, name, terms):
    write("mine_metrics.json", {"Header": {}, "Metrics": [
        {**metric("m", name), "Formula": "a / b",
         "Constants": [{"Name": "CORES_PER_SOCKET", "Alias": "b"}]}]})
    found, = pmutree_json("show", "--model", model, "--add", "mine_metrics.json", "m")
    same((parse_terms(found["events"][0]["perf"].split("/")[1]), found["lacks"]), (terms, []))
    has(found["formula"], "#num_cores / #num_packages")


def store_copy(name):
    shutil.copytree(data(name), name, copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", name)
    store(name)


@full_test
def published_catalogs_go_by_their_chips_names():
    store_copy("ima-catalog")
    for model, name in (("power9", "4E0200"), ("power10", "800200"), ("power11", "820200")):
        files = {event["file"] for event in pmutree_json("list", "-q", "--model", model, "core_imc/*")}
        same({Path(file).name for file in files if ".ima-catalog@" in file}, {f"81E00612.{name}.dts"})
    has(pmutree("convert", "--to", "imc-partition", "-o", "old.bin").stderr, "7 catalogs")


def everything(model, env):
    found = {}
    for options in ([], ["--metrics"]):
        for item in pmutree_json("show", "-q", "--model", model, *options, "*", env=env, status=None):
            found["formula" in item, item["pmu"], item["name"]] = item
    return found


def losses(model):
    before, after = everything(model, NO_STORE), everything(model, {})
    for key, old in before.items():
        new = after.get(key, {})
        if old.get("left_out") or old.get("lacks"):
            continue
        if not new or new.get("left_out") or new.get("lacks"):
            yield key, "no longer works"
            continue
        # A newer list may need no correction, and a newer formula may use other events.
        yield from ((key, f"lost its {field}") for field in old if old[field] and not new.get(field) and
                    field not in ("corrected", "correction", "deprecated", "metrics"))
        yield from ((key, f"changed its {field}") for field in ("unit", "parent")
                    if field in old and old[field] != new.get(field))
        if set(old.get("groups", [])) - set(new.get("groups", [])):
            yield key, "left a group"
        if not key[0] and (set(parse_terms(old["terms"])) - set(parse_terms(new["terms"])) or
                           old.get("scale", new.get("scale")) != new.get("scale")):
            yield key, "lost a term or its scale"
    names = [(pmu, name.lower().removeprefix("tma_").replace("%_", "").replace("l3_miss_bound", "dram_bound"))
             for is_metric, pmu, name in after if is_metric]
    known = [name for is_metric, _, name in before if is_metric]
    yield from ((key, "is there twice") for key in after if key[0] and key[2] not in known and names.count(
        (key[1], key[2].lower().replace("l3_miss_bound", "dram_bound"))) > 1)


@full_test
def nothing_that_works_is_lost_on_any_model():
    models = [model["name"] for model in pmutree_json("list", "--models")]
    for name in ("perfmon", "arm", "arm-telemetry", "ima-catalog"):
        store_copy(name)
    with concurrent.futures.ProcessPoolExecutor() as pool:
        same({model: lost for model, lost in zip(models, pool.map(listed_losses, models)) if lost}, {})
    print(f"# {len(models)} models")
    has(shown("inst_retired.any_p")["file"], ".intel@")


def listed_losses(model):
    return list(losses(model))


main()
