"""The page in Firefox. Playwright drives only its own build, so this speaks Firefox's Marionette."""

import json
import shutil
import socket
import subprocess
import time

import pytest

FIREFOX = shutil.which("firefox-esr")
ARROW_RIGHT, ESCAPE = "\ue014", "\ue00c"
pytestmark = pytest.mark.skipif(not FIREFOX, reason="firefox-esr is not installed")


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self._receive()  # a greeting
        self.call("NewSession")

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in b":":
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def on(self, selector, command, **arguments):
        (element,) = self.call("FindElement", using="css selector", value=selector).values()
        return self.call(command, id=element, **arguments)


@pytest.fixture
def firefox(tmp_path):
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, give_up = tmp_path / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()) and time.monotonic() < give_up:
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def test_rows_and_the_replay_work_in_firefox(firefox, committed):
    firefox.call("Navigate", url=(committed / "reports/report.html").as_uri())
    firefox.on("#map_perceptron", "ElementSendKeys", text=ARROW_RIGHT)
    assert "wrong" in firefox.on("#facts", "GetElementText")
    firefox.on("#map_perceptron", "ElementSendKeys", text=ESCAPE)
    assert not firefox.on("#tip", "IsElementDisplayed")

    last = firefox.on(".film figcaption", "GetElementText")
    play = """document.querySelector(".film button").click();
        return document.querySelector(".film figcaption").textContent;"""
    assert firefox.call("ExecuteScript", script=play, args=[]) == "Perceptron, step 0" != last
