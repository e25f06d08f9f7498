"""Runs the built program as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.schemas import check_output

PROJECT = Path(__file__).resolve().parents[2]
ACCELUP = Path(os.environ.get("ACCELUP", PROJECT / "build/release/accelup")).resolve()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def accelup(*arguments, env=None, cwd="/", stdin=b"", **options):
    """Only the given variables reach it, so the machine that runs the tests does not matter."""
    done = subprocess.run(
        [ACCELUP, *arguments],
        env={"PATH": "/usr/bin:/bin", **(env or {})},
        cwd=cwd,
        input=stdin,
        capture_output=True,
        timeout=60,
        check=False,
        **options,
    )
    assert done.returncode in (0, 1, 2), f"accelup died with {done.returncode}: {done.stderr}"
    outcome = Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())
    check_output(arguments, outcome)
    return outcome


class Report:
    """What `doctor --json` printed."""

    def __init__(self, outcome):
        assert outcome.status != 2, outcome.err
        self.status = outcome.status
        self.json = outcome.json
        self.findings = self.json["findings"]

    @property
    def ids(self):
        return [finding["id"] for finding in self.findings]

    @property
    def problems(self):
        """The errors and warnings, as {id: its worst severity}."""
        return {f["id"]: f["severity"] for f in self.findings[::-1] if f["severity"] != "note"}

    @property
    def skipped(self):
        return [rule["id"] for rule in self.json["skipped"]]

    def finding(self, wanted):
        found = [finding for finding in self.findings if finding["id"] == wanted]
        assert len(found) == 1, f"expected one {wanted} among {self.ids}"
        return found[0]

    def evidence(self, wanted):
        return "\n".join(self.finding(wanted)["evidence"])

    def fix(self, wanted):
        return "\n".join(step["text"] for step in self.finding(wanted)["fix"])

    def components(self, name):
        return [component for component in self.json["components"] if component["name"] == name]
