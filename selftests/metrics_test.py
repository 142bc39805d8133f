#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The language of metrics, and list, show and stat on lists of our own, with made-up counts."""

import json
import re
from pathlib import Path

from counts import Machine, from_counts, results
from testlib import (LINUX, NEWEST, aliases, each, fake_pmu, files_of, has, main, needs_6_12,
                     needs_recent_linux, pmutree, pmutree_json, same, test, write)

EVENTS = [{"EventName": name, "EventCode": code, "Counter": "0,1"}
          for name, code in (("A", "0xa"), ("B", "0xb"), ("C", "0xc"))]
COUNTS = {"event=0xa": 600, "event=0xb": 200, "event=0xc": 0}


def metric(name, formula, **keys):
    return {"MetricName": name, "MetricExpr": formula, **keys}


def selected(metrics):
    if not Path("sys").exists():
        fake_pmu("sys", "cpu", {"event": "config:0-7", "cmask": "config:24-31"})
    return "-s", write("list.json", EVENTS + metrics), "--sysfs", "sys"


def faked(metrics, *arguments, counts=None, **options):
    """The last of the counts whose key is a part of an event's terms is that event's."""
    counts = {**COUNTS, **(counts or {})}
    return from_counts(lambda event: next(counts[part] for part in reversed(counts) if part in event.terms),
                       *selected(metrics), *arguments, **options)


def values(metrics, **options):
    names = ",".join(entry["MetricName"] for entry in metrics)
    return {row["name"]: row for row in json.loads(faked(metrics, "-M", names, "--json", **options).stdout)}


@test
def formulas_mean_what_expr_y_says():
    expected = {"A - B - 100": 300, "A / B * 2": 6, "A + B * 2": 1000, "-A + B": -400, "A % 7": 5,
                "1 if A > B else 2": 1, "1 if C else 2 if C else 3": 3, "min(A, B) + max(A, B)": 800,
                "d_ratio(A, C)": 0, "A > B & B > A": 0, "A > B | B > A": 1, "1e3 * .5": 500,
                "a / duration_time": 300, "has_event(A) + has_event(NONE) + C": 1, "m0 * 2": 600,
                r"cpu@A\,cmask\=1@": 7, "cpu@A,cmask=1@": 7, "source_count(A)": 1, "#num_packages": 1}
    found = values([metric(f"m{i}", text) for i, text in enumerate(expected)], counts={"cmask": 7})
    same({text: found[f"m{i}"]["value"] for i, text in enumerate(expected)}, expected)


@test
def a_long_sum_does_not_nest():
    same(values([metric("m", " + ".join(["A"] * 20000) + " - B * 2")])["m"]["value"], 20000 * 600 - 400)


@test
def a_name_with_two_formulas_has_no_value():
    found = values([metric("m", "A"), metric("m", "B"), metric("same", "A"), metric("same", "(A)")],
                   status=None)
    same((found["m"]["value"], found["same"]["value"]), (None, 600))
    has(found["m"]["cause"], "two formulas", "list.json:")


@each({row[1]: row for row in (
    ("sapphirerapids", "tma_l3_bound", {"mem_load_retired.l3_hit": True}),
    ("skylakex", "tma_port_0", {"uops_dispatched_port.port_0": False}),
    ("sandybridge", "tma_divider", {}))})
def sample_with_names_the_models_own_events(model, name, expected):
    shown, = pmutree_json("show", "--model", model, name)
    same({event["name"]: event["precise"] for event in shown["sample_with"]}, expected)
    same(re.findall(r"Sample with: ([\w.]*\w)", shown["long_description"]),
         [name.upper() for name in expected])


@each(["alderlake", "broadwellde", "ivytown", "sapphirerapids", "skylakex"], full=True)
def no_metric_advises_an_event_that_the_model_lacks(model):
    events = {(event["pmu"], event["name"]) for event in pmutree_json("list", "-q", "--model", model)}
    advised = {(shown["pmu"], name.lower())
               for shown in pmutree_json("show", "--model", model, "--metrics", "*")
               for names in re.findall(r"Sample with: (\S*\w)", shown.get("long_description", ""))
               for name in names.split(";")}
    assert advised
    same(advised - events, set())


@each({"cut short": ("(A / ", "at its end"), "two names": ("A B", "at character 3"),
       "a cycle": ("m + 1", "refers to itself"), "no such literal": ("#nothing", "#nothing"),
       "too deep": ("(" * 300 + "A" + ")" * 300, "limit"), "too long": ("A+" * 200000 + "A", "limit")})
def a_faulty_formula_is_an_error_with_its_place(formula, cause):
    said = faked([metric("m", formula)], "-M", "m", status=125).stderr
    line = Path("list.json").read_text().split("MetricExpr")[0].count("\n") + 1
    has(said, f"list.json:{line}: error: m: ", cause)


@each([r"cpu@event\=1\,name\=\$\(touch\ x\)@", r"\-\-pre\=touch", r"cpu@A@\ \-\-post", "A:W"])
def text_of_a_formula_never_reaches_perf(formula):
    done = pmutree("stat", *selected([metric("m", formula), metric("good", "A")]), "-M", "m,good",
                   "--dry-run", status=None)
    assert done.stderr and not re.search("touch|post|:W", done.stdout), done


@test
def a_metric_that_was_not_counted_has_a_cause_and_no_value():
    found = values([metric("lost", "A / B"), metric("refused", "C"), metric("part", "A"),
                    metric("absent", "NONE + A"), metric("zero", "A / (A - A)"),
                    metric("optional", "NONE if has_event(NONE) else 0")],
                   counts={"event=0xb": ("<not counted>", 0), "event=0xc": "<not supported>",
                           "event=0xa": (600, 25)})
    same((found["part"]["value"], found["part"]["counted"]), (600, .25))
    for name, cause in {"lost": "B: not counted", "refused": "C: not supported", "absent": "NONE",
                        "zero": "divides by zero", "optional": "NONE"}.items():
        assert found[name]["value"] is None
        has(found[name]["cause"], cause)


@test
def top_down_is_a_tree_with_bars_and_marks():
    percent = {"ScaleUnit": "100%"}
    printed = faked([metric("top", "A / 800", MetricGroup="TopdownL1", MetricThreshold="top > 0.5",
                            **percent),
                     metric("below", "B / 800", MetricGroup="TopdownL2;top_group",
                            MetricThreshold="below > 0.3 & top > 0.5", **percent)], "-M", "TopdownL2").stdout
    same([line.split() for line in printed.splitlines()[:2]],
         [["top", "75.0", "%", "[" + "#" * 15 + "." * 5 + "]", "<==", "past", "its", "threshold"],
          ["below", "25.0", "%", "[" + "#" * 5 + "." * 15 + "]"]])
    assert printed.startswith("  top") and "\n    below" in printed


@each({"far above": (160, None), "just above": (103, 100), "just below": (-2, 0), "far below": (-30, None)})
def a_share_stays_in_its_range(percent, expected):
    row = values([metric("m", f"A / 600 * {percent}", ScaleUnit="1%")])["m"]
    same((row["value"], row["computed"], "cause" in row), (expected, percent, expected is None))


@test
def there_is_no_minus_zero():
    for form in ("text", "json", "csv", "prometheus"):
        said = faked([metric("m", "C * -1"), metric("n", "-1 / A", ScaleUnit="1%")], "-M", "m,n",
                     "--format", form).stdout
        assert "0" in said and not re.search(r"-0(\.0*)?(?![.\d])", said), said


@test
def a_metric_keeps_its_events_together_unless_its_constraint_frees_them():
    def groups(**keys):
        events = [{"EventName": name, "EventCode": f"0x{name}", "Counter": "0,1,2"} for name in "ABC"]
        write("one.json", events + [metric("ab", "A / B", **keys), metric("bc", "B / C", **keys),
                                    metric("ac", "A / C", **keys)])
        return pmutree("stat", "-s", "one.json", "--model", "skylake", "-M", "ab,bc,ac",
                       "--dry-run").stdout.count("cpu/")
    # The NMI watchdog leaves two counters.
    same([groups(), groups(MetricConstraint="NO_GROUP_EVENTS")], [6, 3])


@test
def a_sum_has_as_many_sources_as_perf_says():
    """As perf 7.3 gives them in the lab, for two instances on each of two sockets."""
    machine = Machine("skylakex")
    machine.shape(2, 2, 2)
    listed = [metric(name, f"{name}(UNC_CHA_CLOCKTICKS)") for name in ("source_count", "aggr_nr")]
    found = results(lambda event: 1, *machine.select, "--add", write("m.json", listed), "-a", "-M",
                    "source_count,aggr_nr")
    same({name: row["value"] for (_, name), row in found.items()}, {"source_count": 2, "aggr_nr": 4})


@test
def an_uncore_event_is_summed_over_every_instance_or_has_no_value():
    def total():
        listed = [{"EventName": "U.X", "EventCode": "1", "Unit": "box"},
                  metric("one", r"uncore_box_0@event\=2@"), metric("core", "A"), metric("all", "U.X")]
        return results(lambda event: 10 if event.pmu == "uncore_box_0" else 20, *selected(listed), "-a",
                       "-M", "one,core,all")["cpu", "all"]["value"]

    for number in (0, 1):
        fake_pmu("sys", f"uncore_box_{number}", {"event": "config:0-7"}, cpumask="0")
    fake_pmu("sys", "cpu", {"event": "config:0-7", "cmask": "config:24-31"})
    same(total(), 20)
    write("sys/devices/uncore_box_1/format/event", "config:8-15")
    same(total(), None)


LIST = EVENTS[:1] + [
    {"EventName": "B", "EventCode": "0xb", "UMask": "1", "Counter": "2,3", "PEBS": "2", "Data_LA": "1",
     "TakenAlone": "1", "Errata": "SKL057", "SampleAfterValue": "1009"},
    metric("rate", "A / B", MetricGroup="One;Two", BriefDescription="Memory bandwidth", ScaleUnit="2MB/s"),
    metric("twice", "2 * rate + NONE")]


def ask(*arguments, **options):
    return pmutree(*arguments, "-s", write("list.json", LIST), "--model", "skylake", **options).stdout


@test
def list_has_metrics_by_group_and_by_words():
    same(re.sub(r"Standard\w*:\n(  std.*\n)*", "", ask("list", "--metrics")).split(),
         "One: rate (MB/s) Two: rate (MB/s) In no group: twice".split())
    same([row["name"] for row in json.loads(ask("list", "--metrics", "--json", "two"))], ["rate"])
    has(ask("list", "memory", "bandwidth"), "rate")
    same(json.loads(ask("list", "--json", "memory", "bandwidth", status=1)), [])
    same([row["name"] for row in json.loads(ask("list", "--json"))], ["a", "b"])


@test
def show_explains_a_metric():
    shown, = json.loads(ask("show", "--json", "twice"))
    same((shown["formula"], shown["metrics"], [event["name"] for event in shown["events"]]),
         ("2 * rate + NONE", ["rate"], ["A", "B", "NONE"]))
    has(shown["lacks"][0], "NONE")
    has(ask("show", "RATE"), "Memory bandwidth", "A / B", "perf stat -e", "cpu/event=0xb,umask=0x1")


@test
def show_says_how_an_event_is_counted_and_sampled():
    shown, = json.loads(ask("show", "--json", "b"))
    expected = {"counters": "2,3", "precise": True, "data_address": True, "alone": True, "errata": "SKL057",
                "period": 1009, "metrics": ["rate"],
                "record": "perf record -e cpu/event=0xb,umask=0x1/pp -c 1009 -d -- COMMAND"}
    same({key: shown[key] for key in expected}, expected)
    has(ask("show", "b"), "2,3", "SKL057", "data addresses", "perf record", "rate")
    assert "record" not in ask("show", "a")


@test
def only_takes_a_metric_for_its_events():
    write("list.json", EVENTS + LIST[2:])
    pmutree("generate", "-s", "list.json", "--model", "skylake", "--only", "twice", "-o", "tree")
    same(set(aliases(files_of("tree")["cpu"])), {"a", "b"})
    fake_pmu("sys", "cpu", {"event": "config:0-7"})
    pmutree("install", "-s", "list.json", "--sysfs", "sys", "--only", "rate")
    same(set(files_of("sys")["cpu"]), {"a", "b"})


@each(["ivybridge", "haswell", "broadwellx"])
def port_shares_of_6_12_are_those_of_later_kernels(model):
    needs_6_12()
    needs_recent_linux()
    old, new = ({metric["name"]: metric["formula"] for metric in pmutree_json(
        "show", "-q", "-s", tree, "--model", model, "--metrics", "tma_ports_utilized_[012]")}
        for tree in (LINUX, NEWEST))
    same(len(new), 3)
    same(old, new)


main()
