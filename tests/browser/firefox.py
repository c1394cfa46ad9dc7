"""A driver for Debian's Firefox, which Playwright cannot control, over WebDriver and Marionette."""

import json
import os
import signal
import socket
import subprocess

from tests.external_resources import require_program
from tests.installations import wait_until

# WebDriver's codes for the keys that have no character.
KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "Space": " ", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}
KEYS |= {"NumpadEnd": "\ue056"}
# A free port, and no requests other than those to the test's own site.
PREFERENCES = {"marionette.port": 0, "network.proxy.type": 0, "network.dns.disabled": True}


class Firefox:
    def __init__(self, directory):
        lines = [
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()
        ]
        (directory / "user.js").write_text("".join(lines))
        command = [
            require_program("firefox-esr"),
            "--headless",
            "--marionette",
            "--no-remote",
            "--profile",
            directory,
        ]
        self.process = subprocess.Popen(command, env={**os.environ, "HOME": str(directory)}, process_group=0)
        self.directory = directory

    def connect(self):
        port_file = self.directory / "MarionetteActivePort"
        port = int(wait_until(lambda: port_file.exists() and port_file.read_text().strip()))
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.stream = self.socket.makefile("rb")
        self.receive_message()  # the handshake
        self.send_command("NewSession")

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def receive_message(self):
        """Read one message: its length, a colon and JSON."""
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send_command(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        _kind, _number, error, result = self.receive_message()
        assert not error, error["message"]
        return result.get("value") if isinstance(result, dict) else result

    def evaluate(self, expression):
        return self.send_command("ExecuteScript", script=f"return {expression}", args=[])

    def read_property(self, selector, name="innerText"):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.{name}")

    def press_keys(self, keys):
        """Press each of the space-separated `keys`."""
        values = [KEYS.get(key, key) for key in keys.split()]
        strokes = [
            {"type": action_type, "value": value} for value in values for action_type in ("keyDown", "keyUp")
        ]
        self.send_command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def click(self, selector, times=1):
        element = self.send_command("FindElement", using="css selector", value=selector)
        clicks = [{"type": action_type, "button": 0} for action_type in ("pointerDown", "pointerUp")] * times
        moves = [{"type": "pointerMove", "origin": element, "x": 0, "y": 0}, *clicks]
        self.send_command("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])
