#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Where the counters of an IMC catalog lie, with and without additions. Each takes eight bytes."""

import itertools
import random

from testlib import each, has, main, pmutree, pmutree_json, same, test, write


def catalog(**units):
    """Nest units in one memory, each with {name: offset}."""
    return write("catalog.json", {
        "pmutree-imc": 1,
        "lists": {unit: [{"name": name, "reg": offset} for name, offset in events.items()]
                  for unit, events in units.items()},
        "units": [{"name": unit, "type": "nest", "events": unit, "events-prefix": "", "reg": 0, "size": 4096,
                   "offset": 0x180000} for unit in units]})


def findings(*paths):
    return [(row["check"], row["file"], row["message"]) for row in pmutree_json("check", *paths, status=None)]


@each([f"seed {seed}" for seed in range(5)])
def every_pair_that_shares_a_byte_is_found_once(seed):
    offsets = {f"E{offset}_": offset for offset in random.Random(seed).sample(range(120), 14)}
    found = findings(catalog(a=offsets))

    def named(check):
        return sorted(sorted(name for name in offsets if name in message)
                      for kind, _, message in found if kind == check)
    same(named("imc-misaligned"), sorted([name] for name, offset in offsets.items() if offset % 8))
    same(named("imc-shared-offset"), sorted(sorted(pair) for pair in itertools.combinations(offsets, 2)
                                            if abs(offsets[pair[0]] - offsets[pair[1]]) < 8))


@each({
    "a free place": (0x20, []),
    "its own unit's counter": (0x8, ["imc-shared-offset"]),
    "another unit's counter": (0x18, ["imc-overlap"]),
    "a part of another unit's": (0x1c, ["imc-misaligned", "imc-overlap"]),
    "a place outside the memory": (0x1000, ["imc-outside-memory"]),
})
def an_addition_at(offset, checks):
    """The two units already overlap, which must not hide the addition's own fault."""
    catalog(a={"A0": 0, "A8": 8}, b={"B0": 0, "B18": 0x18})
    addition = str(write("more/nest_a_imc/MINE", f"event={offset:#x}\n"))
    found = findings("catalog.json", "more")
    same([check for check, path, _ in found if path == addition], checks)
    same([check for check, path, _ in found if path != addition], ["imc-overlap"])
    said = pmutree("list", "-s", "catalog.json", "-s", "more").stderr.splitlines()
    same([line.split()[-1].strip("[]") for line in said], checks)


@test
def two_catalogs_are_checked_apart():
    catalog(a={"A": 0}).rename("first.json")
    same(findings("first.json", catalog(b={"B": 0})), [])


@test
def published_overlaps_are_for_check_alone():
    same(pmutree("list", "--model", "power9").stderr, "")
    pmutree("convert", "--model", "power9", "--to", "imc-json", "-o", "power9.json")
    same(pmutree("list", "-s", "power9.json").stderr, "")
    has(pmutree("check", "power9.json").stderr, "nest_nvlink1_imc overlaps nest_xlink2_imc")


main()
