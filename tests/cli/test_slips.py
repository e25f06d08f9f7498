"""What people type by mistake or by habit gets the hint that they need."""

import shlex

import pytest

from support.cli import accelup


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("uninstall cuda", "'remove'"),
        ("doctor --jsno", "'--json'"),
        ("verify cudn", "'cudnn'"),
        ("plan cuda --components runtime", "'cuda_cudart'"),
        ("plan cuda --components everything", "the parts are nvcc"),
        ("plan cuda 12.4", "cuda@12.4"),
        ("plan cuda --gpu rtx 4090", '"rtx 4090"'),
        ("plan cuda,cudnn", "not commas"),
        ("plan opencv", "accelup build opencv"),
        ("plan torch --gpu none", "torch@cpu"),
        ("plan cuda --gpu t4 --driver 12.4", "not its CUDA Version"),
    ],
)
def test_the_hint(line, hint):
    outcome = accelup(*shlex.split(line))
    assert outcome.status == 2
    assert hint in outcome.err


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("CUDA error: CUDA driver is a stub library", "stub-libcuda"),
        ("ImportError: libGL.so.1: cannot open shared object file", "library-missing"),
        ("gcc: No such file or directory", "host-compiler-missing"),
    ],
)
def test_an_error_in_place_of_a_files_name_is_explained(error, cause):
    assert (
        accelup("explain", "--log-only", "--json", error).json["causes"][0]["id"].startswith(cause)
    )


def test_each_look_says_when_it_leaves_the_users_environment_out(home, mirror):
    mirror.cuda("12.4.1")
    home.install("cuda", "--name", "mine", "--mirror", mirror.folder)
    for command in (["doctor"], ["fix", "--dry-run"], ["verify", "cuda.driver"]):
        assert "add --name mine" in home(*command).out
        assert "add --name" not in home(*command, "--name", "mine").out
    assert str(home.root("mine")) in home.ok("snapshot", "--keep-names", "--name", "mine").out
    home.ok("remove", "mine", "--yes")
    assert "cannot bring back what was removed: mine" in home.ok("gc").out


def test_a_setting_that_is_not_set_is_a_no_in_json_too(home):
    assert home("config", "proxy", "--json").status == home("config", "proxy").status == 1
