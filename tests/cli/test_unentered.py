"""A program that is started outside the environment that has its libraries."""

import pytest

from support.binaries import library, program
from support.cli import Report
from support.mirror import shared_library

OFF_PATH = "library-not-on-search-path"


@pytest.fixture
def two(home, mirror):
    """`plain`, with CUDA, and `full`, with cuDNN too."""
    # Names that no toolkit of this machine's has, beside the real ones.
    mirror.cuda("12.4.1", extra={"libcublas": shared_library("libmaths", "12.4")})
    mirror.cudnn("9.10.2", extra=shared_library("libnets", "9.10"))
    home.env["ACCELUP_MIRROR"] = str(mirror.folder)
    home.install("cuda", "--name", "plain")
    home.install("cuda", "cudnn", "--name", "full")
    return home


def app_needing(home, *libraries):
    (home.cwd / "app").write_bytes(program(needs=libraries))
    return home.cwd / "app"


def on_files(home, *arguments):
    """The findings about missing libraries, whatever toolkits this machine has."""
    rules = f"{OFF_PATH},library-missing,binary-needs-other-cuda-major,cudnn-major-mismatch"
    return Report(home("doctor", "--json", "--only", rules, *arguments))


@pytest.mark.parametrize("usual", ["plain", "full"])
def test_the_doctor_names_the_usual_environment(two, usual):
    two.ok("use", usual)
    app = app_needing(two, "libmaths.so.12")
    report = on_files(two, app)
    assert report.problems == {OFF_PATH: "error"}
    assert str(two.root(usual) / "lib/libmaths.so.12") in report.evidence(OFF_PATH)
    assert f"accelup run --name {usual} -- {app}" in report.fix(OFF_PATH)
    assert on_files(two, app, "--name", usual).problems == {}


def test_the_environment_with_all_of_them_wins(two):
    two.ok("use", "plain")
    report = on_files(two, app_needing(two, "libmaths.so.12", "libnets.so.9", "libown.so.1"))
    assert "--name full" in report.fix(OFF_PATH)
    assert str(two.root("plain")) not in report.evidence(OFF_PATH)
    assert "libown.so.1" in report.evidence("library-missing")


def test_one_that_has_only_some_is_not_offered(two):
    app = app_needing(two, "libmaths.so.12", "libcusparse.so.7")
    assert OFF_PATH not in on_files(two, app).ids


def test_none_is_offered_from_inside_another(two):
    report = on_files(two, app_needing(two, "libnets.so.9"), "--name", "plain")
    assert report.ids == ["library-missing"]


def test_a_library_is_not_run(two):
    (two.cwd / "libplug.so").write_bytes(library(needs=["libmaths.so.12"]))
    assert "libplug.so" not in on_files(two, two.cwd / "libplug.so").fix(OFF_PATH)


def test_another_major_is_not_offered(two):
    report = on_files(two, app_needing(two, "libmaths.so.11"))
    assert report.problems
    assert OFF_PATH not in report.ids


def test_a_snapshot_keeps_it(two):
    snapshot = two.ok("snapshot", app_needing(two, "libmaths.so.12")).out
    (two.cwd / "saved.json").write_text(snapshot)
    assert "accelup run --name full" in on_files(two, "--from", "saved.json").fix(OFF_PATH)


def test_explain_names_it_from_a_log(two):
    two.ok("use", "plain")
    log = b"./app: error while loading shared libraries: libcublas.so.12: cannot open shared object"
    cause = two.ok("explain", "--json", stdin=log).json["causes"][0]
    assert cause["id"] == OFF_PATH
    assert "accelup run --name plain --" in cause["fix"][0]["text"]
    assert "run --name" not in two.ok("explain", "--name", "full", stdin=log).out
