"""`fleet` on folders of reports: its groups, causes and formats."""

import html
import json
import os
import random

import pytest

from support import amd, ascend
from support.cli import accelup
from support.cuda_double import CudaDouble, without_real_gpu
from support.fleet import numbered
from support.machine import A100, H100
from support.pastes import npu_smi_with, sample
from support.python import Venv

MISMATCH = "driver-library-mismatch"


def half_upgraded(folder, loaded="570.86.15"):
    machine = folder.machine()
    machine.loaded_module(loaded)
    return machine


def test_identical_nodes_are_one_group_and_fine(folder):
    folder.add(folder.machine(), "gpu10", "gpu9", "gpu11.example.org")
    report = folder.report("doctor")
    assert (report.status, report.groups) == (0, [["gpu9", "gpu10", "gpu11.example.org"]])
    assert report.json["groups"][0]["facts"]["devices"].startswith("2 × NVIDIA H100")
    assert folder.run().out.splitlines()[:3] == [
        "3 nodes: 3 fine, 0 faulty, 0 without a report",
        "",
        "Group 1, 3 nodes: gpu[9-10],gpu11.example.org",
    ]


def test_what_only_names_a_node_makes_no_difference(folder):
    for index, name in enumerate(("alpha", "beta")):
        machine = folder.machine()
        machine.write("/proc/sys/kernel/hostname", name)
        machine.env |= {"HOME": f"/home/{name}s", "SLURM_JOB_ID": str(index)}
        machine.env["CUDA_VISIBLE_DEVICES"] = str(index)
        machine.env["LD_LIBRARY_PATH"] = f"/scratch/{name}/lib"
        Venv(machine, f"/home/{name}s/venv")
        folder.add(machine, name)
    assert folder.report().groups == [["alpha", "beta"]]


def test_an_odd_node_is_held_against_its_own_kind(folder):
    folder.add(folder.machine(), *numbered("h", 8))
    folder.add(folder.machine(A100, driver="550.54.14"), *numbered("a", 5))
    folder.add(folder.machine(A100, driver="535.54.03"), "a06")
    folder.add(folder.machine(H100), "h09")
    report = folder.report()
    assert (report.status, report.odd) == (0, ["a06", "h09"])
    assert report.differences("a06")["driver"] == ("535.54.03", "550.54.14")
    assert "devices" not in report.differences("a06")
    assert list(report.differences("h09")) == ["devices"]
    assert folder.report("--strict").status == 1
    assert folder.report("--strict", "-w", "h[01-08],a01", "-w", "a[02-05]").status == 0


def test_a_small_partition_of_other_hardware_is_not_odd(folder):
    folder.add(folder.machine(), *numbered("h", 40))
    folder.add(folder.machine(A100), *numbered("a", 8))
    folder.add(folder.machine(A100, driver="535.54.03"), "a09")
    report = folder.report()
    assert (report.odd, "devices" in report.differences("a09")) == (["a09"], False)


def test_a_device_without_its_driver_is_not_fine(folder):
    for driver in (None, "nouveau", "vfio-pci"):
        machine = folder.bare()
        machine.gpu(H100, driver=driver)
        folder.add(machine, str(driver))
    report = folder.report("devices")
    assert [trouble["nodes"] for trouble in report.json["troubles"]] == [["None", "nouveau"]]
    assert report.status == 1


def test_another_vendors_driver_tells_nodes_apart(folder):
    for version, names in (("25.2.0", ["n1", "n2"]), ("24.1.0", ["n3"])):
        machine = folder.bare()
        ascend.chips(machine, 2)
        ascend.driver(machine, version)
        folder.add(machine, *names)
    assert folder.report().differences("n3")["driver"] == ("24.1.0", "25.2.0")
    compared = accelup("diff", "--json", folder.path / "n1.json", folder.path / "n3.json").json
    assert {"fact": "driver", "left": "25.2.0", "right": "24.1.0"} in compared["differences"]


def test_findings_are_listed_once_for_each_cause(folder):
    folder.add(folder.machine(), *numbered("gpu", 4))
    folder.add(half_upgraded(folder), "gpu06", "gpu07")
    folder.add(half_upgraded(folder, "550.54.14"), "gpu05")
    report = folder.report()
    assert (report.status, report.findings) == (1, {MISMATCH: ["gpu05", "gpu06", "gpu07"]})
    (finding,) = report.json["findings"]
    assert [one["nodes"] for one in finding["wordings"]] == [["gpu06", "gpu07"], ["gpu05"]]
    alone = accelup("doctor", "--json", "--from", folder.path / "gpu06.json").json["findings"][0]
    assert alone.items() <= finding.items()
    text = folder.run().out
    assert (text.count(f"error[{MISMATCH}]"), text.count("on 2 nodes: gpu[06-07]")) == (1, 1)
    assert folder.report("--skip", MISMATCH).status == 0


def test_of_two_nodes_the_faulty_is_held_against_the_healthy(folder):
    folder.add(half_upgraded(folder), "a")
    folder.add(folder.machine(), "b")
    assert folder.report().differences("a")["driver"] == ("570.86.15", "580.65.06")


RUBBISH = {
    "empty": b"",
    "words": b"Connection closed by remote host\n",
    "cut": b'{"schema": 1, "kind": "accelup-snapshot", "system": {',
    "noise": random.Random(1).randbytes(50000),
    "deep": b'{"schema": 1, "devices": ' + b"[" * 100000,
    "types": b'{"schema": 1, "kind": "accelup-snapshot", "devices": 7}',
    "newer": b'{"schema": 2, "kind": "accelup-snapshot"}',
}


@pytest.mark.parametrize("action", ["doctor", "devices"])
def test_a_file_of_rubbish_is_one_line_and_the_rest_report(folder, action):
    folder.add(folder.machine(), "good")
    for name, content in RUBBISH.items():
        (folder.path / f"{name}.json").write_bytes(content)
    os.mkfifo(folder.path / "pipe.json")
    (folder.path / "gone.json").symlink_to("nowhere")
    with (folder.path / "huge.json").open("wb") as huge:
        huge.truncate(1 << 30)
    (folder.path / ".DS_Store").write_text("litter")
    (folder.path / "old").mkdir()
    bad = [*RUBBISH, "pipe", "gone", "huge"]
    report = folder.report(action)
    assert report.states == {"good": "answered", **dict.fromkeys(bad, "unreadable")}
    assert (report.status, report.groups) == (1, [["good"]])
    assert len(folder.run(action).out.split("No report\n")[1].splitlines()) <= len(bad)


def test_with_no_report_at_all_the_job_was_not_done(folder):
    (folder.path / "n1.json").write_text("?")
    report = folder.report()
    assert (report.status, report.states) == (2, {"n1": "unreadable"})
    outcome = folder.run("--format", "html")
    assert (outcome.out, "n1: " in outcome.err) == ("", True)


def test_files_as_people_save_them(folder):
    snapshot = folder.add(folder.machine(), "plain")
    (folder.path / "wide.JSON").write_bytes(snapshot.replace("\n", "\r\n").encode("utf-16"))
    (folder.path / "节点 一.txt").write_bytes(snapshot.encode("utf-8-sig"))
    (folder.path / "plain.txt").write_text(snapshot)
    (folder.path / "pasted.log").write_text(sample("smi-550"))
    report = folder.report()
    assert report.groups == [["plain.json", "plain.txt", "wide", "节点 一"], ["pasted"]]


def test_a_hostile_name_stays_text(folder):
    name = "<img src=x onerror=\"alert('&')\">\x1b[2J\n$(id)"
    folder.add(half_upgraded(folder), name)
    assert list(folder.report().nodes) == [name]
    assert "\x1b" not in folder.run().out
    page = folder.run("--format", "html").out
    assert "<img" not in page
    assert name.replace("\x1b", "\\x1b").replace("\n", "\\x0a") in html.unescape(page)


def test_a_grave_alarm_in_a_snapshot_is_a_trouble(folder):
    for health in ("OK", "Warning", "Alarm"):
        (folder.path / f"{health}.txt").write_text(npu_smi_with(health))
    outcome = folder.run("devices")
    assert outcome.status == 1
    assert "2 fine, 1 faulty" in outcome.out
    assert "Ascend #3" in outcome.out


def test_devices_of_every_vendor(folder):
    folder.add(folder.machine(), "n1", "n2")
    radeon = folder.bare()
    amd.amd_gpu(radeon)
    (folder.path / "n3.json").write_text(radeon.run("devices", "--json").out)
    folder.add(folder.bare(), "login")
    report = folder.report("devices")
    listed = {name: [one["arch"] for one in node["devices"]] for name, node in report.nodes.items()}
    assert listed == {"login": [], "n1": ["sm_90"] * 2, "n2": ["sm_90"] * 2, "n3": ["gfx1100"]}
    assert (report.status, report.groups[0]) == (0, ["n1", "n2"])
    assert len([line for line in folder.run("devices").out.splitlines() if line[:1] == "n"]) == 5


@without_real_gpu
def test_saved_proofs(folder, tmp_path):
    gpu = CudaDouble(tmp_path)
    for name in ("n1", "n2"):
        (folder.path / f"{name}.json").write_text(gpu.run("verify", "cuda.kernel", "--json").out)
    failed = gpu.set(faults="multiply_add=wrong").run("verify", "cuda.kernel", "--json")
    (folder.path / "n3.json").write_text(failed.out)
    (folder.path / "n4.json").write_text(accelup("verify", "--json").out)
    (folder.path / "n5.json").write_text(accelup("verify", "nonsense", "--json").out)
    folder.add(folder.machine(), "n6")
    report = folder.report("verify")
    assert [node["fine"] for node in report.nodes.values()] == [
        True,
        True,
        False,
        False,
        None,
        None,
    ]
    assert report.findings == {failed.json["findings"][0]["id"]: ["n3"]}
    assert report.differences("n3")["check cuda.kernel"][0].startswith("failed")
    assert [trouble["nodes"] for trouble in report.json["troubles"]] == [["n4"]]
    assert "nonsense" in report.nodes["n5"]["problem"]
    assert "cannot be verified" in report.nodes["n6"]["problem"]


@pytest.mark.parametrize("action", ["verify", "devices"])
def test_no_field_of_a_nodes_report_is_trusted(folder, action):
    values = [None, 7, -1.5, "x", [], [7], [{}], {}, {"id": [], "files": [3], "readings": 1}]
    for index, value in enumerate(values):
        lists = dict.fromkeys(("checks", "findings", "devices", "unproven"), [value])
        document = {"schema": 1, "verified": True, "problem": value, **lists}
        (folder.path / f"n{index}.json").write_text(json.dumps(document))
    assert set(folder.report(action).states.values()) == {"answered"}


def test_a_large_fleet_still_fits_a_few_screens(folder):
    snapshot = json.loads(folder.add(folder.machine(), "n0"))
    for index in range(1, 300):
        snapshot["system"]["kernel"]["value"] = f"6.8.0-{index + 100}"
        (folder.path / f"n{index}.json").write_text(json.dumps(snapshot))
    assert len(folder.run().out.splitlines()) < 100
    assert folder.run("--verbose").out.count("Group ") == 300
    assert folder.run("--json").out == folder.run("--json").out


def test_in_chinese_the_facts_keep_their_names_for_scripts(folder):
    folder.add(folder.machine(), "n1", "n2")
    folder.add(folder.machine(driver="550.54.14"), "n3")
    assert "与众不同" in folder.run("--lang", "zh").out
    assert "driver" in folder.report("--lang", "zh").differences("n3")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("doctor", "say where the nodes are"),
        ("docter --slurm", "no action 'docter'"),
        ("doctor --slurm --ssh hosts", "excludes"),
        ("doctor --from /nowhere", "does not exist"),
        ("doctor --from /etc/passwd", "is a file"),
        ("doctor --ssh /dev/null", "names no host"),
        ("verify cudn --slurm", "did you mean 'cudnn'"),
        ("devices --slurm --only library-missing", "fleet doctor"),
        ("doctor extra --slurm", "extra"),
        ("doctor --slurm", "srun is not on PATH"),
        ("doctor --from /etc -w n[3-1]", "malformed range"),
        ("doctor --from /etc -w n[1-99999999999]", "more than 100000"),
        ("doctor --from /etc -w nobody", "nobody is not among"),
    ],
)
def test_bad_usage(words, complaint):
    outcome = accelup("fleet", *words.split(), "--json", env={"PATH": "/nowhere"})
    assert (outcome.status, complaint in outcome.json["error"]["message"] + outcome.err) == (
        2,
        True,
    )
