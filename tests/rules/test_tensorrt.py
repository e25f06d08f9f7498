import struct

import pytest

from support.binaries import library
from support.machine import H100, LIB, RTX_4090
from support.python import Venv, commands, remarks

VERSION = "tensorrt-engine-version-mismatch"
GPU = "tensorrt-engine-gpu-mismatch"


def engine(*version):
    return b"ftrt" + bytes(20) + bytes(version) + bytes(64)


@pytest.fixture
def venv(machine):
    machine.working_gpu().shared_library(LIB, "libnvinfer.so.10", "10.3.0")
    return Venv(machine)


def install_binding(venv, version):
    module = library(needs=["libnvinfer.so.10"])
    venv.install("tensorrt", version, {"tensorrt/__init__.py": "", "tensorrt/tensorrt.so": module})


@pytest.mark.parametrize(
    ("built_by", "severity"),
    [((10, 3, 0), None), ((10, 7, 0), "error"), ((8, 6, 1), "error"), ((10, 0, 1), "warning")],
)
def test_an_engine_that_the_user_names(machine, venv, built_by, severity):
    report = machine.doctor(machine.write("/srv/model.engine", engine(*built_by, 26)))
    assert report.problems == ({VERSION: severity} if severity else {})
    assert GPU in report.skipped
    if severity:
        assert "/libnvinfer.so.10 is TensorRT 10.3.0" in report.evidence(VERSION)
        assert "with TensorRT 10.3.0 itself" in report.fix(VERSION)


def test_an_engine_behind_ultralytics_header(machine, venv):
    machine.write("/srv/yolo.engine", struct.pack("<I", 2) + b"{}" + engine(10, 7, 0, 23))
    assert machine.doctor("/srv/yolo.engine").problems == {VERSION: "error"}


def test_an_engine_that_is_cut_short_is_not_passed(machine, venv):
    report = machine.doctor(machine.write("/srv/model.engine", b"ftrt\0\0"))
    assert report.problems == {}
    assert VERSION in report.skipped


@pytest.mark.parametrize(("version", "found"), [("10.3.0", {}), ("10.7.0", {VERSION: "warning"})])
def test_the_binding_against_the_library(machine, venv, version, found):
    install_binding(venv, version)
    report = machine.doctor()
    assert report.problems == found
    if found:
        assert commands(report, VERSION) == [f"{venv.pip} install 'tensorrt==10.3.0.*'"]


def test_trtexec_from_another_archive(machine, venv):
    install_binding(venv, "10.3.0")
    machine.shared_library("/opt/TensorRT-8.6.1.6/lib", "libnvinfer.so.8", "8.6.1")
    machine.write("/opt/TensorRT-8.6.1.6/bin/trtexec", "")
    assert remarks(machine.doctor()) == []
    machine.env["PATH"] += ":/opt/TensorRT-8.6.1.6/bin"
    report = machine.doctor()
    assert report.problems == {VERSION: "warning"}
    assert "trtexec is TensorRT 8.6.1" in report.evidence(VERSION)


@pytest.mark.parametrize(("second", "found"), [(RTX_4090, {}), (H100, {GPU: "warning"})])
def test_gpus_of_two_kinds(machine, venv, second, found):
    machine.gpu(second)
    report = machine.doctor()
    assert report.problems == found
    if found:
        assert report.finding(GPU)["message"].endswith("sm_89, sm_90")
        assert "CUDA_VISIBLE_DEVICES" in report.fix(GPU)
