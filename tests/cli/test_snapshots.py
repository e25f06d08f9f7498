"""snapshot, --from and diff."""

import json
import os

import pytest

from support.binaries import library
from support.cli import PROJECT, Report, accelup
from support.machine import H100, HOME, Machine

UUID = "GPU-f61bdbf9-6d2d-ef14-087c-b63363ee236d"
SAMPLE = PROJECT / "tests/samples/snapshot-1.json"


def doctor_from(content, *arguments):
    content = content.encode() if isinstance(content, str) else content
    return accelup("doctor", "--json", "--from", "-", *arguments, stdin=content)


def with_stub_in(machine, folder):
    machine.write(f"{folder}/stubs/libcuda.so.1", library("libcuda.so.1"))
    machine.env["LD_LIBRARY_PATH"] = f"{folder}/stubs"
    return machine


@pytest.fixture
def personal(machine):
    address = machine.gpu(H100)
    machine.loaded_module()
    machine.driver_libraries()
    machine.write(f"/proc/driver/nvidia/gpus/{address}/information", f"GPU UUID: \t {UUID}\n")
    with_stub_in(machine, f"{HOME}/显卡 驱动")
    machine.env |= {
        "CUDA_VISIBLE_DEVICES": UUID[:12],
        "PYTHONPATH": "/scratch/ada/babbage-runs:/opt/canada",
        "AWS_SECRET_ACCESS_KEY": "hunter2",
        "NVIDIA_API_KEY": "hunter2",
    }
    return machine


def test_names_get_pseudonyms_and_the_findings_stay(personal):
    saved = personal.run("snapshot").out
    for private in ('"ada"', "/ada", "babbage", UUID[4:12], "hunter2"):
        assert private not in saved
    snapshot = json.loads(saved)
    assert snapshot["variables"]["PYTHONPATH"] == "/scratch/user/host-runs:/opt/canada"
    assert snapshot["devices"]["value"][0]["uuid"].startswith(
        snapshot["variables"]["CUDA_VISIBLE_DEVICES"]
    )
    report = Report(doctor_from(saved))
    assert report.problems == personal.doctor().problems == {"stub-libcuda-loaded": "error"}
    assert "/home/user/显卡 驱动/stubs" in report.fix("stub-libcuda-loaded")
    assert personal.run("snapshot").out == saved


@pytest.mark.parametrize(
    "variables",
    [
        {"HOME": "/root", "USER": "root", "SUDO_USER": "jdoe"},
        {"HOME": "/home/jdoe", "USER": "root"},
    ],
)
def test_the_person_behind_sudo_or_a_linked_home_stays_private(machine, variables):
    machine.link("/home/jdoe", "/nfs/people/jdoe")
    with_stub_in(machine.working_gpu(), "/nfs/people/jdoe")
    machine.env |= variables | {"LD_LIBRARY_PATH": "/home/jdoe/stubs", "LOADEDMODULES": "jdoe/1"}
    machine.env["PYTHONPATH"] = "/scratch/jdoe:/home/grace/a:/home/alan/b:/home/grace/c"
    snapshot = machine.run("snapshot")
    assert "jdoe" not in snapshot.out
    others = "/scratch/user:/home/user2/a:/home/user3/b:/home/user2/c"
    assert snapshot.json["variables"]["PYTHONPATH"] == others
    assert Report(doctor_from(snapshot.out)).problems == {"stub-libcuda-loaded": "error"}


def test_a_home_folders_real_place_stays_private(machine):
    machine.remove(HOME)
    machine.link(HOME, "/nfs/people/ada.lovelace")
    with_stub_in(machine.working_gpu(), "/nfs/people/ada.lovelace")
    machine.env["LD_LIBRARY_PATH"] = f"{HOME}/stubs"
    assert "lovelace" not in machine.run("snapshot").out


def test_names_are_kept_on_request_and_secrets_never(personal):
    saved = personal.run("snapshot", "--keep-names").out
    assert all(name in saved for name in (HOME, "babbage", UUID))
    assert "hunter2" not in saved


def test_a_user_named_like_the_software_leaves_paths_whole(machine):
    with_stub_in(machine.working_gpu(), "/opt/nvidia")
    machine.env |= {"USER": "nvidia", "HOME": "/home/nvidia"}
    snapshot = machine.run("snapshot").json
    assert snapshot["variables"]["LD_LIBRARY_PATH"] == "/opt/nvidia/stubs"
    assert (snapshot["system"]["user"], snapshot["system"]["home"]) == ("user", "/home/user")


def test_markdown_is_private_and_reads_back(personal):
    page = personal.run("snapshot", "--format", "markdown").out
    assert "    error[stub-libcuda-loaded]" in page
    assert "/ada" not in page and "babbage" not in page
    pasted = f"It crashes, see below.\n\n{page}\nThanks!\n```\nTraceback\n```\n".replace(
        "\n", "\r\n"
    )
    assert doctor_from(pasted).json == doctor_from(personal.run("snapshot").out).json


def test_bytes_that_are_not_utf8_survive(machine):
    with_stub_in(machine.working_gpu(), os.fsdecode(b"/opt/\xcf\xd4\xbf\xa8\xff"))
    saved = machine.run("snapshot").out
    again = accelup("doctor", "--from", "-", stdin=saved.encode()).out
    assert r"\xff/stubs/libcuda.so.1" in again
    assert again == machine.run("doctor").out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_a_snapshot_reads_however_it_was_saved(personal, tmp_path, encoding):
    saved = personal.run("snapshot").out
    file = tmp_path / "我的 机器.json"
    file.write_bytes(saved.replace("\n", "\r\n").encode(encoding))
    assert accelup("doctor", "--json", "--from", file).json == doctor_from(saved).json


def changed(**fields):
    return json.dumps(json.loads(SAMPLE.read_text()) | fields)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "", "it is empty"),
        (lambda: "hello", "not written by accelup"),
        (lambda: '{"schema": 1, "devices": []}', "not written by accelup"),
        (lambda: SAMPLE.read_text()[:5000], "cut short"),
        (lambda: '{"a":' * 100_000, "more than 32 levels"),
        (lambda: " " * (33 << 20), "larger than 32 MiB"),
        (lambda: changed(schema=2), "schema 2"),
        (lambda: changed(devices={"value": [{"vendor": 7}]}), "devices.0.vendor"),
        (lambda: changed(system={"os": "plan9"}), "system.os"),
    ],
)
def test_a_bad_snapshot_is_refused_with_its_cause(make, cause):
    outcome = doctor_from(make())
    assert outcome.status == 2
    assert cause in outcome.json["error"]["message"]


def test_what_is_no_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    for name, cause in [("fifo", "empty"), ("loop", "loop"), (".", "folder"), ("x", "not exist")]:
        outcome = accelup("doctor", "--from", tmp_path / name)
        assert outcome.status == 2
        assert cause in outcome.err


def test_the_sample_of_schema_1_opens_whole():
    """Taken on an H100 with an older cuDNN on LD_LIBRARY_PATH. Never regenerate it."""
    report = Report(doctor_from(SAMPLE.read_text()))
    assert report.problems == {"system-library-shadows-wheel": "error"}
    assert report.json["devices"][0]["arch"] == "sm_90"
    stored = json.loads(SAMPLE.read_text())
    rewritten = accelup("snapshot", "--keep-names", "--from", SAMPLE).json
    del stored["accelup"]
    assert is_within(stored, rewritten)


def test_the_markdown_of_a_full_machine_fits_a_comment():
    page = accelup("snapshot", "--format", "markdown", "--from", SAMPLE).out
    assert len(page) < 65536
    assert doctor_from(page).json == doctor_from(SAMPLE.read_text()).json


def test_one_folder_that_upsets_two_frameworks_is_one_finding():
    finding = Report(doctor_from(SAMPLE.read_text())).finding("system-library-shadows-wheel")
    assert finding["subjects"] == ["torch", "jax"]
    assert finding["message"] == "PyTorch will load cuDNN 9.14, but was built for 9.19"


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_unknown_fields_are_ignored_and_absent_ones_are_unknown():
    assert doctor_from(changed(novelty=[1])).json == doctor_from(changed()).json
    report = Report(doctor_from('{"schema": 1, "kind": "accelup-snapshot"}'))
    assert report.findings == []
    assert "nouveau-owns-gpu" in report.skipped


def test_facts_given_by_hand_override_a_snapshots():
    report = Report(doctor_from(SAMPLE.read_text(), "--gpu", "gtx 1080 ti", "--driver", "550.54"))
    assert {"gpu-too-old-for-wheel", "driver-too-old"} <= set(report.problems)
    assert report.json["devices"][0]["driver_cuda"] == "12.4"


def save(machine, file, *arguments):
    file.write_text(machine.run("snapshot", *arguments).out)
    return file


def test_diff_finds_nothing_between_twins(personal, tmp_path):
    first = save(personal, tmp_path / "first.json", "--keep-names")
    assert personal.run("diff", first).status == 0
    personal.write("/proc/sys/kernel/hostname", "twin\n")
    personal.env["PYTHONPATH"] = "/scratch/ada/twin-runs:/opt/canada"
    outcome = accelup("diff", "--json", first, save(personal, tmp_path / "second.json"))
    assert (outcome.status, outcome.json["differences"]) == (0, [])


def test_diff_names_what_changed(machine, tmp_path):
    first = save(machine.working_gpu(), tmp_path / "first.json")
    other = with_stub_in(Machine(tmp_path / "other").working_gpu(H100, driver="570.26"), "/opt")
    second = save(other, tmp_path / "second.json")
    outcome = accelup("diff", "--json", first, second)
    found = {d["fact"]: (d["left"], d["right"]) for d in outcome.json["differences"]}
    assert outcome.status == accelup("diff", first, second).status == 1
    assert found["driver"] == ("580.65.06", "570.26")
    assert found["device 0"][1] == "NVIDIA H100 80GB HBM3 (sm_90)"
    assert found["variable LD_LIBRARY_PATH"] == (None, "/opt/stubs")
    assert found["finding stub-libcuda-loaded"] == (None, "error")
    assert "kernel" not in found
    assert "driver\n  - 580.65.06\n  + 570.26\n" in accelup("diff", first, second).out
