"""Completion in real shells, and the man page."""

import re
import subprocess

import pytest

from support.cli import ACCELUP, accelup
from support.tmux import Tmux

COMMANDS = re.findall(r"^  ([a-z]+) ", accelup("--help").out, re.MULTILINE)
SET_UP = {
    "bash": ("bash --norc --noprofile", 'eval "$(accelup completions bash)"'),
    "zsh": ("zsh -f", 'autoload compinit; compinit -u; eval "$(accelup completions zsh)"'),
    "zsh-fpath": (
        "zsh -f",
        "accelup completions zsh >_accelup; fpath+=$PWD; autoload compinit; compinit -u",
    ),
    "fish": ("fish --no-config", "accelup completions fish | source"),
}


def offers(line, **options):
    printed = accelup("__complete", *line.split(" "), **options).out
    return [offer.split("\t")[0] for offer in printed.splitlines()]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("", COMMANDS),
        ("--lang ", ["en", "zh"]),
        ("--lang zh fl", ["fleet"]),
        ("fleet d", ["doctor", "devices"]),
        ("fleet verify cudnn.", ["cudnn.convolution"]),
        ("plan --gpu t4 cuda cudn", ["cudnn"]),
        ("plan --format ", ["requirements", "conda", "dockerfile"]),
        ("doctor --only nvcc-missing,store-d", ["nvcc-missing,store-damaged"]),
        ("plan --format=co", ["--format=conda"]),
        ("env --lang = en ba", ["bash"]),
        ("explain store-d", ["store-damaged"]),
        ("verify --gp", []),
        ("doctor --root ", []),
        ("run python --", []),
    ],
)
def test_what_is_offered(line, offered):
    assert offers(line) == offered


def test_environments_are_offered(home, mirror):
    mirror.cuda("12.4.1")
    home.install("cuda", "--name", "mine", "--mirror", mirror.folder)
    assert offers("use m", env=home.env) == ["mine"]


@pytest.mark.parametrize("shell", SET_UP)
def test_in_a_real_shell(tmp_path, shell):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/accelup").symlink_to(ACCELUP)
    (tmp_path / "zebra.so").touch()
    terminal = Tmux(tmp_path, {})
    try:
        terminal.type(f"PATH=$PWD/bin:$PATH exec {SET_UP[shell][0]}")
        terminal.type(f"{SET_UP[shell][1]}; echo is'' set")
        terminal.wait_for("is set")
        for typed, completed in (
            ("accelup insp", "inspect "),
            ("--python-v", "--python-version "),
            ("3.12 zeb", "zebra.so"),
        ):
            terminal.press("--", typed, "Tab")
            terminal.wait_for(completed.strip())
        assert "accelup inspect --python-version 3.12 zebra.so" in terminal.screen()
    finally:
        terminal.close()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_man_page_is_sound_and_has_every_option(language):
    page = accelup("man", "--lang", language).out.encode()
    linted = subprocess.run(
        ["mandoc", "-Tlint", "-Wwarning"], input=page, capture_output=True, check=False
    )
    assert (linted.returncode, linted.stdout) == (0, b"")
    shown = re.sub(".\b", "", subprocess.check_output(["mandoc", "-Tutf8"], input=page).decode())
    for command in COMMANDS:
        section = shown.split(f"\n   accelup {command} [")[1].split("\n   accelup ")[0]
        assert [flag for flag in offers(f"{command} --")[1:] if flag not in section] == []
