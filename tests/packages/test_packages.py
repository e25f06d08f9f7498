"""Each release in dist/, and each way from the source, installed outside the checkout."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import wine
from support.cli import PROJECT
from support.schemas import validate

DIST = PROJECT / "dist"
PIP = ["/usr/bin/python3", "-m", "pip", "install", "--quiet", "--no-index"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "accelup-build"
# On glibc 2.17 itself.
QEMU = ["qemu-aarch64", "-L", CACHE / "compiler-aarch64/aarch64-conda-linux-gnu/sysroot"]
SHARED = [
    "share/man/man1/accelup.1*",
    "share/bash-completion/completions/accelup",
    "share/zsh/*/_accelup",
    "share/fish/vendor_completions.d/accelup.fish",
    "share/accelup/schemas/commands/doctor.schema.json",
    "share/accelup/deploy/slurm/health-check.sh",
]


def release(pattern):
    (found,) = DIST.glob(pattern)
    return found


def run(*command, cwd="/", **options):
    return subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True, **options
    ).stdout


def works(prefix, processor="x86_64"):
    command = [*(QEMU if processor == "aarch64" else []), prefix / "bin/accelup"]
    variables = {"PATH": "/usr/bin:/bin", "ACCELUP_HOME": str(prefix / "home")}
    validate("doctor", json.loads(run(*command, "doctor", "--json", env=variables)))
    assert (
        json.loads(run(*command, "snapshot", env=variables))["system"]["architecture"] == processor
    )
    assert [pattern for pattern in SHARED if not list(prefix.glob(pattern))] == []


@pytest.fixture
def venv(tmp_path):
    run("/usr/bin/python3", "-m", "venv", tmp_path / "my venv")
    return tmp_path / "my venv"


def test_the_checksums_cover_every_file():
    checked = run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=DIST).splitlines()
    assert {line.split(":")[0] for line in checked} == {file.name for file in DIST.glob("accelup*")}


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_a_tarball(tmp_path, processor):
    run("tar", "-xf", release(f"*-linux-{processor}.tar.gz"), "--strip-components=1", cwd=tmp_path)
    works(tmp_path, processor)
    needed = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "-V", tmp_path / "bin/accelup"))
    assert max(map(int, needed)) <= 17


def test_each_library_that_is_linked_has_its_notice(tmp_path):
    run("tar", "-xf", release("*-linux-x86_64.tar.gz"), "--strip-components=1", cwd=tmp_path)
    linked = set(
        re.findall(
            r"^\s*accelup_(?:built_)?dependency\((\w+)",
            (PROJECT / "cmake/dependencies.cmake").read_text(),
            re.MULTILINE,
        )
    )
    spelled = {"bz2": "bzip2", "lzma": "xz", "crypto": "openssl", "isal": "isa-l"}
    notices = " ".join(
        file.name.lower() for file in (tmp_path / "share/doc/accelup/licenses").iterdir()
    )
    assert len(linked) > 10
    assert [name for name in linked if spelled.get(name, name) not in notices] == []


@pytest.mark.parametrize(("architecture", "processor"), [("amd64", "x86_64"), ("arm64", "aarch64")])
def test_a_deb(tmp_path, architecture, processor):
    """Into a root of its own, whose database has no libc6."""
    (tmp_path / "var/lib/dpkg").mkdir(parents=True)
    dpkg = [
        "dpkg",
        f"--root={tmp_path}",
        "--log=/dev/null",
        "--force-depends,architecture,not-root,bad-path",
    ]
    run(*dpkg, "--install", release(f"*_{architecture}.deb"))
    works(tmp_path / "usr", processor)
    run(*dpkg, "--purge", "accelup")
    assert not (tmp_path / "usr/bin/accelup").exists()


def test_lintian_finds_no_error_but_that_libraries_are_linked_in():
    run("lintian", "--suppress-tags", "embedded-library,bogus-mail-host", release("*_amd64.deb"))


def test_the_wheel(venv):
    run(
        venv / "bin/pip",
        "install",
        "--no-index",
        "--find-links",
        DIST,
        "--only-binary=:all:",
        "accelup",
    )
    works(venv)
    run(venv / "bin/pip", "uninstall", "--yes", "accelup")
    assert not (venv / "bin/accelup").exists()


def test_the_wheel_for_arm(tmp_path):
    run(
        *PIP,
        "--platform=manylinux2014_aarch64",
        "--no-deps",
        "--target",
        tmp_path,
        release("*aarch64.whl"),
    )
    works(tmp_path, "aarch64")


def test_pip_builds_it_from_git(venv):
    run(venv / "bin/pip", "install", f"git+{PROJECT.as_uri()}")
    works(venv)


def test_cmake_installs_it(tmp_path):
    run(PROJECT / "dev", "build")
    run("cmake", "--install", PROJECT / "build/release", "--prefix", tmp_path / "my prefix")
    works(tmp_path / "my prefix")
    assert (tmp_path / "my prefix/share/man/man1/accelup.1").read_text().startswith(".TH ACCELUP")


def test_the_zip_and_the_wheel_for_windows(tmp_path):
    with zipfile.ZipFile(release("*-windows-x86_64.zip")) as archive:
        archive.extractall(tmp_path / "zip")
    assert (tmp_path / "zip/licenses/mingw-w64.txt").exists()
    run(
        *PIP,
        "--platform=win_amd64",
        "--no-deps",
        "--target",
        tmp_path / "wheel",
        release("*win_amd64.whl"),
    )
    wine.start()
    try:
        for program in ("zip/accelup.exe", "wheel/bin/accelup.exe"):
            outcome = wine.wine(tmp_path / program, "doctor", "--json", cwd=tmp_path)
            assert outcome.status == 0
            validate("doctor", outcome.json)
    finally:
        wine.stop()
