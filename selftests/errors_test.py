#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Bad input and a full disk give the file and the cause, and leave earlier output whole."""

import os

from testlib import (PMUTREE, each, generate, has, main, pmutree, same, snapshot, test, unshared,
                     write)


def event(member):
    return '[\n{"EventName": "A",\n' + member + '}]'


def imc(unit):
    return '{"pmutree-imc": 1,\n"units": [\n' + unit + ']}'


@each({
    "malformed JSON": ("a.json", '[\n{"EventName": "A"\n "EventCode": "1"}]', 3, "comma"),
    "cut JSON": ("a.json", '[\n{"EventName": "A",', 2, "ends too early"),
    "empty JSON": ("a.json", "", 1, "empty"),
    "JSON of no known kind": ("a.json", '{"a": 1}', 1, "no event list"),
    "an entry that is no object": ("a.json", '[{"EventName": "A", "EventCode": 1},\n"A"]', 2,
                                   "expected an object"),
    "a bad number": ("a.json", event('"EventCode": "0xZZ"'), 3, '"0xZZ" is not a number'),
    "hex without 0x": ("a.json", event('"UMask": "1A"'), 3, "hex needs 0x"),
    "a negative number": ("a.json", event('"UMask": -1'), 3, "not a number"),
    "a fraction": ("a.json", event('"UMask": 1.5'), 3, "not a number"),
    "thousands": ("a.json", event('"SampleAfterValue": "2,000,003"'), 3, "not a number"),
    "65 bits": ("a.json", event('"EventCode": "0x10000000000000000"'), 3, "64 bits"),
    "an array for a number": ("a.json", event('"UMask": [1]'), 3, "must be a string"),
    "a scale that is no number": ("a.json", event('"ScaleUnit": "MiB"'), 3, "ScaleUnit"),
    "a decimal comma": ("a.json", event('"ScaleUnit": "1,5MiB"'), 3, "ScaleUnit"),
    "a bad filter": ("a.json", event('"Filter": "x=y"'), 3, "Filter"),
    "a name with /": ("a.json", '[\n{"EventName": "../../x"}]', 2, "contains '/'"),
    "an empty name": ("a.json", '[\n{"EventName": " "}]', 2, "is empty"),
    "a legacy file's number": ("A", "\nevent=0x1g\n", 2, '"0x1g" is not a number'),
    "an empty legacy file": ("A", "\n", 1, "no terms"),
    "a term with two values": ("A", "event=1\nevent=2", 2, "twice"),
    "a short mapfile row": ("mapfile.csv", "#\nGenuineIntel-6-3A,v1\n", 2, "four fields"),
    "a bad pattern": ("mapfile.csv", "#\nGenuineIntel-6-(3A,v1,x,core\n", 2, "regular expression"),
    "a row that leads nowhere": ("mapfile.csv", "#\nGenuineIntel-6-3A,v1,x,core\n", 2,
                                 "No such file"),
    "DTS syntax": ("a.dts", "/dts-v1/;\n/ {\n a = <1>\n};\n", 4, "syntax error"),
    "a DTS label that is absent": ("a.dts", "/dts-v1/;\n/ {\nx { events = <&no>; };\n};\n", 3,
                                   '"no"'),
    "DTS with no catalog": ("a.dts", "/dts-v1/;\n/ { };\n", 2, "no IMC catalog"),
    "a catalog of a later version": ("a.json", '{"pmutree-imc": 2}', 1, "version 2"),
    "a catalog's unknown key": ("a.json", imc('{"name": "a", "sclae": "1"}'), 3, '"scale"?'),
    "a catalog's unknown list": ("a.json", imc('{"name": "a", "events": "x"}'), 3, 'no "x"'),
    "a catalog's wide cell": ("a.json", imc('{"name": "a", "reg": "0x100000000"}'), 3, "limit"),
    "a description's bad field": ("a.json", '{"pmutree-pmus": 1, "pmus": [{"name": "x",\n'
                                  '"format": {"event": "config:0-64"}}]}', 2, "0 to 63"),
})
def bad_input(name, text, line, cause):
    generate("--model", "ivybridge")
    before = snapshot("tree")
    write(f"in/{name}", text)
    said = pmutree("generate", "-s", "in", "--model", "ivybridge", "-o", "tree", status=2).stderr
    has(said, f"in/{name}:{line}: error: ", cause)
    same(snapshot("tree"), before)
    same(sorted(os.listdir()), ["in", "tree"])


@each({"a tree": ("generate", "out"), "an overlay": ("overlay", "out.dtbo")}, full=True)
def full_disk(command, output):
    os.mkdir("disk")
    done = unshared("""
        mount -t tmpfs -o size=16m none disk
        "$1" "$2" --model power9-dd1 -o "disk/$3"
        cp -a disk before
        cat /dev/zero >disk/filler 2>/dev/null || true
        "$1" "$2" --model power9 -o "disk/$3" || echo "status $?"
        rm disk/filler
        cp -a disk after""", PMUTREE, command, output)
    same(done.stdout, "status 2\n")
    has(done.stderr, f"disk/{output}", ": error: cannot write: No space left on device")
    same(snapshot("after"), snapshot("before"))


@test
def only_an_empty_or_own_directory_is_replaced():
    write("mine/notes", "keep")
    has(pmutree("generate", "--model", "ivybridge", "-o", "mine", status=2).stderr,
        "mine: error: not replacing")
    pmutree("generate", "--model", "ivybridge", "-o", "mine/notes", status=2)
    same(snapshot("mine"), {"notes": b"keep"})
    os.mkdir("tree")
    assert "uncore_arb" in generate("--model", "ivybridge")[0]
    assert "uncore_arb" not in generate("--model", "nehalemep")[0]


@each({
    "no command": ([], "Usage:"),
    "an unknown command": (["genrate"], "did you mean generate"),
    "an unknown option": (["list", "--frob"], "no option --frob"),
    "no output": (["generate", "--model", "ivybridge"], "--output is needed"),
    "no value": (["list", "--model"], "--model needs a value"),
    "two models": (["list", "--model", "a", "--cpuid", "b"], "not both"),
    "an unknown model": (["list", "--model", "sandybrige"], "nearest: sandybridge"),
    "a missing source": (["list", "-s", "absent"], "absent: error: cannot read"),
    "no IMC catalog": (["overlay", "--model", "ivybridge", "-o", "x"], "IMC catalog"),
})
def usage(arguments, cause):
    has(pmutree(*arguments, status=2).stderr, cause)


@test
def a_list_that_names_no_model():
    write("x/A", "event=1")
    has(pmutree("generate", "-s", "x", "-o", "tree", status=2).stderr, "--model", "--sysfs")


@test
def lists_that_name_two_models():
    write("ivybridge/A", "event=1")
    write("nehalemep/A", "event=1")
    has(pmutree("list", "-s", "ivybridge", "-s", "nehalemep", status=2).stderr,
        "is for ivybridge", "is for nehalemep")


@test
def a_standard_event_that_is_no_text():
    write("a.json", [{"ArchStdEvent": ["CPU_CYCLES"]}])
    has(pmutree("list", "-s", "a.json", status=2).stderr, "a.json:3: error: ")


main()
