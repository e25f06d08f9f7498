"""Asks the system's real loader what it does."""

import ctypes
import functools
import os
import platform
import re
import subprocess
from dataclasses import dataclass, field

import pytest
from linking import LOADER

needs_glibc = pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"),
    reason="the loader that is compared with is glibc's for x86-64",
)
_unshare = ctypes.CDLL(None).unshare
_NEW_USER_NAMESPACE = 0x10000000


@dataclass
class Loading:
    loaded: list = field(default_factory=list)  # In load order.
    not_found: set = field(default_factory=set)
    versions: set = field(default_factory=set)  # (version, needed by)
    symbols: set = field(default_factory=set)  # (symbol, needed by)
    broken: str | None = None  # The name of the file at which the loader gave up.
    starts: bool = False


def _enter(root):
    if os.geteuid() != 0:
        _unshare(_NEW_USER_NAMESPACE)
    os.chroot(root)
    os.chdir("/")


@functools.cache
def can_chroot():
    try:
        subprocess.run(["true"], preexec_fn=lambda: _enter("/"), check=True)
    except subprocess.SubprocessError:
        return False
    return True


@functools.cache
def _diagnostics():
    return subprocess.check_output([LOADER, "--list-diagnostics"], env={}, text=True)


def token(name):
    """What `$LIB` or `$PLATFORM` stands for."""
    key = {"LIB": "dl_dst_lib", "PLATFORM": "dl_platform"}[name]
    return re.search(f'^{key}="(.*)"', _diagnostics(), re.M)[1]


def default_folders():
    return re.findall(r'^path.system_dirs\[.*\]="(.*)/"', _diagnostics(), re.M)


def _description():
    return subprocess.check_output([LOADER, "--help"], env={}, text=True)


@functools.cache
def searches_levels():
    return "x86-64-v2 (supported, searched)" in _description()


@functools.cache
def searches_legacy_folders():
    """They went in glibc 2.37."""
    return "Legacy HWCAP" in _description()


def load(program, env, cwd="/", root=None):
    """Traces the program as `ldd -r` does, then really starts it. Paths are the loader's own."""

    def run(**more):
        return subprocess.run(
            [program],
            env={**env, **more},
            cwd=cwd,
            preexec_fn=root and (lambda: _enter(root)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    trace = run(LD_TRACE_LOADED_OBJECTS="1")
    text = trace.stdout + trace.stderr
    loading = Loading(starts=run().returncode == 0)
    if broken := re.search(r"error while loading shared libraries: (.*?): ", text):
        loading.broken = broken[1].rpartition("/")[2]
        return loading
    assert trace.returncode == 0, text
    listed = re.findall(r"^\t(?:.* => )?(.*) \(0x", text, re.M)
    loading.loaded = [path for path in listed if path not in ("linux-vdso.so.1", LOADER)]
    loading.not_found = set(re.findall(r"^\t(.*) => not found", text, re.M))
    loading.versions = set(re.findall(r"version `(.*)' not found \(required by (.*)\)", text))
    if not loading.not_found and not loading.versions:
        text = run(LD_TRACE_LOADED_OBJECTS="1", LD_WARN="1", LD_BIND_NOW="1").stderr
        loading.symbols = set(re.findall(r"^undefined symbol: (\w+).*\t\((.*)\)", text, re.M))
    return loading
