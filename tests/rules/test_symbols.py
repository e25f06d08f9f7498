import pytest

from support.binaries import library, program
from support.machine import LIB, Machine
from support.python import TAG, TORCH_SYMBOL, Conda, Venv, commands, remarks

ABI = "torch-extension-abi-mismatch"
GLIBC = "glibc-too-old-for-wheel"
CXX = "conda-libstdcxx-too-old"
OTHER_ABI = (
    "_ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
)


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu()).torch()


def test_an_extension_for_the_other_string_abi(machine, venv):
    module = f"flash_attn_2_cuda.{TAG}.so"
    files = {module: library(needs=["libc10.so"], imports=[TORCH_SYMBOL, "PyModule_Create2"])}
    venv.install("flash-attn", "2.8.0.post2", files, ["torch"])
    assert remarks(machine.doctor()) == []
    venv.write(module, library(needs=["libc10.so"], imports=[OTHER_ABI]))
    report = machine.doctor()
    assert report.problems == {ABI: "error"}
    assert f"{module} needs {OTHER_ABI}" in report.evidence(ABI)
    assert commands(report, ABI) == [
        f"{venv.pip} install --force-reinstall --no-deps --no-cache-dir --no-build-isolation "
        "--no-binary flash-attn flash-attn==2.8.0.post2"
    ]


def test_an_extension_that_pins_another_pytorch_is_replaced_not_rebuilt(machine, venv):
    venv.extension("xformers", "0.0.29", ["torch==2.6.0"], imports=[OTHER_ABI])
    report = machine.doctor()
    assert report.problems == {ABI: "error"}
    assert "xformers requires torch==2.6.0" in report.evidence(ABI)
    assert commands(report, ABI) == [f"{venv.pip} install xformers torch==2.11.0"]


@pytest.mark.parametrize("layout", ["loose", "no record", "editable", "egg"])
def test_an_extension_that_no_record_lists(machine, venv, layout):
    broken = library(imports=[OTHER_ABI])
    if layout == "loose":
        venv.write(f"ops.{TAG}.so", broken)
    elif layout == "no record":
        venv.install("ops", "1.0", {f"ops/_C.{TAG}.so": broken}, record=False)
    elif layout == "editable":
        machine.write(f"/src/ops/_C.{TAG}.so", broken)
        venv.install("ops", "1.0", {"__editable__.ops-1.0.pth": "/src\n"})
    else:
        egg = "ops-1.0-py3.12-linux-x86_64.egg"
        venv.write(f"{egg}/ops/_C.{TAG}.so", broken)
        venv.write(f"{egg}/EGG-INFO/PKG-INFO", "Name: ops\nVersion: 1.0\n")
        venv.write("easy-install.pth", f"./{egg}\n")
    assert machine.doctor().problems == {ABI: "error"}


def test_builds_that_would_not_be_loaded_are_left_alone(machine, venv):
    broken, sound = library(imports=[OTHER_ABI]), library(imports=[TORCH_SYMBOL])
    builds = {"dgl/libadapter_pytorch_2.1.0.so": broken, "dgl/libadapter_pytorch_2.11.0.so": sound}
    venv.install("dgl", "2.4.0", builds, ["torch"])
    venv.write("ops.cpython-39-x86_64-linux-gnu.so", broken)
    venv.write(f"ops.{TAG}.so", sound)
    assert remarks(machine.doctor()) == []


def test_a_module_that_the_user_names(machine, venv):
    module = machine.write(f"/src/ops.{TAG}.so", library(imports=[OTHER_ABI]))
    assert remarks(machine.doctor()) == []
    assert machine.doctor(module).problems == {ABI: "error"}


def test_a_cuda_extension_beside_cpu_pytorch_is_no_abi_fault(machine):
    venv = Venv(machine)
    venv.cpu_torch()
    venv.extension("ops", needs=["libc10_cuda.so"], imports=["_ZN3c104cuda12device_countEv"])
    report = machine.doctor()
    assert report.problems == {"library-missing": "warning"}
    assert "install a CUDA build of PyTorch" in report.fix("library-missing")


@pytest.mark.parametrize(("glibc", "found"), [("2.28", {GLIBC: "error"}), ("2.32", {})])
def test_a_wheel_for_a_newer_glibc(tmp_path, glibc, found):
    machine = Machine(tmp_path, glibc=glibc)
    venv = Venv(machine)
    module = venv.extension("ops", requires=(), imports=[("since_2_32", "GLIBC_2.32", "libc.so.6")])
    report = machine.doctor()
    assert report.problems == found
    if found:
        assert report.evidence(GLIBC) == f"{module} needs GLIBC_2.32"
        assert commands(report, GLIBC)[0].endswith("--no-binary ops ops==1.0")


@pytest.mark.parametrize("interpreter", [None, "#!/bin/sh\n"])
def test_condas_cxx_library_hides_the_systems_newer_one(machine, interpreter):
    conda = Conda(machine)
    if interpreter:
        machine.write(f"{conda.prefix}/bin/python3.12", interpreter)
    new = {"GLIBCXX_3.4.29": ["old"], "GLIBCXX_3.4.32": ["new"]}
    machine.shared_library(LIB, "libstdc++.so.6", versions=new)
    machine.shared_library(f"{conda.prefix}/lib", "libstdc++.so.6", versions=new)
    conda.extension("ops", requires=(), imports=[("new", "GLIBCXX_3.4.32", "libstdc++.so.6")])
    assert machine.doctor().problems == {}
    old = {"GLIBCXX_3.4.29": ["old"]}
    machine.shared_library(f"{conda.prefix}/lib", "libstdc++.so.6", versions=old)
    report = machine.doctor()
    assert report.problems == {CXX: "error"}
    assert f"GLIBCXX_3.4.32, which {conda.prefix}/lib/libstdc++.so.6 lacks" in report.evidence(CXX)
    assert commands(report, CXX)[0].startswith(f"conda install -p {conda.prefix} ")


def test_a_program_whose_library_lacks_a_symbol(machine):
    machine.write("/srv/app", program(needs=["libwork.so.1"], imports=["work_faster"]))
    machine.shared_library(LIB, "libwork.so.1", exports=["work_faster"])
    assert machine.doctor("/srv/app").problems == {}
    machine.shared_library(LIB, "libwork.so.1", exports=["work"])
    report = machine.doctor("/srv/app")
    assert report.problems == {"symbol-missing": "error"}
    assert "/srv/app needs work_faster" in report.evidence("symbol-missing")


def test_an_extension_follows_a_pytorch_that_needs_a_newer_glibc(machine):
    venv = Venv(machine)
    newer = [("since_2_28", "GLIBC_2.28", "libc.so.6")]
    core = library("libc10.so", exports=[TORCH_SYMBOL], imports=newer)
    venv.bare_torch("2.11.0+cpu", files={"torch/lib/libc10.so": core}, record=True)
    venv.extension("torchvision", imports=[TORCH_SYMBOL, *newer])
    report = machine.doctor("--glibc", "2.17")
    assert report.finding(GLIBC)["subjects"] == ["torch", "torchvision"]
    assert commands(report, GLIBC) == []
