"""Pens and fingers, as each browser's own remote protocol makes them.

Playwright has neither, and drives only its own build of Firefox.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

# Marionette has no pen, so there the pen is the mouse under another name.
_MOUSE_AS_PEN = """(() => {
    const { get } = Object.getOwnPropertyDescriptor(PointerEvent.prototype, "pointerType");
    Object.defineProperty(PointerEvent.prototype, "pointerType", {
        get() { return get.call(this).replace("mouse", "pen") },
    });
})()"""


def until(condition):
    """Its first true value, which it has 60 seconds to give."""
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.05)
    raise TimeoutError


class Chromium:
    """A pointer is named "pen", or anything else for a finger."""

    def __init__(self, page):
        self.page, self.session = page, page.context.new_cdp_session(page)
        self.ids, self.places = {}, {}

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def choose(self, selector, path):
        self.page.locator(selector).set_input_files(path)

    def down(self, pointer, x, y):
        self._send(pointer, (x, y), "mousePressed", "touchStart")

    def move(self, pointer, x, y):
        self._send(pointer, (x, y), "mouseMoved", "touchMove")

    def up(self, pointer):
        self._send(pointer, self.places[pointer], "mouseReleased", "touchEnd")

    def _send(self, pointer, place, as_pen, as_touch):
        self.places[pointer] = place
        at = dict(zip("xy", map(float, place), strict=True))
        if pointer == "pen":
            pen = {
                "pointerType": "pen",
                "button": "left",
                "buttons": int(as_pen != "mouseReleased"),
            }
            self.session.send("Input.dispatchMouseEvent", {"type": as_pen} | pen | at)
        else:
            point = at | {"id": self.ids.setdefault(pointer, len(self.ids))}
            self.session.send(
                "Input.dispatchTouchEvent", {"type": as_touch, "touchPoints": [point]}
            )


class Firefox:
    """As `Chromium`, through Marionette: JSON messages, each after its length and a colon."""

    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self._ask("NewSession")

    def visit(self, url):
        """With nothing left of the last visit."""
        self._ask("ReleaseActions")
        self._ask("Navigate", url=url + "docs/docs.css")
        self.evaluate(
            "new Promise(done => indexedDB.deleteDatabase('unscrawl').onsuccess = () => done())"
        )
        self._ask("Navigate", url=url)
        self.evaluate(_MOUSE_AS_PEN)

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def choose(self, selector, path):
        [element] = self._ask("FindElement", using="css selector", value=selector)["value"].values()
        self._ask("ElementSendKeys", id=element, text=str(path))

    def down(self, pointer, x, y):
        self.move(pointer, x, y)
        self._act(pointer, type="pointerDown", button=0)

    def move(self, pointer, x, y):
        self._act(pointer, type="pointerMove", x=round(x), y=round(y), duration=0)

    def up(self, pointer):
        self._act(pointer, type="pointerUp", button=0)

    def _act(self, pointer, **action):
        kind = {"pointerType": "mouse" if pointer == "pen" else "touch"}
        source = {"type": "pointer", "id": pointer, "parameters": kind, "actions": [action]}
        self._ask("PerformActions", actions=[source])

    def _ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error["message"]
        return result

    def _receive(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))


@contextmanager
def running_firefox(program, profile):
    settings = {"marionette.port": 0, "dom.w3c_touch_events.enabled": 1}
    lines = (f'user_pref("{name}", {value});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            note = profile / "MarionetteActivePort"
            address = "127.0.0.1", int(until(lambda: note.exists() and note.read_text()))
            with socket.create_connection(address, 60) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
