#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""No command removes or replaces a file that it did not write, wherever it is asked to write."""

import os
import shutil
from pathlib import Path

from testlib import (PMUTREE, as_another_user, each, fake_pmu, files_of, generate, has, main,
                     pmutree, run, same, snapshot, test, unshared, write)

FIELDS = {"event": "config:0-7"}


def lists():
    write("pmus.json", {"pmutree-pmus": 1, "pmus": [
        {"name": "cpu", "format": FIELDS}, {"name": "uncore_x", "instances": 2, "format": FIELDS}]})
    for name, text in {"old/a": "event=1", "old/b": "event=2", "new/a": "event=3",
                       "new/uncore_x/c": "event=4"}.items():
        write(name, text)


def sources(version):
    return ["-s", Path("pmus.json").resolve(), "-s", Path(version).resolve()]


NEW = {"cpu": {"a": "event=0x3"}, "uncore_x_0": {"c": "event=0x4"}, "uncore_x_1": {"c": "event=0x4"}}
FOLDER_COMMANDS = {"generate": (["generate"], "devices/cpu/events/"),
                   "convert": (["convert", "--to", "legacy"], "")}


@each({"a folder": lambda: os.makedirs("home/.pmutree"), "other text": lambda: write("home/.pmutree", "x"),
       "a link": lambda: os.symlink("../tree/.pmutree", "home/.pmutree")})
def only_our_marker_is_one(plant):
    generate("--model", "nehalemep")
    write("home/notes", "mine")
    plant()
    before = snapshot("home")
    has(pmutree("generate", "--model", "nehalemep", "-o", "home", status=2).stderr, "not replacing")
    same(snapshot("home"), before)


@each(FOLDER_COMMANDS)
def added_and_edited_files_stay(command, events):
    lists()
    pmutree(*command, *sources("new"), "-o", "fresh")
    pmutree(*command, *sources("old"), "-o", "out")
    mine = {events + "mine": b"event=0x9\n", events + "b": b"event=0x7\n", ".git/HEAD": b"x"}
    for name, text in mine.items():
        write(f"out/{name}", text)
    os.mkdir("out/empty")
    has(pmutree(*command, *sources("new"), "-o", "out").stderr, "so it stays, as do 2 more")
    same(snapshot("out"), {**snapshot("fresh"), **mine, ".git": None, "empty": None})


@each(FOLDER_COMMANDS)
def a_file_in_the_way_stops_the_command(command, events):
    lists()
    pmutree(*command, *sources("old"), "-o", "out")
    write(f"out/{events}a", "event=0x7\n")
    before = snapshot(".")
    has(pmutree(*command, *sources("new"), "-o", "out", status=2).stderr, f"out/{events}a: error: ")
    same(snapshot("."), before)


@test
def every_model_of_all_is_replaced_and_a_stranger_stays():
    for name, models in (("old", "ab"), ("new", "b")):
        write(f"{name}/x86/mapfile.csv", "".join(
            f"GenuineIntel-6-{2 + i}A,v1,{model},core\n" for i, model in enumerate(models)))
        for model in models:
            write(f"{name}/x86/{model}/{name}", "event=1")
    pmutree("generate", "--all", "-s", "new", "-o", "fresh")
    pmutree("generate", "--all", "-s", "old", "-o", "out")
    pmutree("generate", "--model", "nehalemep", "-o", "out/x86/mine")
    mine = snapshot("out/x86/mine")
    pmutree("generate", "--all", "-s", "new", "-o", "out")
    same(snapshot("out/x86/mine"), mine)
    shutil.rmtree("out/x86/mine")
    same(snapshot("out"), snapshot("fresh"))


@test
def generate_over_an_install_keeps_the_rest():
    lists()
    write("sys/.git/HEAD", "mine")
    pmutree("install", *sources("old"), "--sysfs", "sys")
    pmutree("generate", *sources("new"), "-o", "sys")
    same((files_of("sys"), Path("sys/.git/HEAD").read_text()), (NEW, "mine"))


@test
def an_edited_alias_outlasts_every_install():
    lists()
    pmutree("install", *sources("old"), "--sysfs", "sys")
    write("sys/devices/cpu/events/a", "event=0x7\n")
    for _ in range(2):
        has(pmutree("install", *sources("new"), "--sysfs", "sys").stderr, "a: warning: ", "left as it is")
        same(files_of("sys"), {**NEW, "cpu": {"a": "event=0x7"}})


@test
def a_misspelt_only_changes_nothing():
    write("l.json", [{"EventName": name, "EventCode": code} for name, code in ("A1", "B2", "B3")])
    command = ["install", "-s", "l.json", "--model", "nehalemep", "--sysfs", "sys"]
    pmutree(*command)
    before = snapshot("sys")
    has(pmutree(*command, "--only", "typo", status=1).stderr, "no event matches")
    same(snapshot("sys"), before)


@test
def modes_are_kept():
    lists()
    pmutree("generate", *sources("old"), "-o", "out")
    pmutree("convert", *sources("old"), "--to", "json", "-o", "out.json")
    modes = {"out": 0o710, "out/devices/cpu": 0o750, "out/devices/cpu/events/a": 0o600, "out.json": 0o640}
    for path, mode in modes.items():
        os.chmod(path, mode)
    pmutree("generate", *sources("new"), "-o", "out")
    pmutree("convert", *sources("new"), "--to", "json", "-o", "out.json")
    same({path: os.stat(path).st_mode & 0o777 for path in modes}, modes)
    same(files_of("out"), NEW)


@test
def a_folders_list_is_replaced_only_while_it_is_ours():
    lists()
    for version in ("old", "new"):
        pmutree("convert", *sources(version), "--to", "json", "-o", "d/")
    has(Path("d/events.json").read_text(), '"0x3"')
    write("d/events.json", "[]")
    has(pmutree("convert", *sources("old"), "--to", "json", "-o", "d", status=2).stderr, "name the file")
    same(Path("d/events.json").read_text(), "[]")
    pmutree("convert", *sources("old"), "--to", "json", "-o", "d/events.json")


EVENT = {"EventName": "A", "EventCode": "1"}


@each({
    "Intel's header": ({"Header": {}, "Events": [EVENT]}, []),
    "an event that is left out": ([EVENT, {"EventName": "B"}], []),
    "an event that is not selected": ([EVENT, {**EVENT, "EventName": "B"}], ["--only", "a"]),
    "a metric that is not selected": ([EVENT, {"MetricName": "m", "MetricExpr": "A"}], ["--only", "a"]),
})
def a_source_is_not_replaced_with_less(content, options):
    before = write("a.json", content).read_text()
    os.link("a.json", "other-name.json")
    for source in ("a.json", "other-name.json"):
        has(pmutree("convert", "-s", source, *options, "--to", "json", "-o", "a.json", status=2).stderr,
            "a.json: error: not replacing a source")
    same(Path("a.json").read_text(), before)


@test
def a_source_may_be_replaced_with_all_of_itself():
    pmutree("convert", "-s", write("a.json", [EVENT]), "--to", "json", "-o", "a.json")
    has(Path("a.json").read_text(), '"EventCode": "1"')
    pmutree("convert", "--model", "power9", "--to", "dts", "-o", "a.dts")
    write("more/core_imc/CPM_MINE", "event=0x1ff8")
    command = ["convert", "-s", "a.dts", "-s", "more", "--to", "dts", "-o", "a.dts"]
    pmutree(*command)
    has(Path("a.dts").read_text(), '"MINE"')
    write("a.dts", Path("a.dts").read_text() + "/* why */\n")
    has(pmutree(*command, status=2).stderr, "not replacing a source")


@test
def a_folder_that_is_its_own_source():
    lists()
    pmutree("convert", *sources("old"), "--to", "legacy", "-o", "out")
    before = snapshot("out")
    has(pmutree("convert", "-s", "out", "--only", "a", "--to", "legacy", "-o", "out", status=2).stderr,
        "out/b: error: not replacing a source")
    same(snapshot("out"), before)


@test
def one_catalog_does_not_replace_its_partition():
    pmutree("convert", "--to", "imc-partition", "-o", "p.bin")
    has(pmutree("convert", "-s", "p.bin", "--cpuid", "0x004e1202", "--to", "imc-partition", "-o", "p.bin",
                status=2).stderr, "not replacing a source")


# Each prepares the directory "place", which holds what the command wrote before, and sets $out.
PLACES = {
    "the current directory": "cd place; out=.",
    "a mount point": "mount --bind place place; out=place",
    "a read-only parent": "mkdir -p ro/place; mount --bind ro ro; mount -o remount,ro,bind ro;"
                          "mount --bind place ro/place; out=ro/place",
    "an overlay's lower directory": "mkdir lower layers merged; mv place lower; mount -t tmpfs none layers;"
                                    "mkdir layers/up layers/work; out=merged/place; mount -t overlay none "
                                    "-o userxattr,lowerdir=lower,"
                                    "upperdir=layers/up,workdir=layers/work merged",
}
CHANGES = {"generate": "generate -o", "install": "install --sysfs", "install on a machine": "install --sysfs"}


def prepare(change):
    lists()
    if "machine" in change:
        for pmu in ("cpu", "uncore_x_0", "uncore_x_1"):
            fake_pmu("place", pmu, FIELDS)
    bare = snapshot("place")
    pmutree(*CHANGES[change].split(), "place", *sources("old"))
    return bare


def script(change):
    """Writes the new version and copies it, and does the same after an uninstall."""
    return (f'"$p" {CHANGES[change]} "$out" -s "$top/pmus.json" -s "$top/new"; cp -R "$out/." "$top/got/new";'
            + ('"$p" uninstall --sysfs "$out"; mkdir "$top/got/gone"; [ ! -d "$out" ] || '
               'cp -R "$out/." "$top/got/gone"' if "install" in change else "true"))


def verify(change, bare):
    same(files_of("got/new"), NEW)
    same([name for name in snapshot("got/new") if ".pmutree-" in name and name[-6:] != "-files" and
          "manifest" not in name], [])
    if "install" in change:
        same(snapshot("got/gone"), bare)


@each({f"{change} in {place}": (change, place) for change in CHANGES for place in PLACES},
      full=[f"{change} in {place}" for change in CHANGES for place in list(PLACES)[1:]])
def works(change, place):
    bare = prepare(change)
    os.mkdir("got")
    text = f'p=$1 top=$PWD; {PLACES[place]}; {script(change)}'
    unshared(text, PMUTREE) if "mount" in PLACES[place] else run("sh", "-ec", text, "sh", PMUTREE)
    verify(change, bare)


@each({f"{change}, parent {mode:o}": (change, mode) for change in CHANGES for mode in (0o755, 0o777)},
      full=True)
def works_in_a_tree_of_another_user(change, mode):
    bare = prepare(change)
    os.mkdir("got")
    run("chmod", "-R", "a+rwX", "place", "got")
    words = as_another_user()
    os.chmod(".", mode)
    run(*words[:-1], "sh", "-ec", f"p=$1 top=$PWD out=place; {script(change)}", "sh", words[-1])
    verify(change, bare)
    assert not os.path.exists("place") or os.stat("place").st_uid == 0


@each({"beside our files": ("out/mnt", 0), "among them": ("out/devices/cpu", 2)}, full=True)
def no_mount_is_entered(where, status):
    lists()
    pmutree("generate", *sources("old"), "-o", "out")
    shutil.copytree("out/devices/cpu", "precious")
    before = snapshot("precious")
    os.makedirs(where, exist_ok=True)
    unshared(f'mount --bind precious {where}; "$1" generate -s pmus.json -s new -o out', PMUTREE,
             status=status)
    same(snapshot("precious"), before)


main()
