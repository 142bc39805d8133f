#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Lists as people save them, input past the limits, and text that must stay text."""

import json
import os
import resource
from pathlib import Path

from oracles import device_tree
from testlib import SANITIZED, each, generate, has, main, pmutree, same, snapshot, test, write

CLEAN = {
    "mapfile.csv": "Family-model,Version,Filename,EventType\nGenuineIntel-6-3A,v1,ivb,core\n",
    "ivb/a.json": '[\n{\n"EventName": "A.B",\n"EventCode": "0x1a",\n"UMask": "10",\n'
                  '"Unit": "CBO",\n"PerPkg": "1"\n}\n]\n',
    "ivb/C.D": "event=0x1a,umask=0x2\n",
    "ivb/C.D.unit": "MiB\n",
}
EXPECTED = {"cpu": {"c.d": "event=0x1a,umask=0x2", "c.d.unit": "MiB"}, **{
    f"uncore_cbox_{i}": {"a.b": "event=0x1a,umask=0xa", "a.b.per-pkg": "1"} for i in range(4)}}
CATALOG = """/dts-v1/;
/ {
    compatible = "ibm,opal-in-memory-counters";
    l: list { event@8 { event-name = "A"; reg = <8 8>; }; };
    core { compatible = "ibm,imc-counters"; type = <4>; size = <64>; reg = <8 8>;
           events-prefix = "P_"; events = <&l>; };
};
"""
SAVED = {
    "a BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
}


def replacing(*pairs):
    def change(text):
        for old, new in zip(pairs[::2], pairs[1::2]):
            text = text.replace(old, new)
        return text
    return change


@each({
    **SAVED,
    "spaces": replacing(",", " , ", "=", " = ", ': "', ': " '),
    "capitals": replacing("0x1a", "0X1A", "event=", "EVENT=", "core", "CORE", "Genuine", "GENUINE"),
    "small letters": replacing("EventCode", "eventcode", "CBO", "cbo", "A.B", "a.b", "3A", "3a"),
    "JSON numbers": replacing('"0x1a"', "26", '"10"', "10", '"1"', "true"),
    "mapfile comments": replacing("EventType\n", "EventType\n# a, b\n,,,\n"),
    "a spreadsheet's quotes": replacing("v1,ivb,core", '"v1","ivb","core",,'),
    "no heading": replacing("Family-model,Version,Filename,EventType\n", ""),
})
def gives_the_clean_result(change):
    for name, text in CLEAN.items():
        write(f"lists/{name}", change(text))
    same(generate("--strict", "-s", "lists", "--cpuid", "GenuineIntel-6-3A-9")[0], EXPECTED)


@each(SAVED)
def so_does_dts(change):
    same(generate("--strict", "-s", write("a.dts", change(CATALOG)))[0],
         {"core_imc": {"P_A": "event=0x10"}})


@test
def backups_and_dot_files_are_passed_over():
    for name, text in CLEAN.items():
        write(f"lists/{name}", text)
    for name in ("C.D~", "#C.D#", ".C.D.swp", "C.D.bak", "C.D.orig", ".DS_Store", "README.md",
                 "a.json~", ".git/config"):
        write(f"lists/ivb/{name}", b"\xff not an event")
    same(generate("--strict", "-s", "lists", "--model", "ivb")[0], EXPECTED)


def refused(*arguments):
    """Within seconds, and with half a GiB where no sanitizer needs more."""
    def cap():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
    said = pmutree(*arguments, status=2, timeout=60, preexec_fn=cap).stderr
    assert "out of memory" not in said
    return said


def pattern(text):
    return f"#\n{text},v1,a,core\n"


@each({
    "a trailing comma in an array": ("a.json", '[\n{"EventName": "A"},\n]', ":2:", "trailing comma"),
    "a trailing comma in an object": ("a.json", '[{\n"EventName": "A",\n}]', ":2:", "trailing comma"),
    "a duplicate key": ("a.json", '[{"UMask": "1",\n"UMask": "2"}]', ":2:", 'duplicate key "UMask"'),
    "one key in two cases": ("a.json", '[{"UMask": "1",\n"umask": "2"}]', ":2:", "duplicate key"),
    "text after the JSON": ("a.json", "[]\n[]", ":2:", "text after the end"),
    "a comment": ("a.json", '[{\n// x\n"EventName": "A"}]', ":2:", "no comments"),
    "bare hex": ("a.json", '[{\n"UMask": 0x1}]', ":2:", "needs quotes"),
    "an escaped NUL": ("a.json", '[{\n"EventName": "A\\u0000B"}]', ":2:", "\\u0000"),
    "Latin-1": ("a.json", b'[{\n"EventName": "\xe9"}]', ":2:", "not UTF-8"),
    "UTF-16": ("A", "event=1".encode("utf-16"), ":1:", "not UTF-8"),
    "a NUL": ("A", b"event=1\0,umask=2", ":1:", "not UTF-8"),
    "semicolons": ("mapfile.csv", "#\na;v1;b;core\n", ":2:", "not semicolons"),
    "nesting": ("a.json", "[" * 40 + "]" * 40, ":1:", "limit of 32"),
    "endless nesting": ("a.json", "[" * 100000, ":1:", "limit of 32"),
    "many values": ("a.json", lambda: "[" + "0," * 12000000 + "0]", ":1:", "limit of 3000000"),
    "many events": ("a.json", lambda: json.dumps([{"EventName": f"E{i}", "UMask": "1"}
                                                  for i in range(250001)]),
                    ":1:", "limit of 250000"),
    "a long name": ("a.json", [{"EventName": "x" * 201}], ":3:", "limit of 200"),
    "many terms": ("A", ",".join(f"t{i}" for i in range(40)), ":1:", "limit of 32"),
    "a long pattern": ("mapfile.csv", pattern("x" * 300), ":2:", "limit of 256"),
    "nested repeats": ("mapfile.csv", pattern("((a{200}){200}){200}"), ":2:", "limit of 4096"),
    "stacked repeats": ("mapfile.csv", pattern("a" + "+" * 60), ":2:", "limit of 4096"),
    "a path that climbs": ("mapfile.csv", "#\nx,v1,../../out,core\n", ":2:", "starts with a dot"),
    "a PMU that climbs": ("a.json", [{"EventName": "A", "Unit": "x/../y"}], ":3:", "contains '/'"),
    "a line in a unit": ("a.json", [{"EventName": "A", "ScaleUnit": "1a\nb"}], ":3:", "one line"),
    "a term in a number": ("a.json", [{"EventName": "A", "UMask": "0x1,inv=1"}], ":4:", "not a number"),
    "a term in an MSR": ("a.json", [{"EventName": "A", "MSRIndex": "0x1a6", "MSRValue": "1,inv"}],
                         ":5:", "not a number"),
    "an IMC name that climbs": ("a.dts", CATALOG.replace('"P_"', '"../"'), ":4:", "contains '/'"),
    "a node that is source": ("a.json", {"pmutree-imc": 1, "nodes": {"a { }; b": {}}}, ":4:",
                              "not a valid name"),
})
def is_refused(name, content, line, cause):
    write(f"in/{name}", content() if callable(content) else content)
    has(refused("generate", "-s", "in", "--model", "ivybridge", "-o", "tree"),
        f"in/{name}{line} error: ", cause)
    same(os.listdir(), ["in"])


@test
def a_huge_file_is_not_read():
    with open("a.json", "w") as file:
        file.truncate(8 << 30)
    has(refused("list", "-s", "a.json"), "a.json: error: the file is larger than the limit")


@each({"a FIFO": (os.mkfifo, "not a regular file"),
       "a device": (lambda path: os.symlink("/dev/zero", path), "not a regular file"),
       "a link to itself": (lambda path: os.symlink(os.path.basename(path), path), "ymbolic link"),
       "a link to its folder": (lambda path: os.symlink(".", path), "a folder among")})
def does_not_hang_on(make, cause):
    write("in/A", "event=1")
    make("in/B")
    has(refused("list", "-s", "in"), "in/B", cause)


@test
def escapes_do_not_reach_the_terminal():
    escape = "\x1b]0;x\x07\u009b2J"
    write(f"{escape}/a.json", [
        {"EventName": "A", "EventCode": "1", "BriefDescription": escape, escape: "1"}])
    write("bad.json", [{"EventName": escape, "UMask": escape}])
    for arguments in (["list", "--search", "a"], ["show", "a"], ["show", "a", "--json"],
                      ["list", "-s", "bad.json"], ["show", escape]):
        done = pmutree(*arguments, "-s", escape, status=None)
        assert done.stdout + done.stderr
        assert not set("\x1b\x07\u009b") & set(done.stdout + done.stderr), arguments


@test
def text_stays_inside_a_dts_string():
    text = '"; injected = <1>; /* \\\n/include/ "x"'
    write("a.json", {"pmutree-imc": 1, "properties": {"note": text}})
    pmutree("convert", "-s", "a.json", "--to", "dts", "-o", "a.dts")
    pmutree("convert", "-s", "a.json", "--to", "dtb", "-o", "a.dtb")
    same(device_tree("a.dts", "dts"), device_tree("a.dtb"))
    assert text.encode() + b"\0" in Path("a.dtb").read_bytes()


@test
def a_link_planted_in_the_output_is_not_followed():
    write("outside/precious", "keep")
    generate("--model", "nehalemep", "--only", "fp_assist.*")
    os.rename("tree/devices/cpu", "tree/devices/moved")
    os.symlink(Path("outside").resolve(), "tree/devices/cpu")
    os.symlink("outside/precious", "out.dtbo")
    has(refused("generate", "--model", "nehalemep", "-o", "tree"), "tree/devices/cpu: error: ")
    has(refused("overlay", "--model", "power9", "-o", "out.dtbo"), "not writing through a link")
    same(snapshot("outside"), {"precious": b"keep"})


main()
