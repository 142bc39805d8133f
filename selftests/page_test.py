#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The page of "convert --to html", in Chromium."""

import contextlib
import functools
import json
import random
import tempfile
import urllib.parse
from pathlib import Path

from browser import Browser
from testlib import has, main, pmutree, pmutree_json, same, test, write

SCRATCH = tempfile.TemporaryDirectory(prefix="pmutree-page-")


@functools.cache
def all_cpus():
    path = Path(SCRATCH.name, "all.html")
    pmutree("convert", "--all", "--to", "html", "-o", path)
    return path


@contextlib.contextmanager
def opened(path, **address):
    with Browser() as browser:
        browser.open(Path(path).resolve().as_uri() + ("#" + urllib.parse.urlencode(address)
                                                      if address else ""))
        yield browser
        browser.js("0")
        same(browser.complaints(), [])


def choose(browser, control, value):
    browser.js(f"[{control}.value = {json.dumps(value)}, {control}.dispatchEvent(new Event('change'))]")


@test
def all_cpus_fit_in_fifteen_megabytes():
    assert 5e6 < all_cpus().stat().st_size < 15e6


@test
def an_event_is_found_opened_copied_and_shared_by_keyboard():
    with opened(all_cpus()) as browser:
        choose(browser, "cpu", "broadwellx")
        browser.press(*"rxl_flits_g1 drs_data", "ArrowDown", "Enter")
        same(browser.text("#results .name") + browser.text("h2"), ["unc_q_rxl_flits_g1.drs_data"] * 2)
        # The driver's own alias drs_data has this encoding.
        right = "uncore_qpi/event=0x102,umask=0x8/"
        has(browser.text("#detail")[0], "Corrected: The list has lost ExtSel", "haswellx", "Counters")
        browser.press("Tab", "Enter")
        same((browser.js("navigator.clipboard.readText()"), browser.text(".copy button")[0]),
             (right, "Copied"))
        browser.open(browser.text(".copy code")[-1])
        same(browser.text(".copy code")[0], right)
        browser.press("/", *"no such words")
        has(browser.text("#count")[0], "Nothing matches")


@test
def a_search_finds_what_list_finds():
    with opened(all_cpus()) as browser:
        browser.press(*"l2_rqsts.*miss")
        same(set(browser.text("#results .name")),
             {row["name"] for row in pmutree_json("list", "--all", "l2_rqsts.*miss")})
        choose(browser, "cpu", "sapphirerapids")
        choose(browser, "pmu", "uncore_imc")
        browser.press(*["Backspace"] * 14, *"cas read")
        same(set(browser.text("#results .name")), {row["name"] for row in pmutree_json(
            "list", "--model", "sapphirerapids", "--search", "cas read", "uncore_imc/*")})


@test
def a_metric_and_its_events_lead_to_each_other():
    with opened(all_cpus(), cpu="sapphirerapids", metric="memory_bandwidth_read") as browser:
        for name in ("unc_m_cas_count.rd", "memory_bandwidth_total"):
            browser.js(f"[...detail.querySelectorAll('a')].find(link => link.text == '{name}').click()")
            same(browser.text("h2"), [name])


@test
def a_raw_config_is_decoded_as_decode_does():
    with opened(all_cpus()) as browser:
        for model, pmu, raw in (("skylake", "cpu", "r1b7 0x10003"), ("skylake", "cpu", "r20d1"),
                                ("amdzen4", "cpu", "0x10000188e"),
                                ("icelakex", "uncore_cha", "0xc817fe00000135")):
            choose(browser, "cpu", model)
            choose(browser, "pmu", pmu)
            browser.js("[raw.value = '', raw.focus()]")
            browser.press(*raw)
            decoded = pmutree_json("decode", "--model", model, pmu, *raw.split(), status=None)
            same(browser.text(".copy code"), [f"{pmu}/{decoded['terms']}/"])
            same({name.strip() for name in browser.text("#detail li code")},
                 {row["name"] for row in decoded["events"]})
        browser.press("z")
        has(browser.text("#detail")[0], "Type a config")


@test
def markup_in_a_list_stays_text():
    name, text = "<img src=x onerror=alert(1)>&amp;", "</script><!--<script>alert(2)</script> <b>&lt; \u2028"
    write("list.json", [{"EventName": name, "EventCode": "1", "BriefDescription": text, "Errata": text},
                        {"MetricName": "m" + name, "MetricExpr": text, "PublicDescription": text,
                         "MetricGroup": text}])
    pmutree("convert", "-s", "list.json", "--model", "skylake", "--to", "html", "-o", "page.html")
    with opened("page.html") as browser:
        for shown in (name, "m" + name):
            browser.press("ArrowDown", "Enter")
            same(browser.text("h2"), [shown])
            has(browser.js("detail.textContent"), text.strip())
            same(browser.text("main img, main script, main p:not(.warning) b"), [])


@test
def a_phone_has_one_column_in_light_and_dark():
    with opened(all_cpus()) as browser:
        colours = set()
        for scheme in ("light", "dark"):
            browser.screen(360, 700, scheme)
            browser.open(all_cpus().as_uri())
            browser.press(*"tor_inserts.ia_miss_drd", "Enter")
            same(browser.js("[!results.offsetParent, !detail.offsetParent]"), [True, False])
            assert browser.js("document.documentElement.scrollWidth") <= 360
            browser.press("Escape")
            same(browser.js("[!results.offsetParent, !detail.offsetParent]"), [False, True])
            assert browser.js("document.documentElement.scrollWidth") <= 360
            colours.add(browser.js("getComputedStyle(document.body).backgroundColor"))
        same(len(colours), 2)


@test
def a_sample_of_every_model_has_the_encoding_of_show():
    draw, checked = random.Random(15), 0
    with opened(all_cpus()) as browser:
        for model in pmutree_json("list", "--models"):
            events = [row for row in pmutree_json("show", "-q", "--model", model["name"], "*", status=None)
                      if "terms" in row]
            for event in draw.sample(events, min(5, len(events))):
                address = urllib.parse.urlencode({"cpu": model["name"], "pmu": event["pmu"],
                                                  "event": event["name"]})
                browser.js(f"new Promise(done => [addEventListener('hashchange', () => done()), "
                           f"location.hash = '{address}'])")
                perf, *rows = browser.text(".copy:first-of-type code, .bits tbody tr")
                drawn = {label: (int(value, 0), "".join(bits))
                         for label, value, *bits in (row.split("\t") for row in rows)}
                same(perf, event["perf"])
                for word in ("config", "config1", "config2"):
                    value, bits = drawn.get(word, (0, "0"))
                    same((value, int(bits, 2)), (int(event.get(word, "0"), 0),) * 2)
                for term in event["terms"].split(","):
                    label, value = term.split("=")
                    assert label not in drawn or value == "?" or drawn[label][0] == int(value, 0), \
                        (event, drawn)
                checked += 1
    assert checked > 400


main()
