"""Drives headless Firefox through WebDriver BiDi, with real mouse and keyboard events."""
import json
import pathlib
import re
import shutil
import subprocess
import tempfile

import websocket

from browser import Browser

PREFERENCES = {"network.dns.disabled": True, "general.smoothScroll": False}  # so that it calls nobody
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "End": "\ue010", "Home": "\ue011",
        "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Firefox(Browser):
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        pathlib.Path(self.profile.name, "user.js").write_text(
            "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [shutil.which("firefox-esr"), "--headless", "--no-remote", "--profile", self.profile.name,
             "--remote-debugging-port", "0"],
            env={"HOME": self.profile.name, "PATH": "/usr/bin:/bin"}, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            text=True)
        address = next(found[1] for line in self.process.stderr if (found := re.search(r"listening on (ws:\S+)", line)))
        self.socket = websocket.create_connection(f"{address}/session", suppress_origin=True, http_no_proxy=["*"])
        self.serial, self.address, self.problems, self.requests = 0, None, [], []
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.context])
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.socket.close()
        self.profile.cleanup()

    def call(self, method, **params):
        self.serial += 1
        self.socket.send(json.dumps({"id": self.serial, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv())).get("id") != self.serial:
            if message["method"] == "log.entryAdded":
                self.problems.append(message["params"])
            elif (url := message["params"]["request"]["url"]) != self.address and not url.startswith("data:"):
                self.requests.append(url)  # a font of Firefox's own comes as data
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def open(self, path, width=1100):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": 900})
        self.address = pathlib.Path(path).resolve().as_uri()
        self.call("browsingContext.navigate", context=self.context, url=self.address, wait="complete")

    def value(self, expression):
        answer = self.call("script.evaluate", target={"context": self.context}, awaitPromise=True,
                           expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()")
        if answer["type"] != "success":
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']['text']}")
        return json.loads(answer["result"]["value"])

    def act(self, kind, actions):
        self.call("input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}])

    def mouse(self, action, x, y):
        button = {"down": "pointerDown", "up": "pointerUp"}.get(action)
        self.act("pointer", [{"type": button, "button": 0} if button else {"type": "pointerMove", "x": round(x), "y": round(y)}])

    def press(self, key):
        self.type(KEYS[key])

    def type(self, text):
        self.act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])
