# SPDX-License-Identifier: GPL-2.0-only
"""QEMU guests: Debian's kernels, busybox, and pmutree built for the guest."""

import base64
import functools
import gzip
import io
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from testlib import BUILD, NEWEST, Skip, run, source_tree, write

TRIPLETS = {"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu",
            "ppc64el": "powerpc64le-linux-gnu", "s390x": "s390x-linux-gnu"}
# Type information for a module needs pahole, and is of no use here.
NO_BTF = "CONFIG_DEBUG_INFO_BTF_MODULES="
SCRATCH = tempfile.TemporaryDirectory(prefix="pmutree-guests-")

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/usr/bin:/usr/sbin:/sbin:/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
dmesg -n 1
mkdir -p /out /tmp
cd /out
sh /script >log 2>&1
dmesg >dmesg
echo BEGIN; tar c . | gzip | base64; echo END
poweroff -f
"""


def fetched(name):
    path = BUILD / "guests" / name
    if not (path / ".fetched").exists():
        raise Skip(f"{path} has not been fetched by make kselftest-all")
    return path


def clean_make(*arguments):
    return run("env", "-i", "PATH=/usr/bin:/bin", "make", f"-j{os.cpu_count()}", *arguments)


def in_root(root, mounts, *command, before=(), **options):
    """Runs a command of the packages in the root, with {directory: place} bound into it."""
    binds = "".join(f"mount --rbind {shlex.quote(str(source))} {place}; "
                    for source, place in {"/dev": "dev", "/proc": "proc", "/sys": "sys", **mounts}.items())
    return run(*before, "unshare", "-m", "sh", "-ec", f'cd "$0"; {binds} exec chroot . "$@"', root,
               "env", "-i", "PATH=/usr/bin:/bin", *command, **options)


def compiler(arch):
    """The command that compiles for a guest, against its libraries."""
    root, triplet = fetched(f"root-{arch}"), TRIPLETS[arch]
    return [f"{triplet}-gcc", f"-I{root}/usr/include"] + [
        f"{flag}{root}/{lib}/{triplet}" for lib in ("usr/lib", "lib")
        for flag in ("-L", "-Wl,-rpath-link,")]


@functools.cache
def cross_built(arch, *goal):
    """The object tree of a build for the architecture. The goal is the program alone, unless given."""
    output, libraries = Path(SCRATCH.name, arch), Path(SCRATCH.name, f"{arch}-lib")
    # Debian's liblzma.so is an absolute link, which leads out of the unpacked packages.
    lzma = next(fetched(f"root-{arch}").rglob("liblzma.so.5"))
    if not libraries.exists():
        libraries.mkdir()
        (libraries / "liblzma.so").symlink_to(lzma)
    _, include, *flags = compiler(arch)
    clean_make("-C", source_tree(), *(goal or ["pmutree"]), f"O={output}", f"CROSS_COMPILE={TRIPLETS[arch]}-",
               "HOSTCFLAGS=-O0", f"CFLAGS=-O2 -Werror {include}", f"LDFLAGS=-L{libraries} " + " ".join(flags))
    return output


def portable(*variables):
    """Builds the portable archive, and gives its path. Unoptimized code is quicker to compile."""
    output = Path(SCRATCH.name, "portable")
    for old in output.glob("build/*.tar.xz"):
        old.unlink()
    clean_make("-C", source_tree(), "portable", f"O={output}", f"ORACLES={BUILD}", f"LINUX={NEWEST}",
               "HOSTCFLAGS=-O0", "CFLAGS=-O0 -Werror", *variables)
    archive, = output.glob("build/*.tar.xz")
    return archive


def with_libraries(root, program):
    """{place in the guest: file}. The guest has a C library of its own."""
    files, waiting = {program: root / program}, [root / program]
    while waiting:
        for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", waiting.pop()).stdout):
            if f"lib/{name}" not in files and not name.startswith(("ld-", "libc.", "libm.")):
                files[f"lib/{name}"] = root / "usr/lib/aarch64-linux-gnu" / name
                waiting.append(files[f"lib/{name}"])
    return files


def initramfs(arch, script, files=None, with_pmutree=False, with_libc=True):
    """Writes initrd. The script runs in /out, which results() brings back."""
    root, packages = Path("root"), fetched(f"root-{arch}")
    shutil.rmtree(root, ignore_errors=True)
    for folder in ("proc", "sys", "dev", "bin"):
        (root / folder).mkdir(parents=True)
    shutil.copy(next(packages.glob("**/bin/busybox")), root / "bin")
    for pattern in ("lib*/ld*.so*", "lib/*/ld*.so*", "lib/*/lib[cz].so.*", "lib/*/libm.so.*",
                    "lib/*/liblzma.so.*", "usr/lib/*/libcjson.so.*", "usr/lib/*/libfdt*.so*",
                    "sbin/kexec") if with_libc else ():
        for path in packages.glob(pattern):
            target = root / path.relative_to(packages)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target, follow_symlinks=False)
    if with_pmutree:
        files = {"usr/bin/pmutree": cross_built(arch) / "scripts/pmutree/pmutree",
                 "usr/share/pmutree/events": source_tree() / "events",
                 "usr/share/pmutree/fdt": source_tree() / "fdt", **(files or {})}
    for name, path in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if Path(path).is_dir():
            shutil.copytree(path, root / name, copy_function=shutil.copyfile)
        else:
            shutil.copy(path, root / name)
    write(root / "init", INIT).chmod(0o755)
    write(root / "script", script)
    run("sh", "-c", "cd root && find . | cpio --quiet -o -H newc -R 0:0 >../initrd")
    run("chmod", "-R", "u+w", root)


def boot(*command, prepare=None, timeout=600):
    """Runs QEMU until the guest powers off or reboots."""
    # The guest's CPUs take turns on one thread. With a thread for each, QEMU 7.2 can crash a kernel
    # that patches its own code, which Linux does whenever a program starts to count.
    qemu = subprocess.Popen(
        [*map(str, command), "-accel", "tcg,thread=single", "-initrd", "initrd", "-display", "none",
         "-monitor", "none", "-serial", "file:console", "-nic", "none", "-no-reboot"],
        stdin=subprocess.DEVNULL)
    try:
        if prepare:
            prepare()
        qemu.wait(timeout)
    except subprocess.TimeoutExpired:
        pass
    finally:
        qemu.kill()
        qemu.wait()


def console():
    return Path("console").read_text(errors="replace")


def results():
    """Unpacks the guest's /out as out/."""
    packed = re.search(r"BEGIN\s(.*)\sEND", console(), re.S)
    assert packed, "the guest did not finish:\n" + console()[-3000:]
    # Firmware may print in between.
    lines = re.findall(r"^[A-Za-z0-9+/=]+$", packed[1], re.M)
    shutil.rmtree("out", ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(gzip.decompress(base64.b64decode("".join(lines))))) as tar:
        tar.extractall("out")
    return Path("out")
