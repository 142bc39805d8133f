#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A name has one encoding in show, -e, a formula, --input and the library."""

import json
import re

import libclient
import spellings
from oracles import encode, parse_terms
from testlib import (aliases, each, files_of, generate, main, needs_recent_linux, pmutree, pmutree_json, same,
                     test, write)

MODELS = ["haswell", "skylake", "skylakex", "icelakex", "sapphirerapids", "alderlake", "sierraforest",
          "amdzen2", "amdzen4", "arm/neoverse-n1", "arm/neoverse-n2-v2", "power10"]
BATCH = 300


def raw(pmu, words):
    return f"{pmu}/config={words[0]:#x},config1={words[1]:#x}/"


def values(model, counts, *arguments):
    """What stat makes of perf's output with these counts, by the name of each row."""
    lines = "".join(f"{count};;{event};1000;100.00;;\n" for event, count in counts.items())
    done = pmutree("stat", "--model", model, "--input", write("perf.csv", lines), "-a", "--json",
                   *arguments, status=None)
    return {row["name"]: row.get("value") for row in json.loads(done.stdout)}


def as_formulas(texts):
    escaped = (re.sub("[,=-]", r"\\\g<0>", text).replace("/", "@") for text in texts)
    write("metrics.json", [{"MetricName": f"m{i}", "MetricExpr": text} for i, text in enumerate(escaped)])
    return "--add", "metrics.json", "-M", ",".join(f"m{i}" for i in range(len(texts)))


def through_stat(model, events, in_formulas=True, scales={}):
    """Each encoding has a count of its own, so the value of a row tells which was counted."""
    number = {text: i + 1 for i, text in enumerate(dict.fromkeys(raw(*place) for place in events.values()))}
    expected = {text: number[raw(*place)] for text, place in events.items()}
    same({text: value and round(value / scales.get(text, 1))
          for text, value in values(model, number, "-e", ",".join(events)).items()}, expected)
    same(values(model, expected, "-e", ",".join(number)), number)
    if in_formulas:
        same(values(model, number, *as_formulas(events)),
             {f"m{i}": count for i, count in enumerate(expected.values())})


def through_show_and_library(model, events):
    expected = [words for _, words in events.values()]
    # With a modifier, show resolves the name, where it would otherwise match it as a glob.
    shown = pmutree_json("show", "--model", model,
                         *(text + ("H" if "/" in text else ":H") for text in events))
    same([(int(row["config"], 0), int(row["config1"], 0)) for row in shown], expected)
    encoded = libclient.ask("encode", list(events), model=model)
    same([libclient.words(instances)[0][1:3] for instances in encoded.values()], expected)


def events_of_tree(model):
    """{spelling: (PMU, words)} by the rules of sysfs, and the scales, on each PMU's first instance."""
    generate("--model", model)
    formats, families, found, scales = files_of("tree", "format"), set(), {}, {}
    for pmu, files in sorted(files_of("tree").items()):
        family = re.sub(r"_\d+$", "", pmu)
        if family in families:
            continue
        families.add(family)
        for name, text in aliases(files).items():
            words = encode(formats[pmu], parse_terms(text))
            spelling = name if pmu == "cpu" else f"{pmu}/{name}/"
            if "?" not in text and not words[2]:
                found[spelling] = pmu, words[:2]
                scales[spelling] = float(files.get(name + ".scale", 1))
    return list(found.items()), scales


@each(MODELS, full=MODELS[1:])
def every_event_of(model):
    needs_recent_linux()
    events, scales = events_of_tree(model)
    assert len(events) > 50
    for start in range(0, len(events), BATCH):
        through_show_and_library(model, dict(events[start:start + BATCH]))
        through_stat(model, dict(events[start:start + BATCH]), scales=scales)


@each({f"{text} on {model}": (model, text, pmu, words) for model, text, pmu, words, _ in spellings.EVENTS
       # These have no PMU, which only show, decode and list allow, or a label, or bits that select a mode.
       if not re.match("event=|0x|imc/|r53", text) and "name=" not in text and
       (model, text[:4]) != ("alderlake", "cpu/")})
def a_spelling(model, text, pmu, words):
    needs_recent_linux()
    user_only = re.search(r"(/u|:u|:u=1.*)$", text)
    count = {raw(pmu, words) + "u" * bool(user_only): 7}
    same(list(values(model, count, "-e", text).values()), [7])
    same(list(values(model, {text: 7}, "-e", *count).values()), [7])
    same(libclient.words(libclient.one("encode", text, model=model))[0][1:3], words)
    # A formula has only perf's syntax, and no modifiers for sampling.
    if not re.search(r":(?!u$)|/pp$", text):
        same(values(model, count, *as_formulas([text.replace(", ", ",")])), {"m0": 7})


@test
def a_term_is_added_as_in_perf_but_replaces_in_a_formula():
    # The list gives this event cmask=1.
    text = "cpu/uops_issued.stall_cycles,cmask=2/"
    added, replaced = ("cpu", (0x380010e, 0)), ("cpu", (0x280010e, 0))
    through_show_and_library("skylake", {text: added})
    through_stat("skylake", {text: added, "UOPS_ISSUED.STALL_CYCLES:c2": replaced}, in_formulas=False)
    same(values("skylake", {raw(*added): 1, raw(*replaced): 2}, *as_formulas([text])), {"m0": 2})
    same(values("skylake", {text: 1}, *as_formulas([text])), {"m0": None})


@test
def a_saved_count_stays_with_the_event_that_was_counted():
    text = "cpu/uops_issued.stall_cycles,cmask=2/"
    values("skylake", {text: 5}, "-e", text, "--save", "saved")
    again = pmutree_json("stat", "--model", "skylake", "--input", "saved", "-e", "r380010e,r280010e",
                         status=None)
    same([row.get("value") for row in again], [5, None])


@test
def input_finds_events_that_no_list_has():
    counts = {"cpu/r3c/": 1, "software/config=2,period=1000/": 2, "software/config=3/": 3, "mem:0x1000:w": 4,
              "mem:0x2000:w": 5, "mem:0x1000/8:w": 6, "mem:0x1000": 7}
    same(values("skylake", counts, "-e", ",".join(counts)), counts)
    same(values("skylake", counts, "-e", "faults,mem:0x3000:w"), {"faults": 2, "mem:0x3000:w": None})


main()
