"""Arguments, exit statuses and the two output streams."""

import os
import pty
import subprocess

import pytest

from support.binaries import library
from support.cli import ACCELUP, accelup
from support.machine import LIB


@pytest.fixture
def faulty(machine):
    """One error, visible-devices-hides-gpu, and one warning, stub-libcuda-loaded."""
    machine.working_gpu()
    machine.write("/opt/cuda/stubs/libcuda.so", library("libcuda.so.1"))
    machine.env |= {"CUDA_VISIBLE_DEVICES": "3", "LD_LIBRARY_PATH": "/opt/cuda/stubs"}
    return machine


def test_doctor_is_the_default_command(faulty):
    assert faulty.run("--json").json == faulty.run("doctor", "--json").json
    assert faulty.run("--json", "devices").json == faulty.run("devices", "--json").json


def test_help_leads_with_doctor():
    outcome = accelup("--help")
    assert (outcome.status, outcome.err) == (0, "")
    names = ["doctor", "inspect", "devices", "snapshot", "diff"]
    assert sorted(names, key=lambda name: outcome.out.index(f"  {name} ")) == names
    assert "--pid" in accelup("doctor", "--help").out
    assert accelup("help", "inspect").out == accelup("inspect", "--help").out
    assert accelup("--version").out.startswith("accelup 0.")


def test_the_status_is_the_same_in_every_format(faulty):
    assert faulty.run("doctor").status == faulty.run("doctor", "--json").status == 1
    del faulty.env["CUDA_VISIBLE_DEVICES"]
    assert faulty.run("doctor").status == 0
    assert faulty.run("doctor", "--strict").status == 1
    del faulty.env["LD_LIBRARY_PATH"]
    assert faulty.run("doctor", "--strict").status == 0


def test_a_note_does_not_fail_even_when_strict(machine):
    report = machine.doctor("--strict")
    assert (report.status, report.ids) == (0, ["no-accelerator"])


def test_only_and_skip_choose_rules(faulty):
    hidden, stub = "visible-devices-hides-gpu", "stub-libcuda-loaded"
    assert faulty.doctor().ids == [hidden, stub]
    assert faulty.doctor("--only", stub).ids == [stub]
    assert faulty.doctor("--only", f"{stub},{hidden}").ids == [hidden, stub]
    report = faulty.doctor("--skip", hidden, "--skip", "shm-too-small")
    assert (report.status, report.ids) == (0, [stub])
    assert hidden in report.skipped


@pytest.mark.parametrize(
    ("arguments", "named", "hinted"),
    [
        (["docter"], "docter", "doctor"),
        (["doctor", "--bogus"], "--bogus", "--help"),
        (["doctor", "--only", "driver-to-old"], "driver-to-old", "driver-too-old"),
        (["doctor", "--gpu", "rtx 4091"], "rtx 4091", "RTX 4090"),
        (["doctor", "--gpu", "GT 730"], "GT 730", "sm_35"),
        (["doctor", "--driver", "12.4"], "12.4", "--driver 550"),
        (["doctor", "--os", "plan9"], "plan9", "linux|wsl|windows"),
        (["doctor", "--root", "/no/such"], "/no/such", "unpack"),
        (["doctor", "--python", "/no/such"], "/no/such", "interpreter"),
        (["doctor", "--from", "a.json", "--root", "/"], "--from", "--help"),
        (["inspect"], "FILE", "--help"),
        (["snapshot", "--format", "yaml"], "yaml", "--help"),
    ],
)
def test_a_mistake_is_named_with_a_hint(arguments, named, hinted):
    plain = accelup(*arguments)
    assert (plain.status, plain.out) == (2, "")
    assert named in plain.err
    as_json = accelup(*arguments, "--json")
    assert (as_json.status, as_json.json["schema"]) == (2, 1)
    assert named in as_json.json["error"]["message"]
    assert hinted in as_json.json["error"]["hint"]


def on_a_terminal(machine, **variables):
    ours, theirs = pty.openpty()
    command = [ACCELUP, "doctor", "--root", machine.root]
    subprocess.run(command, stdout=theirs, env=machine.env | variables, timeout=60, check=False)
    text = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_is_for_terminals_only(faulty):
    assert b"\x1b[" in on_a_terminal(faulty)
    assert b"\x1b" not in on_a_terminal(faulty, NO_COLOR="1")
    assert "\x1b" not in faulty.run("doctor").out


def test_a_full_disk_is_not_a_success():
    done = subprocess.run(f"'{ACCELUP}' snapshot >/dev/full", shell=True, capture_output=True)
    assert done.returncode == 2
    assert b"could not be written" in done.stderr


def test_a_finding_reads_as_cause_evidence_and_fix(machine):
    machine.working_gpu()
    machine.driver_libraries("570.26", "/opt/cuda/compat")
    machine.write("/home/ada/.bashrc", "\nexport LD_LIBRARY_PATH=/opt/cuda/compat\n")
    machine.env["LD_LIBRARY_PATH"] = "/opt/cuda/compat"
    text = machine.run("doctor").out
    assert "\nerror[cuda-compat-shadows-driver]: the compat libcuda 570.26 hides" in text
    assert "    loads   /opt/cuda/compat/libcuda.so.1  570.26  (LD_LIBRARY_PATH, entry 1)\n" in text
    assert f"    hides   {LIB.removeprefix('/usr')}/libcuda.so.1  580.65.06\n" in text
    assert "from LD_LIBRARY_PATH (set in /home/ada/.bashrc, line 2)\n" in text


def test_looking_changes_nothing(faulty):
    def state():
        return {file: file.lstat().st_mtime_ns for file in faulty.root.rglob("*")}

    before = state()
    for command in ("doctor", "devices", "snapshot"):
        assert faulty.run(command).out
    assert state() == before
