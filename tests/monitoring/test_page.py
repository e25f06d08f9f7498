"""`fleet --format html` in headless Chromium, driven over its debugging pipe."""

import json
import subprocess

import pytest

from support.fleet import numbered
from support.machine import A100
from support.serving import running
from support.tmux import eventually

HOSTILE = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'"


class Browser:
    def __init__(self, process):
        self.process = process
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Network", "Runtime"):
            self.call(f"{domain}.enable")

    def call(self, method, **parameters):
        message = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := json.loads(b"".join(iter(self._byte, b"\0")))):
            self.events.append(answer)
        return answer["result"]

    def _byte(self):
        byte = self.process.stdout.read(1)
        assert byte, "Chromium has gone"
        return byte

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get(
            "value"
        )

    def open(self, file):
        self.call("Page.navigate", url=file.as_uri())
        eventually(lambda: self.value("document.getElementById('count')?.value"))

    def shown(self, table="nodes", column=0):
        rows = f"[...document.querySelectorAll('#{table} tbody tr')]"
        return self.value(
            f"{rows}.filter(row => row.offsetHeight).map(row => row.cells[{column}].textContent)"
        )

    def sort_by(self, column, table="nodes"):
        self.value(f"document.querySelectorAll('#{table} th button')[{column}].click()")

    def choose(self, option):
        self.value(f"show.value = '{option}'; show.dispatchEvent(new Event('change'))")

    def search(self, text):
        self.value("search.select(); search.focus()")
        self.call("Input.insertText", text=text)


@pytest.fixture
def browser(tmp_path):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags]
    command.append(f"--user-data-dir={tmp_path / 'profile'}")
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Browser(process)


@pytest.fixture
def page(folder, tmp_path):
    folder.add(folder.machine(), "gpu1", "gpu2", "gpu10", *numbered("h", 3))
    broken = folder.machine(A100)
    broken.loaded_module("550.54.14")
    folder.add(broken, HOSTILE)
    (folder.path / "silent.json").write_text("</td></table><h1>gone")

    def write(*words):
        (tmp_path / "page.html").write_text(folder.run(*words, "--format", "html").out)
        return tmp_path / "page.html"

    return write


def test_it_loads_nothing_else_and_a_hostile_name_stays_text(browser, page):
    browser.open(page())
    assert browser.shown()[0] == HOSTILE
    assert browser.value("[document.title, document.images.length, document.scripts.length]") == [
        "accelup fleet doctor",
        0,
        1,
    ]
    methods = [event["method"] for event in browser.events]
    assert (
        methods.count("Network.requestWillBeSent"),
        methods.count("Runtime.exceptionThrown"),
    ) == (1, 0)


def test_sorting(browser, page):
    browser.open(page())
    browser.sort_by(0)
    ascending = browser.shown()
    assert ascending[1:4] == ["gpu1", "gpu2", "gpu10"]
    browser.sort_by(0)
    assert browser.shown() == ascending[::-1]
    browser.sort_by(5)
    assert browser.shown()[-1] == HOSTILE


def test_filters(browser, page):
    browser.open(page("--lang", "zh"))
    for option, names in (("faulty", [HOSTILE]), ("odd", [HOSTILE]), ("silent", ["silent"])):
        browser.choose(option)
        assert browser.shown() == names
    browser.choose("all")
    browser.search("H100 gpu1")
    assert (browser.shown(), browser.value("count.value")) == (["gpu1", "gpu10"], "2 / 8")


def test_the_devices_follow_the_filter(browser, page):
    browser.open(page("devices"))
    browser.search("gpu2")
    assert (browser.shown("devices"), browser.shown("devices", 1)) == (["gpu2"] * 2, ["0", "1"])
