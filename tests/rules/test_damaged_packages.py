import os

import pytest

from support.python import Venv, commands, remarks

CORRUPT = "library-corrupt"
UNREADABLE = "input-unreadable"


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu()).torch()


@pytest.mark.parametrize("damage", ["cut", "empty", "fifo", "loop"])
def test_a_wheels_library_is_damaged(machine, venv, damage):
    path = f"{venv.site}/nvidia/nccl/lib/libnccl.so.2"
    start = machine.at(path).read_bytes()[:200]
    machine.remove(path)
    if damage == "fifo":
        os.mkfifo(machine.at(path))
    elif damage == "loop":
        machine.link(path, "libnccl.so.2")
    else:
        machine.write(path, start if damage == "cut" else b"")
    report = machine.doctor()
    assert report.problems == {CORRUPT: "error"}
    assert "/nvidia/nccl/lib/libnccl.so.2 cannot be" in report.finding(CORRUPT)["message"]
    if damage in ("cut", "empty"):
        assert commands(report, CORRUPT)[0].endswith("--no-cache-dir nvidia-nccl-cu12==2.28.9")


def test_a_frameworks_own_library_is_damaged(machine):
    venv = Venv(machine.working_gpu())
    venv.opencv()
    venv.write("cv2/cv2.abi3.so", b"\x7fELF")
    assert commands(machine.doctor(), CORRUPT)[0].endswith("opencv-python==4.10.0.84")


def test_fifos_and_loops_among_the_metadata(machine, venv):
    machine.folder(f"{venv.site}/triton-3.0.dist-info")
    for name in ("triton-3.0.dist-info/RECORD", "triton-3.0.dist-info/METADATA", "wait.pth"):
        os.mkfifo(machine.at(f"{venv.site}/{name}"))
    for name in ("loop-1.0.dist-info", "onnxruntime"):
        machine.link(f"{venv.site}/{name}", name)
    venv.write("junk-.dist-info/RECORD", b"\xff\0.so,,\n,.so\n.so")
    report = machine.doctor()
    assert (remarks(report), report.problems) == ([UNREADABLE], {})
    assert "wait.pth cannot be read" in report.evidence(UNREADABLE)
    assert "loop-1.0.dist-info/RECORD cannot be read" in report.evidence(UNREADABLE)
    assert report.components("torch")[0]["version"] == "2.11.0+cu128"


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read every folder")
def test_an_unreadable_site_folder(machine, venv):
    machine.at(venv.site).chmod(0)
    try:
        report = machine.doctor()
    finally:
        machine.at(venv.site).chmod(0o755)
    assert (remarks(report), report.problems) == ([UNREADABLE], {})
    assert f"{venv.site} cannot be read: permission is denied" in report.evidence(UNREADABLE)
