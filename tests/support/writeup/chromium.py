"""Drives headless Chromium through its DevTools pipe, with real mouse and keyboard events."""
import base64
import fcntl
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

from browser import Browser

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--remote-debugging-pipe"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}


class Chromium(Browser):
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands, answers = os.pipe(), os.pipe()

        def place_pipes():  # Chromium reads descriptor 3 and writes 4
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands[0], answers[1])]
            os.dup2(spares[0], 3)
            os.dup2(spares[1], 4)

        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={self.profile.name}"]
        self.process = subprocess.Popen([shutil.which("chromium"), *flags, "about:blank"], preexec_fn=place_pipes,
                                        close_fds=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands[0])
        os.close(answers[1])
        self.commands, self.answers = open(commands[1], "wb"), answers[0]
        self.pending, self.serial, self.session, self.address, self.loaded = bytearray(), 0, None, None, False
        self.problems, self.requests = [], []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        return self

    def __exit__(self, *_):
        self.commands.close()  # which tells Chromium to end
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
        os.close(self.answers)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.pending:
            chunk = os.read(self.answers, 1 << 20)
            if not chunk:
                raise RuntimeError("Chromium ended")
            self.pending += chunk
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        method, details = message.get("method"), message.get("params")
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(details)
        elif method == "Network.requestWillBeSent" and details["request"]["url"] not in (self.address, "data:,"):
            self.requests.append(details["request"]["url"])
        self.loaded |= method == "Page.loadEventFired"
        return message

    def call(self, method, **params):
        self.serial += 1
        session = {"sessionId": self.session} if self.session else {}
        self.commands.write(json.dumps({"id": self.serial, "method": method, "params": params, **session}).encode() + b"\0")
        self.commands.flush()
        while (message := self.receive()).get("id") != self.serial:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, path, width=1100, dark=False, scripts=True):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.address, self.loaded = pathlib.Path(path).resolve().as_uri(), False
        self.call("Page.navigate", url=self.address)
        while not self.loaded:
            self.receive()

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def mouse(self, action, x, y):
        kind = {"down": "mousePressed", "up": "mouseReleased"}.get(action, "mouseMoved")
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="none" if action == "move" else "left",
                  clickCount=1, buttons=int(action in ("down", "drag")))

    def press(self, key):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=KEY_CODES[key])

    def type(self, text):
        self.call("Input.insertText", text=text)

    def save(self, path, method, **params):
        """For Page.captureScreenshot and Page.printToPDF."""
        pathlib.Path(path).write_bytes(base64.b64decode(self.call(method, **params)["data"]))
