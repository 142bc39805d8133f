# SPDX-License-Identifier: GPL-2.0-only
"""Where expected values come from: perf, jevents.py, dtc and the sysfs ABI."""

import csv
import ctypes
import functools
import importlib
import os
import re
import sys
import unittest.mock
from pathlib import Path

from testlib import BUILD, HELPERS, LINUX, LISTS, NEWEST, run, same

PERFS = {"the system's perf": "perf", "perf 6.12": BUILD / "perf-reference/perf",
         "the newest perf": Path(os.environ.get("PMUTREE_PERF", BUILD / "perf-newest/perf"))}
# LINUX= gives one tree in the place of two, and an installed collection has only the newest perf.
if LINUX == NEWEST or "PMUTREE_SRC" not in os.environ:
    del PERFS["perf 6.12"]


def perf_attributes(output):
    """[(type, config, config1, config2)] from what perf's -vv prints."""
    found = []
    # On a hybrid CPU it tries the kernel with events of its own, in the middle of printing ours.
    output = re.sub(r"-+\nperf_event_attr:\n(  .*\n)*-+\nsys_perf_event_open: pid 0 .*\n", "", output)
    for attribute in output.split("perf_event_attr:")[1:]:
        matches = (re.search(rf"^  (?:{{ \w+, )?{name}(?: }})? +(\w+)", attribute, re.M)
                   for name in ("type", "config", "config1", "config2"))
        found.append(tuple(int(match[1], 0) if match else 0 for match in matches))
    return found


def perf_resolves(tree, events, perf="perf", cpuid="none"):
    """[(type, config, config1, config2)] that perf would open, given only the tree."""
    found = []
    for start in range(0, len(events), 400):
        output = run(HELPERS / "no_counters", perf, "stat", "-vv", "-e",
                     ",".join(events[start:start + 400]), "true", status=None,
                     env={"SYSFS_PATH": str(Path(tree).resolve()), "PERF_CPUID": cpuid}).stderr
        found += perf_attributes(output)
    assert len(found) == len(events), f"perf opened {len(found)} of {len(events)} events"
    return found


def perf_attrs(tree, event, perf):
    """[{field: value}] for one event, less the fields that say how "perf stat" counts."""
    output = run(HELPERS / "no_counters", perf, "stat", "-vv", "-e", event, "true", status=None,
                 env={"SYSFS_PATH": str(Path(tree).resolve()), "PERF_CPUID": "none"}).stderr
    own = ("sample_type", "read_format", "disabled", "inherit", "enable_on_exec")
    found = {}
    for block in re.findall(r"perf_event_attr:\n((?:  .*\n)*)", output):
        fields = re.findall(r"^  (?:{ )?(?:bp_\w+, )?(\w+)(?:, \w+)?(?: })? +(\w+)", block, re.M)
        attr = {name: int(value, 0) for name, value in fields if name not in own}
        # Where an attr is refused, perf tries others in its place.
        if "IDENTIFIER" in block:
            found.setdefault(attr.get("type"), attr)
    return list(found.values())


def parse_terms(text):
    """The terms that have a value, and not zero. As in perf, a repeated term's bits are joined."""
    terms = {}
    for term in text.split(","):
        name, _, value = term.partition("=")
        terms[name] = terms.get(name, 0) | (0 if value in ("None", "?") else int(value or "1", 0))
    return {name: value for name, value in terms.items() if value}


def field_bits(text):
    word, ranges = text.split(":")
    spans = [[int(end) for end in span.split("-")] for span in ranges.split(",")]
    return word, sorted({bit for span in spans for bit in range(span[0], span[-1] + 1)})


def encode(fields, terms):
    """(config, config1, config2) by the sysfs ABI. KeyError or OverflowError if it does not fit."""
    words = {"config": 0, "config1": 0, "config2": 0}
    for name, value in terms.items():
        word, bits = field_bits(f"{name}:0-63" if name in words else fields[name])
        if value >> len(bits):
            raise OverflowError(name)
        words[word] |= sum(1 << bit for i, bit in enumerate(bits) if value >> i & 1)
    return tuple(words.values())


@functools.cache
def jevents_of(lists):
    """The jevents.py beside those lists, with its own metric.py."""
    with unittest.mock.patch.object(sys, "path", [str(lists.parent), *sys.path]):
        for name in ("jevents", "metric"):
            sys.modules.pop(name, None)
        return importlib.import_module("jevents")


def jevents(arch_dir, folder, lists=LISTS):
    """jevents.py's events for a model's folder."""
    module = jevents_of(lists)
    module._arch_std_events = {}
    module.preprocess_arch_std_files(str(arch_dir))
    return [event for path in sorted(Path(folder).glob("*.json"))
            if not path.name.endswith("metricgroups.json")
            for event in module.read_json_events(str(path), "") if event.name]


def linux_mapfile(arch, lists=LISTS):
    """[(pattern, model)], read as jevents.py reads it: the first row is a heading."""
    rows = list(csv.reader((lists / arch / "mapfile.csv").read_text().splitlines()))[1:]
    return [(row[0], row[2]) for row in rows if row and not row[0].startswith("#")]


def device_tree(path, kind="dtb"):
    """{node path: {property: value}} as dtc prints it, with phandles replaced by paths."""
    blob = Path("oracle.dtb")
    run("dtc", "-q", "-I", kind, "-O", "dtb", "-o", blob, path)
    nodes, stack = {}, []
    for line in run("dtc", "-q", "-I", "dtb", "-O", "dts", blob).stdout.split("\n")[1:]:
        line = line.strip()
        if line.endswith(" {"):
            stack.append(line[:-2].strip("/"))
            nodes["/".join(stack)] = {}
        elif line == "};":
            stack.pop()
        elif line and stack:
            name, _, value = line[:-1].partition(" = ")
            nodes["/".join(stack)][name] = value
    owners = {node.pop("phandle"): path for path, node in nodes.items() if "phandle" in node}
    for node in nodes.values():
        if "events" in node:
            node["events"] = owners.get(node["events"], "nowhere").split("/")[-1]
    return nodes


def subtree(nodes, path):
    return {name[len(path):]: node for name, node in nodes.items()
            if (name + "/").startswith(path + "/")}


class PfmEncoding(ctypes.Structure):
    _fields_ = [("codes", ctypes.POINTER(ctypes.c_uint64)), ("text", ctypes.c_void_p),
                ("size", ctypes.c_size_t), ("count", ctypes.c_int), ("index", ctypes.c_int)]


@functools.cache
def libpfm():
    os.environ["LIBPFM_ENCODE_INACTIVE"] = "1"
    library = ctypes.CDLL("libpfm.so.4")
    same(library.pfm_initialize(), 0)
    return library


def pfm_config(name):
    """The control register's value, or None for an event that libpfm4 lacks."""
    encoding = PfmEncoding()
    failed = libpfm().pfm_get_os_event_encoding(name.encode(), 9, 0, ctypes.byref(encoding))
    return None if failed else encoding.codes[0]
