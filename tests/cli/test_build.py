"""Whole builds with the real CMake, Ninja, git and pip, of sources that compile in a second."""

import fcntl
import os
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

from support.binaries import library
from support.building import (
    H100,
    definitions,
    equip,
    numpy_wheel,
    python_with,
    source_files,
    source_package,
    write_tree,
)
from support.mirror import write_archive
from support.wheels import wheel

BUILD = ("build", "opencv", "--yes", "--json", "--no-python")


@pytest.fixture
def shop(home, mirror):
    return equip(home, mirror)


@pytest.fixture
def source(tmp_path):
    return ("--source-dir", write_tree(tmp_path / "源码 a", source_files()))


def prints(python, code):
    return subprocess.check_output([python, "-c", code], text=True).strip()


def test_it_goes_into_the_environment_and_python_as_one_step(shop, source, tmp_path):
    old = wheel(tmp_path, "opencv-python", "4.9", {"cv2/__init__.py": "__version__ = 'old'"})
    python = python_with(tmp_path / "venv", numpy_wheel(tmp_path), old)
    done = shop.ok("build", "opencv", "--yes", "--json", *source, "--python", python).json
    assert (done["installed"], done["replaces"], done["architectures"]) == (
        True,
        ["opencv-python"],
        ["9.0"],
    )
    assert (shop.root() / "lib/libopencv_core.so.413").exists()
    assert prints(python, "import cv2; print(cv2.__version__)") == "4.13.0"
    with zipfile.ZipFile(done["wheel"]) as packed:
        assert "cv2/lib/libopencv_core.so.413" in packed.namelist()
        assert done["folder"] not in packed.read("cv2/config.py").decode()
    # The link in its search path outlives the generation that it was built with.
    shop.ok("gc", "--yes")
    assert (shop.folder / "envs/default/current").resolve() == shop.root().resolve()

    assert shop.ok("undo", "--yes", "--json").json["action"] == "build"
    assert prints(python, "import cv2; print(cv2.__version__)") == "old"
    assert not (shop.root() / "lib/libopencv_core.so.413").exists()
    assert (shop.folder / "envs/default/current").resolve() == shop.root().resolve()
    # A build that is running holds this lock, however long its log has been silent.
    os.utime(Path(done["folder"], "build.log"), (0, 0))
    with Path(done["folder"] + ".lck").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shop.ok("gc", "--all", "--yes")
        assert Path(done["folder"]).exists()
    shop.ok("gc", "--all", "--yes")
    assert not Path(done["folder"]).exists()


def test_a_prefix_may_hold_other_things(shop, source, tmp_path):
    prefix = write_tree(tmp_path / "my prefix", {"lib/mine": "kept"})
    shop.ok(*BUILD, *source, "--prefix", prefix)
    assert {"mine", "libopencv_core.so"} <= {file.name for file in (prefix / "lib").iterdir()}
    assert "opencv" not in shop.packages()


def test_a_killed_build_compiles_no_finished_file_again(shop, source, tmp_path):
    compiled, gate = tmp_path / "compiled", tmp_path / "gate"
    launcher = tmp_path / "launcher"
    launcher.write_text(
        f'#!/bin/sh\ncase "$*" in *part3*) [ -e {gate} ] || {{ : > {gate}; sleep 60; }} ;; esac\n'
        f'"$@" && for last; do :; done && echo "${{last##*/}}" >> {compiled}\n'
    )
    launcher.chmod(0o755)
    arguments = (*BUILD, *source, "-j1", f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}")
    first = shop.start(*arguments, start_new_session=True)
    while not gate.exists():
        assert first.poll() is None, first.communicate()
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    assert compiled.read_text().split() == ["part1.c", "part2.c"]
    assert "Going on with the build" in shop.ok(*arguments).err
    # Nor after its own install has made a new generation of the environment.
    shop.ok(*arguments)
    assert compiled.read_text().split() == ["part1.c", "part2.c", "part3.c", "part4.c"]
    shop.ok(*arguments, "--clean")
    assert len(compiled.read_text().split()) == 8


@pytest.mark.parametrize(
    ("dropped", "said"), [("WITH_CUDA", "CUDA"), ("WITH_CUDNN", "cuDNN"), ("dnn", "dnn")]
)
def test_it_stops_where_cmake_drops_what_matters(shop, source, dropped, said):
    outcome = shop(*BUILD, *source, "--modules", "dnn", f"-DDOUBLE_DROPS={dropped}")
    assert outcome.status == 2
    assert f"left {said} out" in outcome.json["error"]["message"]
    assert not list(Path(outcome.json["folder"]).rglob("part1.c.o"))
    # A flag that is no longer given is forgotten.
    shop.ok(*BUILD, *source, "--modules", "dnn")


def test_a_dropped_feature_stops_it_only_if_required(shop, source):
    flags = ("-DWITH_V4L=ON", "-DDOUBLE_DROPS=WITH_V4L")
    assert "left v4l out" in shop.refusal(*BUILD, *source, *flags, "--with", "v4l")
    assert "left v4l out" in shop.ok(*BUILD, *source, *flags).err


def test_a_failure_is_explained(shop, source):
    outcome = shop(*BUILD, *source, "-DCMAKE_C_FLAGS=-DBROKEN")
    error = outcome.json["error"]
    assert (outcome.status, error["causes"][0]["id"]) == (2, "gcc-unsupported-by-nvcc")
    assert "unsupported GNU version" in error["lines"][0]
    assert "FAILED" in Path(error["log"]).read_text()
    assert "opencv" not in shop.packages()


def test_nothing_starts_while_something_is_missing(shop, source):
    (shop.bin / "ninja").unlink()
    assert "pip install ninja" in shop.refusal("build", "opencv", "--yes", *source)
    assert not (shop.folder / "builds").exists()


def test_it_asks_first(shop, source):
    assert "--yes" in shop.refusal("build", "opencv", *source)
    assert not (shop.folder / "builds").exists()


def split_by_repository(files):
    for repository in ("opencv", "opencv_contrib"):
        inside = {
            name.split("/", 1)[1]: text
            for name, text in files.items()
            if name.split("/")[0] == repository
        }
        yield repository, inside


def test_the_source_from_release_archives(shop, tmp_path):
    for repository, files in split_by_repository(source_files()):
        archive = tmp_path / f"hub/opencv/{repository}/archive/refs/tags/4.13.0.tar.gz"
        write_archive(archive, files, f"{repository}-4.13.0")
    hub = ("--source", "github", "--mirror", tmp_path / "hub")
    assert shop.ok("build", "opencv@4.13", *BUILD[2:], *hub).json["installed"]
    assert "--source pypi" in shop.refusal("build", "opencv@4.14", *BUILD[2:], *hub)


@pytest.mark.parametrize(("version", "status"), [("4.13.0", 0), ("4.6.0", 1)])
def test_the_source_from_a_branch(shop, tmp_path, version, status):
    for repository, files in split_by_repository(source_files(version)):
        folder = write_tree(tmp_path / f"hub/opencv/{repository}.git", files)
        git = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for words in ("init -q -b 4.x", "add .", "commit -qm all"):
            subprocess.run([*git, *words.split()], check=True)
    outcome = shop(*BUILD, "--ref", "4.x", "--mirror", tmp_path / "hub")
    assert (outcome.status, outcome.json["version"]) == (status, version)


def test_the_source_through_pip(shop, tmp_path):
    files = source_files() | {"setup.py": "import skbuild_which_is_absent\n"}
    source_package(tmp_path / "index", "opencv-contrib-python", "4.13.0.92", files)
    python = python_with(tmp_path / "venv", numpy_wheel(tmp_path))
    shop.env["PIP_FIND_LINKS"] = str(tmp_path / "index")
    arguments = (*BUILD[2:], "--python", python)
    assert shop.ok("build", "opencv@4.13", *arguments).json["installed"]
    assert "did not get a source package" in shop.refusal("build", "opencv@4.14", *arguments)


SETUP = """
import os, pathlib, setuptools
pathlib.Path("ops/seen.py").write_text(f"variables = {dict(os.environ)!r}")
setuptools.setup(name="My_Ops", version="1.0", packages=["ops"], package_data={"ops": ["*.so"]})
"""


@pytest.fixture
def with_torch(tmp_path):
    version = "__version__ = '2.11.0+cu130'\ncuda = '13.0'\nhip = None\n"
    files = {"torch/__init__.py": "", "torch/version.py": version}
    files["torch/lib/libtorch_cpu.so"] = library("libtorch_cpu.so")
    return python_with(tmp_path / "venv", wheel(tmp_path, "torch", "2.11.0", files))


def test_a_wheel_is_built_installed_and_taken_back(shop, with_torch, tmp_path):
    files = {"setup.py": SETUP, "ops/__init__.py": ""}
    source_package(tmp_path / "index", "my-ops", "1.0", files)
    shop.env["PIP_FIND_LINKS"] = str(tmp_path / "index")
    arguments = ("--yes", "--json", "--python", with_torch, "-o", tmp_path / "kept")
    done = shop.ok("build", "wheel", "my-ops", *arguments).json
    assert Path(done["wheel"]).parent == tmp_path / "kept"
    assert "no GPU code" in str(done["notes"])
    seen = "from ops.seen import variables as v; print(v['CUDA_HOME'], v['TORCH_CUDA_ARCH_LIST'])"
    assert prints(with_torch, seen) == f"{shop.root()} 9.0"
    # The same version, built again from a folder, replaces it.
    tree = write_tree(tmp_path / "checkout", files)
    shop.ok("build", "wheel", tree, *arguments, "--gpu", "a100")
    assert prints(with_torch, seen).endswith(" 8.0")
    shop.ok("undo", "--yes")
    assert prints(with_torch, seen).endswith(" 9.0")


def test_a_wheel_that_would_not_load_is_not_installed(shop, with_torch, tmp_path):
    tree = write_tree(tmp_path / "checkout", {"setup.py": SETUP, "ops/__init__.py": ""})
    module = library(
        "_C.so", needs=["libtorch_cpu.so"], imports=["_ZN2at4goneEv"], exports=["PyInit__C"]
    )
    (tree / "ops/_C.so").write_bytes(module)
    outcome = shop("build", "wheel", tree, "--yes", "--json", "--python", with_torch, *H100)
    assert (outcome.status, outcome.json["installed"]) == (1, False), outcome.out
    assert outcome.json["wheel_findings"][0]["id"] == "torch-extension-abi-mismatch"


def test_a_wheel_gets_a_toolkit_of_its_own(shop, mirror, with_torch, tmp_path):
    [version] = with_torch.parents[1].glob("lib/*/site-packages/torch/version.py")
    version.write_text("__version__ = '2.6.0+cu124'\ncuda = '12.4'\n")
    mirror.cuda("12.4.1")
    tree = write_tree(tmp_path / "checkout", {"setup.py": SETUP, "ops/__init__.py": ""})
    arguments = ("build", "wheel", tree, "--yes", "--json", "--python", with_torch)
    done = shop.ok(*arguments, "--mirror", mirror.folder).json
    assert (done["toolkit"], done["installed"]) == (str(shop.root("nvcc-12.4")), True)
    assert shop.packages()["cuda"] == "13.0.2"
    assert "toolkit" not in [step["stage"] for step in shop.ok(*arguments).json["steps"]]


def test_relative_paths_are_the_users(shop, source, tmp_path):
    extra = "-DOPENCV_EXTRA_MODULES_PATH=源码 a/opencv_contrib/modules"
    done = shop.ok(*BUILD, *source, "-DCMAKE_INSTALL_PREFIX=out", extra).json
    assert (tmp_path / "out/lib/libopencv_core.so").exists()
    assert definitions(done)["OPENCV_EXTRA_MODULES_PATH"].startswith(str(tmp_path))
    shop.ok(*BUILD, *source, "-DCMAKE_INSTALL_PREFIX=other", "--no-install")
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize("prefix", ["file/below", "home/envs/default/current"])
def test_a_destination_is_checked_first(shop, source, tmp_path, prefix):
    (tmp_path / "file").touch()
    assert prefix in shop.refusal(*BUILD, *source, "--prefix", prefix)
    assert not (shop.folder / "builds").exists()


def test_requirements_are_checked_before_compiling(shop, with_torch, tmp_path):
    tree = write_tree(tmp_path / "checkout", {"setup.py": SETUP, "ops/__init__.py": ""})
    arguments = ("build", "wheel", tree, "--yes", "--python", with_torch)
    (tree / "PKG-INFO").write_text("Name: my-ops\nRequires-Dist: torch>=2.12\n")
    assert "requires torch>=2.12" in shop.refusal(*arguments)
    assert not (tree / "ops/seen.py").exists()
    (tree / "PKG-INFO").unlink()
    (tree / "pyproject.toml").write_text('[build-system]\nrequires = ["wheel>=999", "torch>=9"]\n')
    assert "Fetching wheel>=999, for" in shop.ok(*arguments).err
