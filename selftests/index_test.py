#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The index is only a cache: whatever becomes of it, the answers are those of the lists."""

import json
import os
import random
import re
import shutil
from pathlib import Path

from libclient import call, one, parsed, words
from testlib import FULL, HELPERS, PMUTREE, SHARE, each, has, main, pmutree_json, run, same, test, write

INDEX = Path("share/pmutree/.pmutree-index")
MODELS = [f"{model['arch']}/{model['name']}" for model in pmutree_json("list", "--models")]
QUICK = ["x86/alderlake", "x86/haswellx", "powerpc/power9", "arm64/hisilicon/hip08"]
EVENT = Path("share/pmutree/events/x86/intel/SandyBridge/ARITH.FPU_DIV_ACT")


def install(lists=False):
    """A copy with no index. Without the lists of Linux it is small, and may be changed."""
    write("bin/pmutree", Path(PMUTREE).read_bytes()).chmod(0o755)
    if lists:
        INDEX.parent.mkdir(parents=True)
        for path in SHARE.glob("[!.]*"):
            (INDEX.parent / path.name).symlink_to(path)
    else:
        shutil.copytree(SHARE / "events", "share/pmutree/events")


def said(program, *arguments):
    done = run(program, *arguments, status=None)
    return done.returncode, done.stdout, done.stderr


def lists_opened(program, *arguments):
    run("strace", "-o", "calls", "-e", "trace=/open", program, *arguments, status=None,
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})
    return [line for line in Path("calls").read_text().splitlines()
            if "share/pmutree/" in line and INDEX.name not in line]


def unindexed(program, model="sandybridge"):
    report = json.loads(run(program, "status", "--json", "--model", model).stdout)
    return [problem for problem in report["problems"] if problem["id"] == "no-index"]


@each({"every model": MODELS} if FULL else {"four models": QUICK})
def answers_are_the_same_without_it(models):
    install(lists=True)
    total = 0
    for model in (path.split("/", 1)[1] for path in models):
        names = one("list", "*", model=model)
        total += len(names)
        script = ["list *", *(f"encode {name}" for name in names)]
        same({model: call(script, model=model, data="share/pmutree")}, {model: call(script, model=model)})
        for command in (["list", "--json"], ["list", "--json", "--as-listed"],
                        ["list", "--metrics", "--json"],
                        ["show", "--json", *random.Random(1).sample(names, min(3, len(names)))]):
            arguments = [*command, "--model", model]
            same({model: said("bin/pmutree", *arguments)}, {model: said(PMUTREE, *arguments)})
        same({model: unindexed(PMUTREE, model)}, {model: []})
    print(f"# {len(models)} models, {total} events")
    assert total > 300 * len(models)


def answer():
    return (said("bin/pmutree", "list", "--json", "--model", "sandybridge"),
            *(call(["encode arith.fpu_div_act", "list *"], data="share/pmutree", **choice)
              for choice in ({"model": "sandybridge"}, {"cpuid": "GenuineIntel-6-2A-7"})))


def compile_index():
    run("bin/pmutree", "index", "--installed")
    same(lists_opened("bin/pmutree", "list", "--model", "sandybridge"), [])


def change_in_place():
    """Its size and its time stay as they were."""
    before = EVENT.stat()
    EVENT.write_text(EVENT.read_text().replace("14", "15"))
    os.utime(EVENT, ns=(before.st_atime_ns, before.st_mtime_ns))


def add_linux():
    write("share/pmutree/linux/x86/sandybridge/a.json", [{"EventName": "N.O", "EventCode": "7"}])
    write("share/pmutree/linux/x86/mapfile.csv", "#\nGenuineIntel-6-2A,v1,sandybridge,core\n")


def edit(path, old, new):
    return lambda: write(path, Path(path).read_text().replace(old, new))


@each({
    "an event changes": change_in_place,
    "an event goes": EVENT.unlink,
    "an event comes": lambda: write(EVENT.with_name("NEW.ONE"), "event=0x7"),
    "a row changes": edit("share/pmutree/events/x86/mapfile.csv", "SandyBridge", "Gone"),
    "a description changes": edit("share/pmutree/events/pmus/x86/core-nhm.json", "config:8-15",
                                  "config:40-47"),
    "a source comes": add_linux,
})
def a_stale_one_is_passed_over(change):
    install()
    compile_index()
    before = answer()
    change()
    stale = answer()
    INDEX.unlink()
    same(stale, answer())
    assert all(now != then for now, then in zip(stale, before))


@test
def a_damaged_one_is_passed_over():
    install()
    expected = answer()
    compile_index()
    whole, chance = INDEX.read_bytes(), random.Random(5)
    damaged = [b"", whole[:20], whole[:len(whole) // 2], whole + b"x", whole.replace(b"index 3", b"index 4"),
               whole.replace(b"FPU_DIV_ACT", b"FPU_DIV_ACX")]
    for _ in range(30):
        place = chance.randrange(len(whole))
        damaged.append(whole[:place] + chance.randbytes(64) + whole[place + 64:])
    for content in damaged:
        INDEX.write_bytes(content)
        same(answer(), expected)
    INDEX.unlink()
    os.mkfifo(INDEX)
    same(answer(), expected)


@each({
    "cut to nothing": f"truncate -s 0 {INDEX}",
    "cut in half": f"truncate -s $(($(stat -c %s {INDEX}) / 2)) {INDEX}",
    "filled with zeros": f"shred -n 0 -z {INDEX}",
    "copied over by the index of other lists": f"cp other {INDEX}",
    "replaced": f"mv other {INDEX}",
    "removed": f"rm {INDEX}",
})
def an_open_handle_outlasts_its_index(command):
    """The other index has a sound record at each place, with another code for the event."""
    install()
    script = ["shell true", "encode arith.fpu_div_act", "list *"]
    expected = call(script, model="sandybridge", data="share/pmutree")
    same(words(parsed(expected[1])), [(4, 0x114, 0, 0)])
    listed = EVENT.read_text()
    change_in_place()
    run(PMUTREE, "index", INDEX.parent)
    INDEX.rename("other")
    EVENT.write_text(listed)
    run(PMUTREE, "index", INDEX.parent)
    script[0] = f"shell {command}"
    same(call(script, model="sandybridge", data="share/pmutree"), expected)


@test
def it_moves_with_its_install():
    install()
    compile_index()
    here = said("bin/pmutree", "list", "--json", "--model", "sandybridge")[1]
    os.mkdir("moved")
    run("cp", "-R", "bin", "share", "moved")
    same(unindexed("moved/bin/pmutree"), [])
    same(said("moved/bin/pmutree", "list", "--json", "--model", "sandybridge")[1],
         here.replace(os.getcwd(), os.getcwd() + "/moved"))


@test
def a_renamed_install_reads_no_list():
    install()
    compile_index()
    os.mkdir("moved")
    run("mv", "bin", "share", "moved")
    same(lists_opened("moved/bin/pmutree", "list", "--model", "sandybridge"), [])


@each(["mv", "cp -a", "cp -R"])
def an_edit_is_noticed_before_and_after(move):
    for step, expected in (("before", 0x115), ("after", 0x115), ("never", 0x114)):
        os.mkdir(step)
        os.chdir(step)
        install()
        compile_index()
        if step == "before":
            change_in_place()
        os.mkdir("moved")
        run(*move.split(), "share", "moved")
        os.chdir("moved")
        if step == "after":
            change_in_place()
        same(words(one("encode", "arith.fpu_div_act", cpuid="GenuineIntel-6-2A-7", data="share/pmutree")),
             [(4, expected, 0, 0)])
        os.chdir("../..")


@test
def an_edit_of_any_byte_of_a_copy_is_noticed():
    """Lists are compared in blocks, of which the last is padded."""
    install()
    for padding in (0, 1, 31, 16384 - 4, 16384, 40001):
        text = "#" + "x" * padding + "\nevent=0x14"
        write(EVENT, text)
        run(PMUTREE, "index", INDEX.parent)
        for ending, expected in (("0x14", 0x14), ("0x15", 0x15), ("0x24", 0x24), ("0x1", 0x1)):
            write(EVENT, text.replace("0x14", ending))
            same(words(one("encode", "arith.fpu_div_act", model="sandybridge", data="share/pmutree")),
                 [(4, expected, 0, 0)])


@test
def a_cpu_id_opens_one_architecture():
    run("strace", "-fo", "calls", HELPERS / "client", f"data={SHARE.resolve()}", "cpuid=GenuineIntel-6-8F-8",
        input="encode inst_retired.any_p\n", env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})
    calls = Path("calls").read_text()
    has(calls, "/x86/sapphirerapids/")
    same(re.findall(r"/(?:arm64|powerpc|riscv|s390)/", calls), [])


@each(["GenuineIntel-6-97-2", "AuthenticAMD-25-11-1", "0x00000000410fd0c0",
       "0x004e1202", "0x489-0x8000000000000007-0x1", "IBM,3931,703,A01,3.7,002f"])
def one_architecture_answers_as_all_do(cpuid):
    """With an added source, the library opens every architecture."""
    empty = write("none.json", [])
    script = ["list *", *(f"encode {name}" for name in one("list", "*", cpuid=cpuid, added=empty)[:300])]
    assert len(script) > 10
    same(call(script, cpuid=cpuid), call(script, cpuid=cpuid, added=empty))


@test
def damaged_corrections_are_read_from_their_files():
    install(lists=True)
    script = ["encode unc_q_rxl_flits_g1.drs_data"]
    expected = call(script, model="broadwellx", data="share/pmutree")
    same(words(parsed(expected[0]))[0][1], 0x200802)
    whole = (SHARE / INDEX.name).read_bytes()
    assert b"has lost ExtSel" in whole
    INDEX.write_bytes(whole.replace(b"has lost ExtSel", b"has lost ExtSeL"))
    same(call(script, model="broadwellx", data="share/pmutree"), expected)


@test
def damaged_corrections_of_formulas_are_read_from_their_files():
    install(lists=True)
    command = ["bin/pmutree", "list", "--metrics", "--json", "--model", "broadwellx"]
    expected = said(*command)
    assert expected != said(*command, "--as-listed")
    formula = json.loads((SHARE / "events/corrections/rules.json").read_text())["formulas"][0]["right"]
    whole = (SHARE / INDEX.name).read_bytes()
    assert formula.encode() in whole
    INDEX.write_bytes(whole.replace(formula.encode(), b"0" * len(formula), 1))
    same(said(*command), expected)


@test
def a_shipped_one_has_nothing_of_its_machine():
    install()
    shutil.copytree("share", "other/share")
    for place in ("share/pmutree", "other/share/pmutree"):
        run(PMUTREE, "index", place)
    same(INDEX.read_bytes(), ("other" / INDEX).read_bytes())
    same(unindexed("bin/pmutree"), [])
    before = answer()
    change_in_place()
    assert answer() != before


@test
def another_versions_is_not_read():
    install()
    compile_index()
    head, rest = INDEX.read_bytes().split(b"\n", 1)
    INDEX.write_bytes(head[:-1] + b"x\n" + rest)
    assert lists_opened("bin/pmutree", "list", "--model", "sandybridge")


@test
def the_users_lists_go_over_it():
    write("mine.json", [{"EventName": "INST_RETIRED.ANY_P", "EventCode": "0x7"}])
    same(words(one("encode", "inst_retired.any_p", model="skylake", added="mine.json")), [(4, 7, 0, 0)])
    has(run(PMUTREE, "show", "inst_retired.any_p", "--model", "skylake", "--add", "mine.json").stdout,
        "event=0x7")


@test
def status_says_when_it_is_missing_and_a_user_can_make_one():
    def problems():
        return run("bin/pmutree", "status", "--json", status=None, env=home).stdout

    install()
    home = {"XDG_DATA_HOME": os.path.abspath("data")}
    has(problems(), '"no-index"')
    run("bin/pmutree", "index", env=home)
    same(os.listdir("data/pmutree"), [".pmutree-index"])
    assert '"no-index"' not in problems()


main()
