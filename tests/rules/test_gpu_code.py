import pytest

from support.binaries import fatbin, program
from support.machine import GTX_1080_TI, H100, LIB, RTX_4090, RTX_5090
from support.python import TORCH_SYMBOL, Venv, commands, remarks

TOO_NEW = "gpu-too-new-for-wheel"
TOO_OLD = "gpu-too-old-for-wheel"
NO_CODE = "no-code-for-gpu"
PTX = "ptx-newer-than-driver"
INDEX = "--index-url https://download.pytorch.org/whl"


@pytest.mark.parametrize(
    ("target", "runs"),
    [("sm_80", 0), ("sm_120", 0), ("compute_100", 0), ("compute_80", 1), ("sm_90a", 1)],
)
def test_a_program_with_one_target_on_hopper(machine, target, runs):
    machine.working_gpu(H100).write("/srv/app", program(fatbin=fatbin(target)))
    report = machine.doctor("/srv/app")
    assert report.problems == ({} if runs else {NO_CODE: "error"})
    if not runs:
        assert report.evidence(NO_CODE) == f"/srv/app has code for {target}"
        assert "-gencode arch=compute_90,code=sm_90" in report.fix(NO_CODE)


def test_a_vendors_library_with_one_entry_is_no_verdict(machine):
    machine.working_gpu(H100).shared_library(LIB, "libcufft.so.12", fatbin=fatbin("sm_75"))
    machine.write("/srv/app", program(needs=["libcufft.so.12"]))
    assert remarks(machine.doctor("/srv/app")) == []
    assert remarks(machine.doctor(f"{LIB}/libcufft.so.12")) == []


@pytest.mark.parametrize(
    ("targets", "found"), [(["compute_80"], {PTX: "error"}), (["compute_80", "sm_90"], {})]
)
def test_ptx_from_a_newer_minor(machine, targets, found):
    machine.working_gpu(H100, driver="550.54.15")
    machine.write("/srv/app", program(fatbin=fatbin(*targets, isa="8.7")))
    report = machine.doctor("/srv/app")
    assert report.problems == found
    if found:
        assert "version 8.7, from CUDA 12.8" in report.evidence(PTX)
        assert "code=sm_90" in report.fix(PTX)


def test_blackwell_is_too_new(machine):
    venv = Venv(machine.working_gpu(RTX_5090)).torch(["sm_80", "sm_90"])
    report = machine.doctor()
    assert report.problems == {TOO_NEW: "error"}
    assert report.evidence(TOO_NEW).endswith("libtorch_cuda.so has code for sm_80 sm_90")
    assert commands(report, TOO_NEW)[1] == f"{venv.pip} install torch==2.11.0 {INDEX}/cu130"
    venv.torch(["sm_80", "compute_90"])
    assert remarks(machine.doctor()) == []


def test_a_stray_entry_is_not_support(machine):
    code = fatbin("sm_80", "sm_90", copies=40) + fatbin("sm_120")
    Venv(machine.working_gpu(RTX_5090)).torch(code=code)
    assert machine.doctor().problems == {TOO_NEW: "error"}


def test_a_gpu_between_the_targets_was_not_dropped(machine):
    Venv(machine.working_gpu()).torch(["sm_80", "sm_90", "sm_120"])
    report = machine.doctor("--gpu", "sm_100")
    assert report.problems == {TOO_NEW: "error"}
    assert report.finding(TOO_NEW)["message"].endswith("which this build leaves out")


def test_pascal_is_too_old(machine):
    venv = Venv(machine.working_gpu(GTX_1080_TI)).torch()
    report = machine.doctor()
    assert report.problems == {TOO_OLD: "error"}
    assert commands(report, TOO_OLD)[1] == f"{venv.pip} install torch==2.11.0 {INDEX}/cu126"
    assert "lock file" in report.fix(TOO_OLD)


def test_cudnn_dropped_a_gpu_that_pytorch_has_code_for(machine):
    Venv(machine.working_gpu(GTX_1080_TI)).torch(["sm_60", "sm_80"])
    report = machine.doctor()
    assert report.problems == {TOO_OLD: "warning"}
    assert report.finding(TOO_OLD)["message"].startswith("cuDNN 9.19.0.56 does not support")


def test_one_of_two_gpus_has_no_code(machine):
    Venv(machine.working_gpu(RTX_4090, GTX_1080_TI)).torch()
    assert machine.doctor().problems == {TOO_OLD: "warning"}


def test_an_extension_without_code_fails_only_its_own_uses(machine):
    venv = Venv(machine.working_gpu(RTX_5090)).torch()
    venv.extension("ops", imports=[TORCH_SYMBOL], fatbin=fatbin("sm_80", "sm_90"))
    report = machine.doctor()
    assert report.problems == {TOO_NEW: "warning"}
    assert "compute capability 12.0" in report.fix(TOO_NEW)


@pytest.mark.parametrize(
    ("version", "cuda", "gpu", "found"),
    [
        ("2.5.1+cu121", "12.1", RTX_5090, {TOO_NEW: "error"}),
        ("2.6.0+cu124", "12.4", RTX_5090, {TOO_NEW: "error"}),
        ("2.6.0.dev20241112+cu121", "12.1", RTX_5090, {TOO_NEW: "error"}),
        ("2.14.0+cu130", "13.0", GTX_1080_TI, {TOO_OLD: "error"}),
        ("2.99.0+cu130", "13.0", GTX_1080_TI, {TOO_OLD: "error"}),
        ("2.5.1+cu121", "12.1", GTX_1080_TI, {}),
        ("1.13.1+cu117", "11.7", RTX_4090, {}),
        ("2.99.0+cu130", "13.0", RTX_5090, {}),
    ],
)
def test_a_published_build_without_its_binaries(machine, version, cuda, gpu, found):
    Venv(machine.working_gpu(gpu)).bare_torch(version, cuda)
    assert machine.doctor().problems == found


def test_targets_that_are_not_known_are_not_passed(machine):
    Venv(machine.working_gpu()).bare_torch("2.99.0+cu130", "13.0")
    assert {TOO_NEW, TOO_OLD} <= set(machine.doctor().skipped)


@pytest.mark.parametrize(
    ("visible", "order", "problems"),
    [
        ("0", "PCI_BUS_ID", {}),
        ("1", "PCI_BUS_ID", {TOO_OLD: "error"}),
        ("1,0", "PCI_BUS_ID", {TOO_OLD: "warning"}),
        ("0", "FASTEST_FIRST", {TOO_OLD: "warning"}),
    ],
)
def test_a_gpu_that_is_known_to_be_hidden_needs_no_code(machine, visible, order, problems):
    Venv(machine.working_gpu(H100, GTX_1080_TI)).torch()
    machine.env |= {"CUDA_VISIBLE_DEVICES": visible, "CUDA_DEVICE_ORDER": order}
    assert machine.doctor().problems == problems


def test_a_bare_fatbin_is_judged_like_a_program(machine):
    machine.working_gpu(H100).write("/opt/k.fatbin", fatbin("sm_80"))
    assert machine.doctor("/opt/k.fatbin").problems == {NO_CODE: "error"}
