# SPDX-License-Identifier: GPL-2.0-only
"""Calls libpmutree through library/client.c."""

import json
import struct

from testlib import HELPERS, SHARE, run


def parsed(line):
    """What the call found, or (errno, text)."""
    *found, result, error = json.loads(line)
    if result < 0:
        return -result, error
    assert len(found) == result
    for item in found:
        if isinstance(item, dict):
            item["scale"], = struct.unpack("d", struct.pack("Q", item["scale"]))
    return found


def call(lines, client=HELPERS / "client", env=None, **options):
    """What the client printed. The library itself must print nothing."""
    done = run(client, *(f"{name}={value}" for name, value in {"data": SHARE, **options}.items()),
               input="".join(f"{line}\n" for line in lines), env=env)
    assert not done.stderr, done.stderr
    return done.stdout.splitlines()


def ask(verb, texts, **options):
    return dict(zip(texts, map(parsed, call([f"{verb} {text}" for text in texts], **options)), strict=True))


def one(verb, text, **options):
    return ask(verb, [text], **options)[text]


def words(instances):
    return [tuple(item["attr"][word] for word in ("type", "config", "config1", "config2"))
            for item in instances]
