"""`devices --format nfd` and `devices --visible`."""

import re

import pytest

from support import amd
from support.cli import accelup
from support.machine import H100, T4
from support.nvml import WITHOUT_A_REAL_GPU, Nvml

PREFIX = "accelup.feature.node.kubernetes.io/"
# What Kubernetes allows as a label's name, and as its value.
LEGAL = r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?"


def labels(outcome):
    assert outcome.status == 0, outcome.err
    lines = outcome.out.splitlines()
    assert all(re.fullmatch(f"{PREFIX}{LEGAL}={LEGAL}", line) for line in lines), lines
    return dict(line.removeprefix(PREFIX).split("=") for line in lines)


def test_each_vendor_has_its_labels(machine):
    assert labels(machine.run("devices", "--format", "nfd")) == {"present": "false"}
    amd.amd_gpu(machine.working_gpu(H100, H100))
    assert {
        "present": "true",
        "nvidia.count": "2",
        "nvidia.arch": "sm_90",
        "nvidia.driver.major": "580",
        "nvidia.cuda": "13.0",
        "amd.arch": "gfx1100",
    }.items() <= labels(machine.run("devices", "--format", "nfd")).items()


def test_unlike_devices(machine):
    found = labels(machine.working_gpu(H100, T4).run("devices", "--format", "nfd"))
    assert (found["nvidia.arch"], found["nvidia.arch.sm_75"]) == ("mixed", "true")


@WITHOUT_A_REAL_GPU
def test_any_name_makes_a_legal_label(tmp_path):
    nvml = Nvml(tmp_path, gpus=1, name="(TM) 显卡=x #" + "y" * 55 + "-z")
    found = labels(accelup("devices", "--format", "nfd", env=nvml.env))
    assert found["nvidia.product"].startswith("TM-x-yyy")


def test_unknown_devices_are_not_labelled_absent(tmp_path):
    outcome = accelup("devices", "--format", "nfd", "--root", tmp_path)
    assert (outcome.status, outcome.out) == (2, "")


@WITHOUT_A_REAL_GPU
@pytest.mark.parametrize(
    ("chosen", "indexes"),
    [
        (None, [0, 1]),
        ("1", [1]),
        ("1,0", [0, 1]),
        ("0,7,1", [0]),
        ("-1,1", []),
        ("GPU-000000ca", [1]),
        ("", []),
        ("NoDevFiles", []),
    ],
)
def test_only_the_visible(tmp_path, chosen, indexes):
    variables = Nvml(tmp_path).env | ({} if chosen is None else {"CUDA_VISIBLE_DEVICES": chosen})
    listed = accelup("devices", "--visible", "--json", env=variables).json["devices"]
    assert [device["index"] for device in listed] == indexes


@pytest.mark.parametrize(
    ("variables", "indexes"),
    [
        ({"CUDA_VISIBLE_DEVICES": "1"}, [1]),
        ({"ROCR_VISIBLE_DEVICES": "1,2", "CUDA_VISIBLE_DEVICES": "1,2"}, [1, 2]),
        ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, [2]),
    ],
)
def test_amds_variables(machine, variables, indexes):
    for _ in range(3):
        amd.amd_gpu(machine)
    machine.env |= variables
    assert [
        one["index"] for one in machine.run("devices", "--visible", "--json").json["devices"]
    ] == indexes


def test_a_gpu_of_a_virtual_machine_does_not_count(machine):
    machine.working_gpu(H100).gpu(H100, driver="vfio-pci")
    assert labels(machine.run("devices", "--format", "nfd"))["nvidia.count"] == "1"
