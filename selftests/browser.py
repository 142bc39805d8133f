# SPDX-License-Identifier: GPL-2.0-only
"""Debian's Chromium without a window, driven through a pipe in its DevTools protocol."""

import base64
import json
import os
import select
import subprocess
import tempfile
from pathlib import Path

# With its flooding protection on, Chromium ignores changes of address past 200 in ten seconds.
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-ipc-flooding-protection "
         "--remote-debugging-pipe").split()
ANSWER_SECONDS = 120
KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowUp": 38, "ArrowDown": 40, "Backspace": 8}


class Browser:
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="pmutree-browser-", ignore_cleanup_errors=True)
        # Chromium reads descriptor 3 and writes 4. Its sandbox does not run as root.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", "chromium", *FLAGS,
             f"--user-data-dir={self.profile.name}", *([] if os.getuid() else ["--no-sandbox"])],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.events, self.pending, self.calls, self.session = [], b"", 0, {}
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.screen(1200, 760)
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.terminate()
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.process.stdout], [], [], ANSWER_SECONDS)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.pending += more
        text, _, self.pending = self.pending.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def js(self, expression):
        """The value of an expression, once the page has drawn what came before."""
        result = self.call("Runtime.evaluate", returnByValue=True, awaitPromise=True, expression=(
            f"new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => ({expression}))"))
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def text(self, selector):
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.innerText)")

    def open(self, address):
        for url in ("about:blank", address):
            loads = len(self.named("Page.loadEventFired"))
            self.call("Page.navigate", url=url)
            while len(self.named("Page.loadEventFired")) == loads:
                self.receive()

    def press(self, *keys):
        """Each is a character, or the name of a key."""
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text
                          if kind == "keyDown" else "",
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def screen(self, width, height, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                  mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        self.js("0")
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def named(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def complaints(self):
        """What the console got, and each request for anything but the page itself."""
        return [*self.named("Runtime.exceptionThrown"), *self.named("Runtime.consoleAPICalled"),
                *self.named("Log.entryAdded"), *self.named("Page.javascriptDialogOpening"),
                *(sent["request"]["url"] for sent in self.named("Network.requestWillBeSent")
                  if sent["type"] != "Document" or not sent["request"]["url"].startswith("file:"))]
