"""`--source pypi` and Python packages, through the real pip and a folder of small wheels."""

import itertools
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from support.binaries import library
from support.home import CUDA_13, Home, tree_of
from support.mirror import nvcc_script
from support.wheels import wheel


@pytest.fixture
def index(home, tmp_path):
    folder = tmp_path / "index"
    folder.mkdir()
    (home.bin / "python3").symlink_to(sys.executable)
    home.env |= {"PIP_FIND_LINKS": str(folder)}
    return folder


def publish_toolkit(index, label, wheels):
    for name, (version, files) in wheels.items():
        wheel(index, name, version, files)
    forms = itertools.cycle(["{}=={}.*; extra == 'all'", "{}<99,>={}; extra == 'all'", "{} (=={})"])
    pins = [next(forms).format(name, version) for name, (version, _) in wheels.items()]
    wheel(index, "cuda-toolkit", label, requires=pins)


def publish_cudnn(index, version, cuda):
    files = {"nvidia/cudnn/lib/libcudnn.so.9": library("libcudnn.so.9", text=[version])}
    wheel(index, f"nvidia-cudnn-cu{cuda}", version, files)


def publish_torch(index, version):
    publish_cudnn(index, "9.1.0.70", 12)
    files = {"torch/__init__.py": f"__version__ = '{version}'\n"}
    wheel(index, "torch", version, files, ["nvidia-cudnn-cu12"])


def test_nvidias_wheels_become_a_toolkit(home, index):
    wheels = {
        "nvidia-cuda-nvcc": ("13.0.88", {"nvidia/cu13/bin/nvcc": nvcc_script("13.0.88")}),
        "nvidia-cuda-runtime": ("13.0.96", {"nvidia/cu13/lib/libcudart.so.13": "runtime"}),
        "nvidia-cuda-cccl": ("13.0.85", {"nvidia/cu13/include/cccl/cub.cuh": ""}),
        "nvidia-cuda-crt": ("13.0.88", {"nvidia/cu13/include/crt/host_config.h": ""}),
        "nvidia-nvvm": ("13.0.88", {"nvidia/cu13/nvvm/bin/cicc": "front end"}),
    }
    publish_toolkit(index, "13.0.2", wheels)
    publish_cudnn(index, "9.19.0.56", 13)
    wanted = ("cuda@13.0.2", "cudnn", "--source", "pypi")
    done = home.install(*wanted, machine=CUDA_13)
    assert home.packages() == {"cuda": "13.0.2", "cudnn": "9.19.0.56"}
    assert all(archive["sha256"] and archive["file"] for archive in done["archives"])
    assert "V13.0.88" in home.ok("run", "nvcc").out
    assert (home.root() / "lib64/libcudart.so").read_text() == "runtime"
    assert (home.root() / "nvvm/bin/cicc").read_text() == "front end"
    assert not list(home.folder.rglob("*.whl"))

    # Another request for some of the same wheels finds them in the store.
    part = ("cuda@13.0.2", "--components", "cudart", "--source", "pypi", "--name", "part")
    assert home.install(*part, machine=CUDA_13)["download_bytes"] == 0

    (home.bin / "python3").unlink()
    home.install(*wanted, "--name", "without-pip", machine=CUDA_13)


def test_the_release_whose_wheels_cannot_compile_is_passed_over(home, index, tmp_path):
    for label, version in (("13.0.0", "13.0.48"), ("13.0.2", "13.0.88")):
        parts = ("cuda-nvcc", "cuda-runtime", "cuda-cccl", "cuda-crt", "nvvm")
        files = {"nvidia/cu13/bin/nvcc": nvcc_script(version)}
        publish_toolkit(index, label, {f"nvidia-{part}": (version, files) for part in parts})
    machine = ("--gpu", "sm_89", "--driver", "580.65.06")
    # An empty mirror, since the nvcc of CUDA 12 would be sought at NVIDIA.
    (tmp_path / "empty").mkdir()
    wanted = ("--components", "nvcc", "--source", "pypi", "--mirror", tmp_path / "empty")
    assert "lacks files" in home("install", "cuda@13.0.0", "--yes", *wanted, *machine).err
    home.install("cuda", *wanted, machine=machine)
    assert home.packages() == {"cuda": "13.0.2"}


def test_each_part_comes_from_a_source_that_has_it(home, index, mirror):
    mirror.cuda("12.4.1")
    cublas = {"nvidia/cublas/lib/libcublas.so.12": "from the wheel"}
    publish_toolkit(index, "12.4.1", {"nvidia-cublas-cu12": ("12.4.5.8", cublas)})
    wheel(index, "nvidia-nccl-cu12", "2.21.5", {"nvidia/nccl/lib/libnccl.so.2": ""})
    mirror.cudnn()
    sources = ("--source", "pypi", "--source", "cudnn=nvidia", "--mirror", mirror.folder)
    done = home.install("cuda", "cudnn", "nccl", *sources)
    assert {archive["name"]: archive["source"] for archive in done["archives"]} == {
        "cuda_nvcc": "nvidia",
        "cuda_cudart": "nvidia",
        "cuda_cccl": "nvidia",
        "nvidia-cublas-cu12": "pypi",
        "cudnn": "nvidia",
        "nvidia-nccl-cu12": "pypi",
    }
    assert any("cuda_nvcc" in note for note in done["notes"])


def test_a_missing_conda_is_named(home):
    assert "micromamba" in home.refused_install("cudnn", "--source", "conda")
    assert "micromamba" in home.refused_install("gcc@12")


def torch_version(home, *arguments):
    script = "import torch; print(torch.__version__)"
    return home.ok("run", *arguments, "--", "python", "-c", script).out.strip()


def test_python_packages_get_a_virtual_environment_that_undo_restores(home, index):
    for version in ("2.6.0", "2.7.1"):
        publish_torch(index, version)
    wheel(index, "mine", "1.0", {"mine.py": ""})
    home.install("torch@2.6.0")
    home.ok("run", "pip", "install", "mine")
    assert "torch==2.4.1" in home.refused_install("torch@2.4.1+cu121")
    assert torch_version(home) == "2.6.0"

    home.install("torch@2.7.1", machine=("--gpu", "sm_89", "--driver", "560.35.05"))
    assert torch_version(home) == "2.7.1"
    home.ok("run", "python", "-c", "import mine")
    home.ok("gc")
    home.ok("undo", "--yes")
    assert torch_version(home) == "2.6.0"


def test_a_named_python_gets_the_packages_and_its_wheels_go_first(home, index, mirror, tmp_path):
    publish_torch(index, "2.6.0")
    wheel(index, "torch", "2.6.0+cpu", {"torch/__init__.py": "__version__ = 'cpu'"})
    venv = tmp_path / "my venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin/python", "-m", "pip", "install", "-q", "torch==2.6.0+cpu"]
    subprocess.run(pip, env=home.env, check=True)
    mirror.cudnn()
    home.install("torch@2.6.0", "cudnn", "--python", venv, "--mirror", mirror.folder)
    assert torch_version(home) == "2.6.0"
    wheels = next(venv.glob("lib/*/site-packages/nvidia/cudnn/lib"))
    assert home.shell("echo $LD_LIBRARY_PATH") == f"{wheels}:{home.root()}/lib"


LOADS = "import ctypes; ctypes.CDLL('libcudnn.so.9'); print(open('/proc/self/maps').read())"


def test_python_loads_its_wheels_copy_and_a_program_the_environments(home, mirror, tmp_path):
    mirror.cudnn()
    home.install("cudnn", "--mirror", mirror.folder)
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    wheels = next(venv.glob("lib/*/site-packages")) / "nvidia/cudnn/lib"
    wheels.mkdir(parents=True)
    (wheels / "libcudnn.so.9").write_bytes(library("libcudnn.so.9"))
    script = tmp_path / "train"
    script.write_text(f"#!{venv}/bin/python\n{LOADS}")
    native = tmp_path / "native"

    script.chmod(0o755)

    assert str(wheels) in home.ok("run", "--", venv / "bin/python", "-c", LOADS).out
    assert str(wheels) in home.ok("run", "--", script).out
    assert str(home.root()) in home.ok("run", "--", sys.executable, "-c", LOADS).out
    active = {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{home.bin}"}
    assert str(wheels) in home.shell(f'python -c "{LOADS}"', env=active)

    source = '#include <dlfcn.h>\n#include <stdlib.h>\nint main() { dlopen("libcudnn.so.9", 2); '
    source += 'return system("cat /proc/$PPID/maps"); }'
    subprocess.run(["gcc", "-xc", "-", "-o", native, "-ldl"], input=source.encode(), check=True)
    assert str(home.root()) in home.ok("run", "--", native, env=active).out
    assert str(wheels) in home.ok("run", "--python", venv, "--", native).out


def test_a_projects_python_packages_are_pinned_and_bundled(home, index, tmp_path):
    publish_torch(index, "2.6.0")
    project = 'packages = ["torch@2.6.0"]\ngpu = "sm_89"\ndriver = "550.54.15"\n'
    (tmp_path / "accelup.toml").write_text(project)
    home.ok("sync")
    (target,) = tomllib.loads((tmp_path / "accelup.lock").read_text())["target"]
    assert target["pip_pins"] == ["nvidia-cudnn-cu12==9.1.0.70", "torch==2.6.0"]
    publish_cudnn(index, "9.10.2.21", 12)
    bundle = home.ok("bundle", "--json").json["path"]

    other = Home(tmp_path / "offline")
    (other.bin / "python3").symlink_to(sys.executable)
    python = Path(other.ok("sync", "--bundle", bundle, "--json").json["python"])
    assert torch_version(other) == "2.6.0"
    assert list(python.parents[1].glob("lib/*/site-packages/nvidia_cudnn_cu12-9.1.0.70.dist-info"))


def test_a_failed_download_leaves_a_named_python_as_it_was(home, index, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    with zipfile.ZipFile(wheel(tmp_path, "torch", "2.6.0+cpu", {"torch/__init__.py": ""})) as cpu:
        cpu.extractall(next(venv.glob("lib/*/site-packages")))
    (home.bin / "pip3").symlink_to(shutil.which("pip3", path="/usr/bin"))
    before = tree_of(venv)
    assert "torch" in home.refused_install("torch@2.6.0", "--python", venv)
    assert tree_of(venv) == before


def test_a_prefix_changes_only_once_pip_has_succeeded(home, index, mirror, tmp_path):
    mirror.cudnn(extra={"python/bindings.whl": ""})
    prefix = tmp_path / "prefix"
    wanted = ("cudnn", "torch@2.6.0", "--prefix", prefix, "--mirror", mirror.folder)
    home.refused_install(*wanted)
    assert tree_of(prefix) == {}
    publish_torch(index, "2.6.0")
    home.install(*wanted)
    assert (prefix / "python/bindings.whl").exists()
    script = f". {prefix}/activate && echo $LD_LIBRARY_PATH"
    first, second = subprocess.check_output(["sh", "-c", script], env={}, text=True).split(":")
    assert (first.endswith("/nvidia/cudnn/lib"), second) == (True, f"{prefix}/lib\n")

    for folder in prefix.glob("accelup-python/lib/*/site-packages/torch*"):
        shutil.rmtree(folder)
    assert home.ok("sync", "--prefix", prefix, "--json").json["mended"] == ["python"]
    assert torch_version(home, "--prefix", prefix) == "2.6.0"


def test_a_wheel_given_by_hand_is_listed_replaced_and_removed(home, index, tmp_path):
    old, new = (wheel(tmp_path, "my-tool", version, {"mine.py": ""}) for version in ("1.0", "2.0"))
    planned = home.install(old, new, "--dry-run")["packages"]
    assert [(one["name"], one["version"]) for one in planned] == [("my-tool", "2.0")]
    home.install(new)
    home.ok("run", "python", "-c", "import mine")
    assert (
        home.ok("remove", "-n", "default", "my-tool", "--dry-run", "--json").json["packages"] == []
    )


def test_a_users_own_build_is_never_replaced_by_the_indexes_namesake(home, index, tmp_path):
    for version in ("2.6.0", "2.7.1"):
        publish_torch(index, version)
    for name in ("extra", "mine", "egg"):
        wheel(index, name, "1.0", {f"{name}.py": ""})
    wheel(tmp_path, "mine", "1.0", {"mine.py": ""})
    prefix = ("--prefix", tmp_path / "prefix")
    home.install("torch@2.6.0", *prefix, machine=CUDA_13)
    home.ok("run", *prefix, "--", "pip", "install", "extra", next(tmp_path.glob("mine-*.whl")))
    (next((tmp_path / "prefix").rglob("site-packages")) / "egg-1.0.egg-info").mkdir()
    home.install("torch@2.7.1", *prefix, machine=CUDA_13)
    assert [file.name for file in (tmp_path / "prefix").rglob("site-packages/[em]*.py")] == [
        "extra.py"
    ]
