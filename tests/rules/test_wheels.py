import pytest

from support.machine import GTX_1080_TI, HOME
from support.python import Conda, Site, Venv, commands, remarks

CPU = "cpu-only-wheel"
FOREIGN = "cuda-wheel-on-non-nvidia"
MISMATCH = "torch-torchvision-mismatch"
INDEX = "--index-url https://download.pytorch.org/whl"


@pytest.fixture
def venv(machine):
    return Venv(machine)


@pytest.mark.parametrize(
    ("gpus", "driver", "variant"),
    [
        ((), "580.65.06", "cu130"),
        ((), "570.124.06", "cu128"),
        ([GTX_1080_TI], "580.65.06", "cu126"),
    ],
)
def test_cpu_pytorch_is_replaced_by_a_build_that_fits(machine, venv, gpus, driver, variant):
    machine.working_gpu(*gpus, driver=driver)
    venv.cpu_torch()
    venv.companion("torchvision", "0.26.0+cpu", "2.11.0")
    report = machine.doctor()
    assert report.problems == {CPU: "warning"}
    assert "is 2.11.0+cpu, built for CPU" in report.evidence(CPU)
    assert commands(report, CPU) == [
        f"{venv.pip} uninstall -y torch torchvision",
        f"{venv.pip} install torch==2.11.0 torchvision {INDEX}/{variant}",
    ]


def test_cpu_pytorch_where_there_is_no_gpu(machine, venv):
    venv.cpu_torch()
    assert remarks(machine.doctor()) == ["no-accelerator"]


def test_the_fix_goes_through_the_tool_that_made_the_environment(machine):
    venv = Venv(machine.working_gpu(), config="uv = 0.9.0\n")
    venv.cpu_torch()
    assert commands(machine.doctor(), CPU)[0] == f"uv pip uninstall --python {venv.python} torch"
    del machine.env["VIRTUAL_ENV"]
    conda = Conda(machine)
    conda.cpu_torch("2.11.0", installer="conda")
    install = f"conda install -p {conda.prefix} -c conda-forge pytorch-gpu"
    assert commands(machine.doctor(), CPU) == [install]


def test_a_cpu_copy_in_the_user_site_hides_the_cuda_build(machine):
    Conda(machine.working_gpu()).torch()
    Site(machine, f"{HOME}/.local/lib/python3.12/site-packages").cpu_torch()
    report = machine.doctor()
    assert report.problems == {CPU: "warning"}
    [only] = commands(report, CPU)
    assert only.endswith("-m pip uninstall -y torch")
    machine.env["PYTHONNOUSERSITE"] = "1"
    assert remarks(machine.doctor()) == []


def test_jax_without_its_plugin(machine, venv):
    machine.working_gpu(driver="570.124.06")
    venv.install("jaxlib", "0.6.2", {"jaxlib/__init__.py": ""})
    report = machine.doctor()
    assert report.problems == {CPU: "warning"}
    assert "'jax[cuda12]==0.6.2'" in commands(report, CPU)[1]
    venv.install("jax-cuda12-plugin", "0.6.2")
    assert remarks(machine.doctor()) == []


def test_the_cpu_builds_of_onnxruntime_and_opencv_are_notes(machine, venv):
    machine.working_gpu()
    venv.onnxruntime("onnxruntime")
    venv.opencv()
    report = machine.doctor()
    assert (remarks(report), report.problems) == ([CPU, "opencv-built-without-cuda"], {})
    assert "-DWITH_CUDA=ON" in report.fix("opencv-built-without-cuda")


def test_cuda_pytorch_on_an_amd_gpu(machine, venv):
    machine.pci_device("1002", "744c", driver="amdgpu")
    venv.torch().companion("torchvision", "0.26.0+cu128", "2.11.0")
    report = machine.doctor()
    assert report.problems == {FOREIGN: "warning"}
    remove, install = commands(report, FOREIGN)
    assert remove == f"{venv.pip} uninstall -y torch torchvision"
    assert install.startswith(f"{venv.pip} install torch torchvision {INDEX}/rocm")


def test_rocm_pytorch_on_an_amd_gpu(machine, venv):
    machine.pci_device("1002", "744c", driver="amdgpu")
    venv.bare_torch("2.9.1+rocm6.4", hip="6.4.43484")
    assert machine.doctor().problems == {}


def test_cuda_pytorch_on_a_login_node(machine, venv):
    venv.torch()
    assert remarks(machine.doctor()) == ["no-accelerator"]


@pytest.mark.parametrize(
    ("name", "version", "requires", "severity"),
    [
        ("torchvision", "0.19.1+cu121", "2.4.1", None),
        ("torchvision", "0.19.1+cu124", "2.4.1", None),
        ("torchvision", "0.19.1", None, None),
        ("torchvision", "0.20.0a0", None, None),
        ("torchvision", "0.20.1+cu121", "2.5.1", "error"),
        ("torchvision", "0.20.1", None, "error"),
        ("torchvision", "0.19.1+cu118", "2.4.1", "error"),
        ("torchvision", "0.19.1+cpu", "2.4.1", "warning"),
        ("torchaudio", "2.4.1+cu121", "2.4.1", None),
        ("torchaudio", "2.4.1+cu124", "2.4.1", "error"),
        ("torchaudio", "2.5.1", None, "error"),
    ],
)
def test_companions(machine, venv, name, version, requires, severity):
    machine.working_gpu()
    venv.bare_torch("2.4.1+cu121", "12.1")
    venv.companion(name, version, requires)
    assert machine.doctor().problems == ({MISMATCH: severity} if severity else {})


def test_both_companions_and_their_symbols_make_one_finding(machine, venv):
    machine.working_gpu()
    venv.torch().companion("torchaudio", "2.9.1+cu128", "2.9.1")
    venv.extension("torchvision", "0.24.1", ["torch==2.9.1"], imports=["_ZN3c104goneEv"])
    report = machine.doctor()
    assert report.problems == {MISMATCH: "error"}
    assert "torchvision requires torch==2.9.1" in report.evidence(MISMATCH)
    assert commands(report, MISMATCH) == [
        f"{venv.pip} uninstall -y torchvision torchaudio",
        f"{venv.pip} install torchvision torchaudio torch==2.11.0 {INDEX}/cu128",
    ]


@pytest.mark.parametrize(
    ("device", "variant"),
    [
        (("8086", "0412", "030000", "i915"), "cpu"),
        (("8086", "56a0", "030000", "i915"), "xpu"),
        (("1002", "68f9", "030000", "radeon"), "cpu"),
    ],
)
def test_another_vendors_build_is_advised_only_where_it_runs(machine, device, variant):
    machine.pci_device(*device)
    Venv(machine).bare_torch("2.11.0+cu128", "12.8")
    assert commands(machine.doctor(), FOREIGN)[-1].endswith(f"{INDEX}/{variant}")


@pytest.mark.parametrize("device", [("8086", "37c8", "0b4000"), ("1002", "515e", "030000")])
def test_a_servers_other_chips_are_no_accelerators(machine, device):
    machine.pci_device(*device)
    Venv(machine).bare_torch("2.11.0+cu128", "12.8")
    assert remarks(machine.doctor()) == ["no-accelerator"]


def test_pip_is_let_into_a_python_that_the_distribution_manages(machine):
    machine.working_gpu().write("/usr/bin/python3.12", "")
    machine.link("/usr/bin/python3", "python3.12")
    machine.write("/usr/lib/python3.12/EXTERNALLY-MANAGED", "")
    Site(machine, f"{HOME}/.local/lib/python3.12/site-packages").cpu_torch()
    steps = commands(machine.doctor(), CPU)
    assert len(steps) == 2 and all("--break-system-packages" in step for step in steps)
    Venv(machine).cpu_torch()
    assert "--break-system-packages" not in machine.doctor().fix(CPU)


def test_the_pin_of_the_runtime_names_the_cuda_of_a_bare_record(machine):
    pin = "nvidia-cuda-runtime-cu12==12.4.127"
    Venv(machine.working_gpu(driver="470.256.02")).install("torch", "2.6.0", requires=[pin])
    assert machine.doctor().problems == {"driver-too-old": "error"}
