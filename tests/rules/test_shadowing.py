import pytest

from support.advice import paste
from support.binaries import library
from support.machine import HOME
from support.python import Site, Venv, commands, consequences, remarks, unpack_cudnn

SHADOWS = "system-library-shadows-wheel"
OLDER = "cudnn-older-than-build"


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu()).torch()


def test_a_system_cudnn_that_is_only_in_the_cache_is_harmless(machine, venv):
    machine.ldconfig(unpack_cudnn(machine, "/opt/cudnn/lib", "9.14.0"))
    report = machine.doctor()
    assert remarks(report) == []
    listed = [(each["version"], each["used_by"]) for each in report.components("cudnn")]
    assert listed == [("9.19.0.56", ["torch"]), ("9.14.0", [])]


def test_an_older_cudnn_on_the_path(machine, venv):
    machine.env["LD_LIBRARY_PATH"] = unpack_cudnn(machine, "/opt/cudnn/lib", "9.14.0")
    machine.write(f"{HOME}/.bashrc", "\nexport LD_LIBRARY_PATH=/opt/cudnn/lib\n")
    report = machine.doctor()
    assert report.problems == {SHADOWS: "error"}
    finding = report.finding(SHADOWS)
    assert finding["message"] == "PyTorch will load cuDNN 9.14, but was built for 9.19"
    assert finding["evidence"][:3] == [
        "libcudnn.so.9 opens libcudnn_graph.so.9",
        "  loads   /opt/cudnn/lib/libcudnn_graph.so.9  9.14.0  (LD_LIBRARY_PATH, entry 1)",
        f"  hides   {venv.site}/nvidia/cudnn/lib/libcudnn_graph.so.9  9.19.0.56",
    ]
    assert ".bashrc, line 2" in report.fix(SHADOWS)
    assert commands(report, SHADOWS)[-1] == "unset LD_LIBRARY_PATH"
    assert consequences(report, SHADOWS) == [OLDER]
    assert report.components("cudnn")[0]["version"] == "9.14.0"


@pytest.mark.parametrize(("version", "found"), [("9.19.0", {}), ("9.21.0", {SHADOWS: "warning"})])
def test_a_cudnn_that_is_not_older(machine, venv, version, found):
    machine.env["LD_LIBRARY_PATH"] = unpack_cudnn(machine, "/opt/cudnn/lib", version)
    assert machine.doctor().problems == found


def test_a_preloaded_cudnn(machine, venv):
    machine.env["LD_PRELOAD"] = unpack_cudnn(machine, "/opt/cudnn", "9.14.0") + "/libcudnn.so.9"
    report = machine.doctor()
    assert report.problems == {SHADOWS: "error"}
    assert "unset LD_PRELOAD" in commands(report, SHADOWS)


def test_the_wheel_of_another_environment_is_foreign(machine, venv):
    other = "/home/ada/old/lib/python3.12/site-packages"
    Site(machine, other).cudnn_wheel("9.1.0.70")
    machine.env["LD_LIBRARY_PATH"] = f"{other}/nvidia/cudnn/lib"
    assert machine.doctor().problems == {SHADOWS: "error"}


def test_a_foreign_part_that_wants_other_symbols_does_not_blame_the_wheel(machine, venv):
    core = "libcudnn_graph.so.9"
    machine.shared_library(
        "/opt/cudnn", "libcudnn_ops.so.9", "9.14.0", imports=[("gone", core, core)]
    )
    venv.write(f"nvidia/cudnn/lib/{core}", library(core, versions={core: ["other"]}))
    machine.env["LD_LIBRARY_PATH"] = "/opt/cudnn"
    assert machine.doctor().problems == {SHADOWS: "error"}


@pytest.mark.parametrize(
    ("version", "found"), [("12.8.4.1", {}), (None, {}), ("12.4.5.8", {SHADOWS: "error"})]
)
def test_the_toolkits_cublaslt_beside_the_wheels_cublas(machine, venv, version, found):
    root = "/usr/local/cuda-12.8"
    machine.write(f"{root}/version.json", '{"cuda": {"version": "12.8.1"}}')
    machine.shared_library(f"{root}/lib64", "libcudart.so.12", "12.8.90")
    machine.shared_library(f"{root}/lib64", "libcublasLt.so.12", version, exports=["other"])
    machine.env["LD_LIBRARY_PATH"] = f"{root}/lib64"
    assert machine.doctor("--only", SHADOWS).problems == found


def test_an_old_nvjitlink_on_the_path(machine, venv):
    soname = "libnvJitLink.so.12"
    machine.shared_library("/opt/lib", soname, "12.1.105", versions={soname: ["old"]})
    machine.folder("/opt/other")
    machine.env["LD_LIBRARY_PATH"] = "/opt/other:/opt/lib"
    report = machine.doctor()
    assert report.problems == {SHADOWS: "error"}
    assert "__nvJitLinkAddData_12_8" in report.evidence(SHADOWS)
    assert commands(report, SHADOWS) == ["export LD_LIBRARY_PATH=/opt/other"]


def test_the_rpath_keeps_a_system_nccl_out(machine, venv):
    machine.shared_library("/opt/nccl", "libnccl.so.2", "2.18.1")
    machine.env["LD_LIBRARY_PATH"] = "/opt/nccl"
    assert remarks(machine.doctor()) == []


def test_shadowing_in_a_tree_without_pytorchs_own_libraries(machine):
    venv = Venv(machine.working_gpu())
    venv.bare_torch("2.11.0+cu130", "13.0")
    venv.install("nvidia-cudnn-cu13", "9.19.0.56", record=False)
    for name in ("libcudnn.so.9", "libcudnn_graph.so.9"):
        venv.write(f"nvidia/cudnn/lib/{name}", library(name))
        machine.shared_library("/opt/cudnn/lib", name, "9.14.0")
    assert remarks(machine.doctor()) == []
    machine.env["LD_LIBRARY_PATH"] = "/opt/cudnn/lib"
    assert machine.doctor().problems == {SHADOWS: "error"}


def test_a_cudnn_wheel_that_another_package_held_back(machine, venv):
    venv.cudnn_wheel("9.1.0.70")
    venv.install("paddlepaddle-gpu", "3.0.0", requires=["nvidia-cudnn-cu12==9.1.0.70"])
    report = machine.doctor()
    assert report.problems == {OLDER: "error"}
    assert report.finding(OLDER)["message"] == "PyTorch will load cuDNN 9.1, but was built for 9.19"
    assert "paddlepaddle-gpu requires nvidia-cudnn-cu12==9.1.0.70" in report.evidence(OLDER)
    assert commands(report, OLDER) == [f"{venv.pip} install nvidia-cudnn-cu12==9.19.0.56"]


def test_a_newer_cudnn_wheel_works(machine, venv):
    venv.cudnn_wheel("9.21.0.82")
    assert machine.doctor().problems == {}


@pytest.mark.parametrize(("version", "found"), [("8.5.0.96", {OLDER: "error"}), ("8.6.0.163", {})])
def test_jax_from_its_metadata_alone(machine, version, found):
    venv = Venv(machine.working_gpu())
    venv.install("jaxlib", "0.4.13+cuda11.cudnn86", record=False)
    venv.install("nvidia-cudnn-cu11", version, record=False)
    assert machine.doctor().problems == found


def test_the_fix_removes_every_entry_that_would_supply_the_library(machine):
    Venv(machine.working_gpu()).torch()
    unpack_cudnn(machine, "/opt/cudnn-9.14", "9.14.0")
    unpack_cudnn(machine, "/opt/cudnn-9.1", "9.1.0")
    machine.link("/opt/cudnn", "cudnn-9.14")
    machine.folder("/opt/mine")
    machine.env["LD_LIBRARY_PATH"] = "/opt/cudnn:/opt/mine:/opt/cudnn-9.14:/opt/cudnn-9.1"
    paste(machine, machine.doctor().finding(SHADOWS))
    assert machine.env["LD_LIBRARY_PATH"] == "/opt/mine"
    assert machine.doctor().problems == {}
