"""Headless Chromium and Firefox behind one protocol, WebDriver BiDi. Neither can look up a host."""

import base64
import contextlib
import io
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import websocket
from PIL import Image

CHROMIUM_FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --disable-sync".split(),
    *"--disable-background-networking --disable-component-update --disable-dev-shm-usage".split(),
    "--disable-smooth-scrolling",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "general.smoothScroll": False,
}
PATIENCE = 120
KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Left": "\ue012",
    "Up": "\ue013",
    "Right": "\ue014",
    "Down": "\ue015",
}


class Browser:
    """One tab. `complaints` has what its pages logged, and `requests` what they asked for."""

    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self.complaints: list[str] = []
        self.requests: list[str] = []
        self._socket = websocket.WebSocket()
        self._socket.connect(
            address, timeout=PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"]
        )
        self._calls = 0
        if name == "firefox":
            self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self._call("session.subscribe", events=events, contexts=[self._tab])

    def _call(self, method: str, **parameters: Any) -> Any:
        self._calls += 1
        self._socket.send(json.dumps({"id": self._calls, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv())).get("id") != self._calls:
            if reply["method"] == "log.entryAdded":
                self.complaints.append(reply["params"]["text"])
            else:
                self.requests.append(reply["params"]["request"]["url"])
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def run(self, function: str, *arguments: Any, frame: bool = False) -> Any:
        """Calls a JavaScript function in the tab, or in its first frame. Values go as JSON."""
        context = self._tab
        if frame:
            tree = self._call("browsingContext.getTree", root=context)
            context = tree["contexts"][0]["children"][0]["context"]
        value = f"await ({function})(...{json.dumps(arguments)}) ?? null"
        call = f"(async () => JSON.stringify({value}))()"
        target = {"context": context}
        reply = self._call("script.evaluate", expression=call, target=target, awaitPromise=True)
        if reply["type"] == "exception":
            raise RuntimeError(reply["exceptionDetails"]["text"])
        return json.loads(reply["result"]["value"])

    def wait_for(self, condition: str, frame: bool = False) -> None:
        deadline = time.monotonic() + PATIENCE
        while not self.run(f"() => Boolean({condition})", frame=frame):
            if self.complaints or time.monotonic() > deadline:
                raise TimeoutError(f"{condition} stayed false: {self.complaints}")
            time.sleep(0.02)

    def visit(self, page: Path) -> None:
        self._call(
            "browsingContext.navigate", context=self._tab, url=page.as_uri(), wait="complete"
        )

    def load(self, report: Path) -> None:
        """Returns once the report is drawn."""
        self.visit(report)
        self.wait_for("document.body.dataset.ready")

    def settle(self) -> None:
        """Waits until what has changed is painted."""
        self.run(
            "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"
        )

    def resize(self, width: int, height: int = 900, scale: float = 1) -> None:
        size = {"width": width, "height": height}
        self._call(
            "browsingContext.setViewport", context=self._tab, viewport=size, devicePixelRatio=scale
        )
        self.settle()

    def _act(self, kind: str, actions: list[dict[str, Any]], pointer: str = "") -> None:
        source: dict[str, Any] = {"type": kind, "id": pointer or kind, "actions": actions}
        source |= {"parameters": {"pointerType": pointer}} if pointer else {}
        self._call("input.performActions", context=self._tab, actions=[source])

    def click(self, x: float, y: float, times: int = 1) -> None:
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._act("pointer", [move, *(times * press)], "mouse")
        # Otherwise the next click on that spot would count as a second one.
        self._call("input.releaseActions", context=self._tab)

    def swipe(self, x: float, y: float, rise: int) -> None:
        start, *moves = [
            {"type": "pointerMove", "x": round(x), "y": round(y) - rise * step // 8, "duration": 20}
            for step in range(9)
        ]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [start, down, *moves, up], "touch")

    def turn_wheel(self, x: float, y: float, distance: int) -> None:
        turn = {"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": distance}
        self._act("wheel", [turn])

    def press(self, *keys: str) -> None:
        """Each is a character, or one of KEYS."""
        kinds = ("keyDown", "keyUp")
        self._act("key", [{"type": t, "value": KEYS.get(k, k)} for k in keys for t in kinds])
        # Firefox scrolls to the caret only with the next frame.
        self.settle()

    def picture(self, box: dict[str, Any] | None = None) -> Image.Image:
        """Of the window, or of the part of it with this x, y, width and height."""
        clip = {"clip": box | {"type": "box"}} if box else {}
        reply = self._call("browsingContext.captureScreenshot", context=self._tab, **clip)
        return Image.open(io.BytesIO(base64.b64decode(reply["data"]))).convert("RGB")


@contextlib.contextmanager
def _listening(command: list[str], announcement: str, folder: Path) -> Iterator[str]:
    """Runs a program that says on which port it listens, and gives its address."""
    log = folder / "log"
    environment = os.environ | {"HOME": str(folder), "TMPDIR": str(folder)}
    with log.open("w") as output:
        program = subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, start_new_session=True
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(announcement, log.read_text())):
            if program.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()}")
            time.sleep(0.02)
        yield f"127.0.0.1:{found[1]}"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(program.pid, signal.SIGKILL)
        program.wait()


@contextlib.contextmanager
def _chromium(folder: Path) -> Iterator[str]:
    with _listening(["chromedriver", "--port=0"], r"successfully on port (\d+)\.", folder) as host:
        flags = [*CHROMIUM_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        options = {"binary": shutil.which("chromium"), "args": flags}
        wanted = {"alwaysMatch": {"webSocketUrl": True, "goog:chromeOptions": options}}
        request = json.dumps({"capabilities": wanted}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{host}/session", request, PATIENCE) as reply:
            session = json.load(reply)["value"]["sessionId"]
        yield f"ws://{host}/session/{session}"


@contextlib.contextmanager
def _firefox(folder: Path) -> Iterator[str]:
    settings = [
        f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in FIREFOX_SETTINGS.items()
    ]
    (folder / "user.js").write_text("".join(settings))
    program = shutil.which("firefox-esr") or "firefox"
    flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", str(folder)]
    with _listening([program, *flags], r"listening on ws://\S+:(\d+)\s", folder) as host:
        yield f"ws://{host}/session"


@contextlib.contextmanager
def open_browser(name: str) -> Iterator[Browser]:
    """`name` is "chromium" or "firefox"."""
    start = {"chromium": _chromium, "firefox": _firefox}[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with start(Path(folder)) as address:
            yield Browser(name, address)
