"""A driver that is older than the software needs, and what an image asks of its host."""

import pytest

from support.advice import commands, sole
from support.binaries import fatbin, program
from support.machine import GTX_1080_TI, H100, LIB
from support.toolkits import toolkit


def cuda_program(machine, major, *targets):
    soname = f"libcudart.so.{major}"
    machine.shared_library(LIB, soname)
    return machine.write("/opt/app", program(needs=[soname], fatbin=fatbin(*targets or ["sm_90"])))


@pytest.mark.parametrize(
    ("driver", "major", "floor"), [("470.82.01", 12, 525), ("575.57.08", 13, 580)]
)
def test_a_program_of_a_newer_major(machine, driver, major, floor):
    app = cuda_program(machine.working_gpu(H100, driver=driver), major)
    finding = sole(machine.doctor(app), "driver-too-old")
    assert finding["evidence"] == [f"/opt/app is built for CUDA {major}"]
    assert finding["fix"][0]["text"].startswith(f"upgrade the driver to {floor}")
    assert commands(finding) == ["sudo ubuntu-drivers install"]


def test_debians_own_package_is_no_upgrade(machine):
    app = cuda_program(machine.working_gpu(H100, driver="535.183.06"), 13)
    machine.write("/etc/os-release", "ID=debian\n")
    assert commands(sole(machine.doctor(app), "driver-too-old")) == [
        "sudo apt install cuda-drivers"
    ]


def test_a_gpu_that_no_newer_driver_takes_gets_an_older_build(machine):
    app = cuda_program(machine, 12, "sm_35")
    finding = machine.doctor(app, "--gpu", "sm_35", "--driver", "470.82.01").finding(
        "driver-too-old"
    )
    assert [step["text"] for step in finding["fix"]] == ["use a build for CUDA 11"]


def test_a_newer_minor_runs(machine):
    toolkit(machine.working_gpu(H100, driver="525.60.13"), "12.9.86")
    assert machine.doctor().problems == {}


def test_a_toolkit_of_a_newer_major(machine):
    root = toolkit(machine.working_gpu(H100, driver="550.54.15"), "13.0.88")
    assert sole(machine.doctor(), "driver-too-old")["evidence"] == [
        f"{root} is built for CUDA 13.0"
    ]


def test_no_driver_is_not_an_old_driver(machine):
    machine.gpu(H100, driver=None)
    toolkit(machine, "13.0.88")
    sole(machine.doctor(), "kernel-module-not-built")


def test_forward_compatibility_lifts_an_old_driver(machine):
    toolkit(machine.working_gpu(H100, driver="535.183.06"), "13.0.88")
    machine.shared_library("/usr/local/cuda-13.0/compat", "libcuda.so.1", "580.95.05")
    machine.env["LD_LIBRARY_PATH"] = "/usr/local/cuda-13.0/compat"
    assert machine.doctor().findings == []


def test_a_driver_given_by_hand_replaces_the_real_one(machine):
    app = cuda_program(machine.working_gpu(H100), 13)
    assert machine.doctor(app).problems == {}
    assert "550.54" in sole(machine.doctor(app, "--driver", "550.54"), "driver-too-old")["message"]


def test_in_a_container_the_driver_is_the_hosts_to_upgrade(machine):
    app = cuda_program(machine.working_gpu(H100, driver="550.54.15"), 13)
    machine.write("/.dockerenv", "")
    finding = sole(machine.doctor(app), "driver-too-old")
    assert commands(finding) == []
    assert "on the host" in finding["fix"][0]["text"]


def test_releases_newer_than_the_catalog_are_skipped(machine):
    machine.working_gpu("3fff", driver="999.10.01")
    toolkit(machine, "19.0.1")
    report = machine.doctor()
    assert report.findings == []
    assert {"driver-too-old", "nvcc-too-old-for-gpu"} <= set(report.skipped)


def test_a_new_driver_runs_an_old_program(machine):
    app = cuda_program(machine.working_gpu(GTX_1080_TI, driver="999.10.01"), 12, "sm_61")
    assert machine.doctor(app).problems == {}


@pytest.fixture
def image(machine):
    for folder in ("/proc", "/sys", "/dev"):
        machine.remove(folder)
        machine.folder(folder)
    machine.write("/.dockerenv", "")
    return machine


def test_an_image_needs_the_driver_and_gpus_of_its_toolkit(image):
    image.link("/usr/local/cuda", toolkit(image, "12.4.131", on_path=False))
    report = image.doctor()
    needed = report.json["requirements"]
    assert report.findings == []
    assert (needed["cuda"], needed["oldest_driver"]) == ("12.4", "525.60.13")
    assert (needed["gpus"][0], needed["gpus"][-1]) == ("sm_50", "sm_90")
    assert "525.60.13" in image.run("doctor").out
    sole(image.doctor("--gpu", "T4", "--driver", "470.82.01"), "driver-too-old")


def test_an_image_with_the_runtime_alone(image):
    image.shared_library("/usr/local/cuda-13.0/lib64", "libcudart.so.13", "13.0.96")
    needed = image.doctor().json["requirements"]
    assert (needed["oldest_driver"][:3], needed["gpus"][0]) == ("580", "sm_75")


def test_an_images_program_supports_the_gpus_that_it_has_code_for(image):
    needed = image.doctor(cuda_program(image, 12, "sm_80")).json["requirements"]
    assert (needed["gpus"][:2], needed["gpus"][-1]) == (["sm_80", "sm_86"], "sm_89")
