"""`use` and the variables that Windows stores for the user."""

import json

import pytest

from support import wine
from support.cli import PROJECT
from support.schemas import validate_stored
from support.windows_home import MACHINE_KEY, REG_EXPAND_SZ, REG_SZ
from support.wine import windows_path

LONG = ";".join(rf"%USERPROFILE%\工具\{number:040}" for number in range(150)) + ";;"


@pytest.fixture
def root(user):
    user.mirror.cuda()
    return windows_path(user.install("cuda"))


@pytest.mark.parametrize(
    ("path", "kind"), [(LONG, "REG_EXPAND_SZ"), (r'"C:\a;b";%X%', "REG_SZ"), ("", "REG_SZ")]
)
def test_use_goes_first_and_undo_restores_every_byte(windows, user, root, path, kind):
    user.store("Path", path, kind)
    user.store("CUDA_PATH", r"%ProgramFiles%\old", "REG_EXPAND_SZ")
    before = user.stored()
    assert before["PATH"][0] == path
    windows.ok("use", "default")
    windows.ok("use", "default")
    assert user.stored() == before | {
        "PATH": (rf"{root}\bin" + (f";{path}" if path else ""), before["PATH"][1]),
        "CUDA_PATH": (root, REG_SZ),
        "CUDA_PATH_V12_4": (root, REG_SZ),
    }
    windows.ok("undo", "--dry-run")
    assert user.stored() != before
    windows.ok("undo", "--yes")
    assert user.stored() == before


@pytest.mark.usefixtures("root")
@pytest.mark.parametrize(
    ("path", "kind"), [(r"C:\a\0C:\b", "REG_MULTI_SZ"), ("43" * 20, "REG_BINARY")]
)
def test_a_path_that_is_not_one_text_is_left_alone(windows, user, path, kind):
    user.store("Path", path, kind)
    query = ("reg", "query", r"HKCU\Environment", "/v", "Path")
    before = wine.wine(*query).out
    assert kind in before
    assert r"HKCU\Environment\Path" in windows("use", "default").err
    assert wine.wine(*query).out == before


def test_the_variables_follow_the_environment(windows, user, root):
    user.mirror.cudnn()
    user.mirror.cuda("12.2.2")
    windows.ok("use", "default")
    user.store("Path", rf"C:\mine;{root}\bin\;C:\more", "REG_EXPAND_SZ")
    second = windows_path(user.install("cudnn@9.10.2"))
    assert user.stored()["PATH"] == (rf"C:\mine;{second}\bin;C:\more", REG_EXPAND_SZ)
    assert user.stored()["CUDA_PATH"][0] == second

    other = windows_path(user.install("cuda@12.2", "--name", "other"))
    inside = user.variables("--name", "other")
    assert second not in inside["PATH"]
    assert "CUDA_PATH_V12_4" not in inside
    windows.ok("use", "other")
    stored = user.stored()
    assert stored["PATH"][0] == rf"{other}\bin;C:\mine;C:\more"
    assert "CUDA_PATH_V12_4" not in stored

    windows.ok("remove", "other", "--yes")
    assert user.stored() == user.stored_at_first | {"PATH": (r"C:\mine;C:\more", REG_EXPAND_SZ)}
    windows.ok("undo", "--yes")
    assert user.stored() == stored


def test_the_users_edits_outlast_undo(windows, user, root):
    user.install("cuda", "--name", "other")
    windows.ok("use", "default")
    user.store("CUDA_PATH", r"C:\mine")
    edited = user.stored()
    windows.ok("use", "other")
    assert "other" in user.stored()["CUDA_PATH"][0]
    windows.ok("undo", "--yes")
    assert user.stored() == edited
    windows.ok("undo", "--yes")
    assert user.stored() == user.stored_at_first | {"CUDA_PATH": (r"C:\mine", REG_SZ)}


def test_an_entry_that_the_user_had_stays(windows, user, root):
    user.store("Path", rf"C:\a;{root}\bin")
    before = user.stored()
    windows.ok("use", "default")
    windows.ok("undo", "--yes")
    assert user.stored() == before


def kill_half_way(windows, user, *words):
    line = " ".join((windows_path(wine.EXE), *words))
    return wine.wine(user.tool, "kill", line, env=windows.env).status == 0 and (
        json.loads((windows.home / "variables.json").read_text())["applied"] == "*"
    )


@pytest.mark.usefixtures("root")
def test_a_killed_use_or_undo_is_finished_or_taken_back(windows, user):
    user.store("Path", LONG, "REG_EXPAND_SZ")
    user.store("CUDA_PATH", r"C:\old")
    before = user.stored()
    windows.ok("use", "default")
    chosen = user.stored()
    cut_short = 0
    # The kill races with the writes, so it goes on until it has won often enough.
    for _ in range(20):
        cut_short += kill_half_way(windows, user, "undo", "--yes")
        windows.ok("gc", "--json")
        assert user.stored() == before
        cut_short += kill_half_way(windows, user, "use", "default")
        windows.ok("undo", "--yes")
        assert user.stored() == before
        cut_short += kill_half_way(windows, user, "use", "default")
        windows.ok("use", "default")
        assert user.stored() == chosen
        if cut_short >= 3:
            break
    assert cut_short >= 3


@pytest.mark.usefixtures("root")
def test_a_path_that_would_pass_the_limit_changes_nothing(windows, user):
    source = windows.folder / "long.reg"
    text = f'REGEDIT4\n\n[HKEY_CURRENT_USER\\Environment]\n"Path"="{"x" * 32750}"\n'
    source.write_text(text, newline="\r\n")
    assert wine.wine("reg", "import", windows_path(source)).status == 0
    before = user.stored()
    assert "32,767" in windows("use", "default").err
    assert user.stored() == before
    assert json.loads((windows.home / "state.json").read_text())["default"] == ""


@pytest.mark.usefixtures("root")
def test_use_warns_when_the_machines_path_hides_it(windows):
    assert "warning" not in windows.ok("use", "default").out
    windows.write(windows.folder / "v11.8/bin/nvcc.exe")
    windows.set_registry(MACHINE_KEY, "OLD_CUDA", windows_path(windows.folder / "v11.8"))
    usual = wine.wine("reg", "query", MACHINE_KEY, "/v", "Path").out.split("_SZ")[1].strip()

    def set_path(text):
        wine.wine("reg", "add", MACHINE_KEY, "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", text, "/f")

    try:
        set_path(usual + r";%OLD_CUDA%\bin")
        said = windows.ok("use", "default").out
    finally:
        set_path(usual)
    assert r"v11.8\bin is on the machine's PATH" in said
    assert "nvcc.exe" in said


@pytest.mark.usefixtures("root")
def test_the_first_format_still_gives_back_what_the_user_had(windows, user):
    user.store("Path", r"C:\envs\default\1\bin;C:\mine")
    user.store("CUDA_PATH", r"C:\envs\default\1")
    record = windows.home / "variables.json"
    record.write_bytes((PROJECT / "tests/samples/variables-1.json").read_bytes())
    windows.ok("use", "default")
    validate_stored("variables", json.loads(record.read_text()))
    windows.ok("remove", "default", "--yes")
    assert user.stored()["PATH"][0] == r"C:\mine"
    assert user.stored()["CUDA_PATH"] == (r"%ProgramFiles%\old", REG_EXPAND_SZ)
