"""Installing, running and removing on Windows."""

import shutil
import tarfile
import threading
import xml.etree.ElementTree as ET
from functools import partial
from pathlib import Path

import pytest

from support import pe, wine
from support.archives import Entry, link, tar_of, zip_of
from support.mirror import write_archive
from support.server import Server
from support.windows_home import (
    LAPTOP,
    cudnn_files,
    dll,
    files_in,
    tensorrt_files,
    variables_in,
)
from support.wine import windows_path


def test_plan_install_use_run_and_undo(windows, user):
    user.mirror.cuda()
    user.mirror.cudnn()
    user.mirror.tensorrt()
    planned = windows.ok("plan", "cuda", "cudnn", "tensorrt", *LAPTOP, "--json").json
    assert planned["packages"][0]["version"] == "12.4.0"
    with Server(user.mirror.folder) as server:
        done = user.try_install("cuda", "cudnn@9.10.2", "tensorrt", mirror=server.url)
    assert done.status == 0, done.err
    assert "accelup env --name default | iex" in done.out
    assert "accelup use default" in done.out
    root = windows.home / "envs/default/1"
    files = files_in(root)
    assert files >= {
        "bin/nvcc.exe",
        "bin/cudart64_12.dll",
        "bin/cudnn64_9.dll",
        "bin/nvinfer_10.dll",
        "bin/trtexec.exe",
        "include/cudnn.h",
        "lib/x64/cudart_static.lib",
        "lib/x64/nvinfer_10.lib",
        "nvvm/bin/nvvm64_40_0.dll",
        "extras/visual_studio_integration/MSBuildExtensions/CUDA 12.4.props",
    }
    assert "lib/x64/nvrtc_static.lib" not in files
    assert not any(file.is_symlink() for file in windows.home.rglob("*"))
    assert (root / "bin/cudnn64_9.dll").stat().st_nlink == 2
    assert windows.ok("list", "--json").json["environments"][0]["path"] == windows_path(root)

    cudnn = windows_path(root / "bin/cudnn64_9.dll")
    assert windows.ok("run", "--", user.tool, "load", "cudnn64_9.dll").out.strip() == cudnn
    ran = windows("run", "--", "nvcc", "a b", '"我"')
    assert (ran.status, ran.out) == (7, 'a b\n"我"\n')

    # Wine gives a new program the stored variables, as Windows gives a new terminal.
    assert wine.wine(user.tool, "load", "cudnn64_9.dll").status == 1
    windows.ok("use", "default")
    assert wine.wine(user.tool, "load", "cudnn64_9.dll").out.strip() == cudnn
    windows.ok("undo", "--yes")
    assert user.stored() == user.stored_at_first
    windows.ok("undo", "--yes")
    windows.ok("gc", "--all")
    assert not root.exists()
    assert not list(windows.home.glob("store/*/index"))


def test_the_props_file_links_cudnn_and_tensorrt(user):
    user.mirror.cuda()
    user.mirror.cudnn()
    user.mirror.tensorrt()
    root = user.install("cuda", "cudnn@9.10.2", "tensorrt")
    said = {node.tag.split("}")[1]: node.text for node in ET.parse(root / "accelup.props").iter()}
    assert set(said["AdditionalDependencies"].split(";")) == {
        "cudnn.lib",
        "nvinfer_10.lib",
        "nvinfer_plugin_10.lib",
        "nvonnxparser_10.lib",
        "%(AdditionalDependencies)",
    }
    assert said["AccelupRoot"] == "$(MSBuildThisFileDirectory)"
    assert said["CudaToolkitCustomDir"] == "$(AccelupRoot)"


def test_cuda_13_keeps_its_dlls_in_their_own_folder(windows, user):
    user.mirror.cuda("13.0.0")
    user.mirror.cudnn("9.14.0", cuda=13, dlls="bin/x64")
    root = user.install("cuda@13.0.0", "cudnn@9.14.0", "--gpu", "sm_89", "--driver", "581.15")
    assert files_in(root) >= {"bin/x64/cudart64_13.dll", "bin/cudnn64_9.dll"}
    windows.ok("run", "--", user.tool, "load", "cudart64_13.dll")


def test_the_doctor_names_the_environment_that_has_a_missing_dll(windows, user, tmp_path):
    user.mirror.cuda("13.0.0")
    user.install("cuda@13.0.0", "--gpu", "sm_89", "--driver", "581.15")
    (tmp_path / "app.exe").write_bytes(pe.exe({"CUDART64_13.dll": []}))
    words = ["doctor", windows_path(tmp_path / "app.exe"), "--only", "library-not-on-search-path"]
    assert "accelup run --name default" in windows(*words).out
    assert windows(*words, "--name", "default").status == 0


def test_the_planner_takes_a_cudnn_that_needs_no_zlibwapi(windows):
    def planned(*specs):
        return windows.ok("plan", *specs, *LAPTOP).out

    assert "zlibwapi" not in planned("cuda@11.8", "cudnn")
    assert "zlibwapi" in planned("cuda@11.8", "cudnn@8.6")


def test_the_home_is_under_localappdata(windows, user, tmp_path):
    del windows.env["ACCELUP_HOME"]
    local = variables_in(wine.wine(user.tool, "variables").out)["LOCALAPPDATA"]
    settings = wine.unix_path(local) / "accelup/config.toml"
    try:
        windows.ok("config", "mirror", "file:///" + windows_path(tmp_path / "a b"))
        assert settings.exists()
        assert windows.ok("config", "mirror").out.strip() == windows_path(tmp_path / "a b")
    finally:
        shutil.rmtree(settings.parent, ignore_errors=True)


def test_a_home_past_260_characters(windows, user):
    windows.env["ACCELUP_HOME"] = windows_path(windows.home.joinpath(*["长 folder" * 6] * 6))
    user.mirror.cuda()
    root = user.install("cuda")
    assert len(windows_path(root)) > 300
    assert user.variables()["CUDA_PATH"] == windows_path(root)
    windows.ok("remove", "default", "--yes")
    windows.ok("gc", "--all")
    assert not root.exists()


def test_zips_given_by_hand(windows, user):
    name = "cudnn-windows-x86_64-8.9.7.901_cuda12-archive"
    write_archive(windows.folder / f"下载/{name}.zip", cudnn_files("8.9.7"), name)
    write_archive(windows.folder / "download (1).zip", tensorrt_files(), "TensorRT-10.1.0.27")
    root = user.install(f".\\下载\\{name}.zip", windows.folder / "download (1).zip")
    assert files_in(root) >= {"bin/cudnn64_8.dll", "bin/nvinfer_10.dll"}
    packages = windows.ok("list", "--json").json["environments"][0]["packages"]
    assert {one["name"] for one in packages} == {"cudnn", "tensorrt"}
    linux = write_archive(windows.folder / "x.zip", {"lib/libnvinfer.so.10": ""}, "TensorRT-10.1.0")
    assert "is not for windows-x86_64" in user.refused_install(linux)


@pytest.mark.parametrize(
    ("entries", "why"),
    [
        ([Entry("a\\..\\..\\evil")], "outside"),
        ([Entry("\\\\?\\C:\\evil")], "outside"),
        ([Entry("C:evil")], "a drive"),
        ([Entry("bin/a.dll:stream")], "hidden stream"),
        ([Entry("include/nul.h")], "is a device"),
        ([Entry("COM1 .x/a")], "is a device"),
        ([Entry("bin/.. /evil")], "at the end"),
        ([Entry("bin/a.")], "at the end"),
        ([Entry("bin/a?")], "cannot hold ?"),
        ([Entry("bin/a.dll"), Entry("BIN/A.dll")], "only in case"),
        ([Entry("bin/a"), Entry("bin/A/b")], "only in case"),
        ([Entry("bin/a"), link("lib", "bin")], "not a file in the archive"),
        ([link("a", "b"), link("b", "a")], "not a file in the archive"),
        ([link("a", "..\\evil")], "outside"),
    ],
)
def test_an_entry_that_windows_would_misread_is_refused(windows, user, entries, why):
    for name, pack in (("bad.tar", tar_of), ("bad.zip", zip_of)):
        assert why in user.refused_install(windows.write(windows.folder / name, pack(entries)))
    assert not (windows.home / "envs").exists()


@pytest.mark.parametrize("pack", [tar_of, partial(tar_of, style=tarfile.GNU_FORMAT), zip_of])
def test_a_link_becomes_a_copy(windows, user, pack):
    entries = [
        link("include/a.h", "b.h"),
        link("include/b.h", "..\\Share\\头.h"),
        Entry("Share\\头.h", b"text"),
        Entry("Share/console.h"),
        Entry("lib/x_static.lib", b"left out"),
        link("lib/x.lib", "x_static.lib"),
    ]
    root = user.install(windows.write(windows.folder / "extra.tar", pack(entries)))
    assert (root / "include/a.h").read_text() == (root / "Share/头.h").read_text() == "text"
    assert (root / "lib/x64/x.lib").read_text() == "left out"


def test_what_windows_cannot_do_is_refused_clearly(user):
    user.mirror.cuda()
    user.install("cuda", "--name", "Work")
    assert "the environment 'Work'" in user.refused_install("cuda", "--name", "work")
    assert "is a device" in user.refused_install("cuda", "--name", "aux")
    assert "semicolon" in user.refused_install("cuda", "--prefix", "a;b")
    assert "--source pypi" in user.refused_install("cuda", "--source", "conda")


def test_a_prefix_can_be_moved_and_keeps_the_users_files(windows, user):
    user.mirror.cuda()
    user.mirror.cudnn()
    root = user.install("cuda", "--prefix", "工具 & co\\cuda")
    (root / "bin/mine.txt").write_text("mine")
    user.install("cudnn@9.10.2", "--prefix", root)
    assert (root / "bin/cudnn64_9.dll").stat().st_nlink == 1
    moved = Path(shutil.move(root, windows.folder / "别处 (x86)"))
    assert (moved / "bin/mine.txt").exists()
    assert user.variables("--prefix", moved)["CUDA_PATH"] == windows_path(moved)
    (moved / "try.bat").write_text("@call activate.bat\r\n@nvcc variables\r\n")
    entered = variables_in(wine.wine("cmd", "/c", "try.bat", cwd=moved).out)
    assert entered["CUDA_PATH_V12_4"] == windows_path(moved)
    assert (moved / "activate.ps1").read_text().isascii()


def test_sync_mends_a_damaged_file(windows, user):
    user.mirror.cuda()
    file = user.install("cuda") / "include/cuda_runtime.h"
    whole = file.read_bytes()
    file.chmod(0o644)
    file.write_text("overwritten")
    assert "store-damaged" in windows.doctor().ids
    windows.ok("sync")
    assert file.read_bytes() == whole
    assert "store-damaged" not in windows.doctor().ids


def test_a_project_is_locked_and_bundled(windows, user):
    user.mirror.cuda()
    project = windows.folder / "项目 one"
    write_archive(project / "vendor/extra.zip", {"bin/extra.dll": dll()})
    (project / "accelup.toml").write_text(
        "packages = ['cuda', 'vendor\\extra.zip']\ngpu = 'sm_89'\ndriver = '551.61'\n"
        f"mirror = '{windows_path(user.mirror.folder)}'\n"
    )
    windows.ok("sync", cwd=project / "vendor")
    assert '"./vendor/extra.zip"' in (project / "accelup.lock").read_text()
    windows.ok("run", "--", user.tool, "load", "extra.dll", cwd=project)
    windows.ok("bundle", windows.folder / "包.tar", cwd=project)
    for folder in (project, user.mirror.folder, windows.home):
        shutil.rmtree(folder)
    windows.ok("sync", "--bundle", "包.tar")
    windows.ok("run", "--", user.tool, "load", "extra.dll")


def test_files_that_a_scanner_holds_for_a_moment(windows, user):
    user.mirror.cuda()
    user.mirror.cudnn()
    root = user.install("cuda")
    for held in ("state.json", "accelup.lck", root / "bin/nvcc.exe"):
        with user.running("scan", windows.home / held) as scanner:
            threading.Timer(1, scanner.stdin.close).start()
            if isinstance(held, str):
                user.install("cudnn@9.10.2", "--name", held)
            else:
                windows.ok("remove", "default", "--yes")
                windows.ok("gc", "--all")
    assert not root.exists()


def test_a_running_program_keeps_its_files(windows, user):
    user.mirror.cuda()
    user.mirror.cudnn()
    prefix = user.install("cuda", "--prefix", "cuda")
    generation = user.install("cuda")
    before = files_in(prefix), files_in(generation)
    with (
        user.running("load", prefix / "bin/cudart64_12.dll"),
        user.running("load", generation / "bin/cudart64_12.dll"),
    ):
        complaint = user.refused_install("cudnn@9.10.2", "--prefix", prefix)
        assert "cudart64_12.dll" in complaint
        assert "close the programs" in complaint
        user.install("cudnn@9.10.2")
        windows.ok("remove", "default", "--yes")
        assert "a running program" in windows("gc", "--all").err
        assert (files_in(prefix), files_in(generation)) == before
    user.install("cudnn@9.10.2", "--prefix", prefix)
    windows.ok("gc", "--all")
    assert not generation.exists()
