import json

import pytest

from support.binaries import library, program
from support.cli import Report, accelup
from support.machine import LIB
from support.python import TAG, Venv, commands, remarks, unpack_cudnn

OFF_PATH = "library-not-on-search-path"
OTHER_CUDNN = "cudnn-major-mismatch"
OTHER_CUDA = "binary-needs-other-cuda-major"
MISSING = "library-missing"


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu())


def test_ctranslate2_does_not_look_in_the_cudnn_wheel(machine, venv):
    venv.ctranslate2("4.5.0", "9.1.0")
    venv.cudnn_wheel("9.1.0.70")
    machine.env["LD_LIBRARY_PATH"] = "/opt/typo"
    report = machine.doctor()
    assert report.problems == {OFF_PATH: "error"}
    assert "'/opt/typo', which is not a folder" in report.evidence(OFF_PATH)
    folder = f"{venv.site}/nvidia/cudnn/lib"
    assert commands(report, OFF_PATH)[0].startswith(f'export LD_LIBRARY_PATH={folder}"')
    machine.env["LD_LIBRARY_PATH"] = folder
    assert remarks(machine.doctor()) == []


def test_an_archive_that_is_configured_but_not_yet_in_the_cache(machine):
    machine.working_gpu().write("/srv/app", program(needs=["libcudnn.so.9"]))
    machine.ldconfig()
    machine.append("/etc/ld.so.conf", unpack_cudnn(machine, "/opt/cudnn/lib", "9.8.0") + "\n")
    report = machine.doctor("/srv/app")
    assert report.problems == {OFF_PATH: "error"}
    assert commands(report, OFF_PATH) == ["sudo ldconfig"]
    machine.ldconfig("/opt/cudnn/lib")
    assert remarks(machine.doctor("/srv/app")) == []


def test_ctranslate2_for_cudnn_8_beside_pytorch(machine, venv):
    venv.torch().ctranslate2("4.4.0", "8.9.7")
    report = machine.doctor()
    assert report.problems == {OTHER_CUDNN: "error"}
    assert "PyTorch needs cuDNN 9" in report.evidence(OTHER_CUDNN)
    assert commands(report, OTHER_CUDNN) == [f"{venv.pip} install 'ctranslate2>=4.5'"]
    for part in ("", "_ops_infer", "_cnn_infer"):
        machine.shared_library(LIB, f"libcudnn{part}.so.8", "8.9.7")
    assert remarks(machine.doctor()) == []


def test_ctranslate2_for_cudnn_9_on_cudnn_8(machine, venv):
    venv.ctranslate2("4.5.0", "9.1.0")
    machine.shared_library(LIB, "libcudnn.so.8", "8.9.7")
    report = machine.doctor()
    assert report.problems == {OTHER_CUDNN: "error"}
    assert commands(report, OTHER_CUDNN) == [f"{venv.pip} install ctranslate2==4.4.0"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_pytorchs_cudnn_was_downgraded_to_8(machine, venv, is_whole):
    if is_whole:
        venv.torch()
        machine.remove(f"{venv.site}/nvidia/cudnn")
    else:
        venv.bare_torch("2.11.0+cu128", "12.8", requires=["nvidia-cudnn-cu12==9.19.0.56"])
    venv.nvidia_wheel("nvidia-cudnn-cu12", "8.9.7.29", "cudnn", "libcudnn.so.8")
    report = machine.doctor()
    assert report.problems == {OTHER_CUDNN: "error"}
    assert commands(report, OTHER_CUDNN) == [f"{venv.pip} install nvidia-cudnn-cu12==9.19.0.56"]


def test_onnxruntime_for_cuda_11_on_cuda_12(machine, venv):
    venv.onnxruntime(version="1.13.1", needs=["libcublasLt.so.11", "libcufft.so.10"])
    machine.shared_library(LIB, "libcublasLt.so.12", "12.0.1.189")
    report = machine.doctor()
    assert report.problems == {OTHER_CUDA: "error"}
    assert "libcublasLt.so.11 from CUDA 11" in report.finding(OTHER_CUDA)["message"]
    install = f"{venv.pip} install nvidia-cublas-cu11 nvidia-cufft-cu11"
    assert commands(report, OTHER_CUDA)[0] == install
    for name in ("libcublasLt.so.11", "libcufft.so.10"):
        machine.shared_library(LIB, name)
    assert remarks(machine.doctor()) == []


def test_onnxruntime_for_cuda_13_beside_pytorch_for_12(machine, venv):
    venv.torch().onnxruntime(version="1.27.0", needs=["libcublasLt.so.13", "libcudnn.so.9"])
    assert machine.doctor().problems == {OTHER_CUDA: "error"}


def test_onnxruntime_with_no_cuda_at_all(machine, venv):
    venv.onnxruntime()
    report = machine.doctor()
    assert report.problems == {MISSING: "error"}
    wheels = "nvidia-cublas-cu12 nvidia-cuda-runtime-cu12 'nvidia-cudnn-cu12==9.*'"
    assert commands(report, MISSING)[0] == f"{venv.pip} install {wheels}"


def with_an_environment(machine):
    """The doctor's report, if an environment had all that is missing."""
    snapshot = machine.run("snapshot").json
    snapshot["stored_libraries"] = [
        {"environment": "mine", "name": one["name"], "path": f"/env/lib/{one['name']}"}
        for entry in snapshot["entry_points"]
        for one in entry.get("libraries", [])
        if "found" not in one
    ]
    return Report(accelup("doctor", "--json", "--from", "-", stdin=json.dumps(snapshot).encode()))


def test_a_framework_is_offered_an_environment_after_the_wheels(machine, venv):
    venv.onnxruntime()
    report = with_an_environment(machine)
    assert "pip install nvidia-cublas-cu12" in commands(report, MISSING)[0]
    assert "accelup run --name mine" in report.finding(MISSING)["fix"][-1]["text"]


def test_an_environment_does_not_stand_in_for_a_damaged_wheel(machine, venv):
    venv.torch().onnxruntime()
    machine.remove(f"{venv.site}/nvidia/cudnn")
    findings = with_an_environment(machine).findings
    assert "--force-reinstall" in str(findings)
    assert "--name mine" not in str(findings)


def test_a_wheel_whose_files_another_uninstall_took(machine, venv):
    venv.torch()
    machine.remove(f"{venv.site}/nvidia/cudnn")
    machine.shared_library(LIB, "libcudnn.so.8", "8.9.7")
    report = machine.doctor()
    assert report.problems == {MISSING: "error"}
    again = "nvidia-cudnn-cu12==9.19.0.56 --force-reinstall --no-deps"
    assert commands(report, MISSING) == [f"{venv.pip} install {again}"]


def test_a_wheel_that_was_removed_comes_back_at_its_pin(machine, venv):
    venv.torch().uninstall_metadata("nvidia-cublas-cu12")
    machine.remove(f"{venv.site}/nvidia/cublas")
    install = f"{venv.pip} install nvidia-cublas-cu12==12.8.4.1"
    assert commands(machine.doctor(), MISSING) == [install]


def test_onnxruntime_after_its_rival_was_uninstalled(machine, venv):
    venv.onnxruntime()
    for name in ("__init__.py", f"capi/onnxruntime_pybind11_state.{TAG}.so"):
        machine.remove(f"{venv.site}/onnxruntime/{name}")
    again = f"{venv.pip} install --force-reinstall --no-deps onnxruntime-gpu==1.22.0"
    assert commands(machine.doctor(), MISSING) == [again]


def test_the_desktop_opencv_on_a_server(machine, venv):
    venv.opencv(needs=["libGL.so.1"])
    report = machine.doctor()
    assert report.problems == {MISSING: "error"}
    assert commands(report, MISSING)[1] == f"{venv.pip} install opencv-python-headless"


def test_tensorflow_without_cuda_falls_back_to_the_cpu(machine, venv):
    info = "build_info = dict([('cuda_version', '12.5.1'), ('is_cuda_build', True)])"
    files = {
        "tensorflow/python/platform/build_info.py": info,
        "tensorflow/libtensorflow_framework.so.2": library("libtensorflow_framework.so.2"),
    }
    venv.install("tensorflow", "2.19.0", files)
    report = machine.doctor()
    assert report.problems == {MISSING: "warning"}
    assert "opens libcudnn.so.9" in report.evidence(MISSING)


def test_a_package_with_builds_for_several_majors_picks_its_own(machine, venv):
    builds = {
        f"bitsandbytes/libbitsandbytes_cuda{major}.so": library(needs=[f"libcudart.so.{major}"])
        for major in (11, 12, 13)
    }
    venv.torch().install("bitsandbytes", "0.48.0", builds, ["torch"])
    assert remarks(machine.doctor()) == []
