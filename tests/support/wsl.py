"""WSL's layouts, as public reports list them, with tiny libraries in place of the real ones."""

import subprocess

import pytest

from support.binaries import library
from support.cli import ACCELUP, Outcome
from support.machine import LIB
from support.schemas import check_output

LENT = "/usr/lib/wsl/lib"
STORE = "/usr/lib/wsl/drivers"
WSL1 = "4.4.0-19041-Microsoft"
WSL2 = "5.15.153.1-microsoft-standard-WSL2"


def kernel(machine, release):
    machine.write("/proc/sys/kernel/osrelease", release + "\n")
    return machine


def loader(version):
    """The small library that opens the real libcuda in the driver store."""
    return library("libcuda.so.1", exports=["cuInit"], text=[version])


def stored_driver(machine, version, name="nv_dispi", kind="Display", encoding="utf-8"):
    folder = f"{STORE}/{name}.inf_amd64_{version.replace('.', ''):0>16}"
    inf = (
        '; NVIDIA\r\n[Version]\r\nSignature   = "$Windows NT$"\r\nProvider    = %NVIDIA%\r\n'
        f"ClassGUID   = {{4D36E968-E325-11CE-BFC1-08002BE10318}}\r\nClass       = {kind}\r\n"
        f"DriverVer   = 02/15/2024, {version}\r\n"
    )
    machine.write(f"{folder}/{name}.inf", inf.encode(encoding))
    if kind == "Display":
        machine.write(f"{folder}/libcuda_loader.so", loader(version))
        machine.write(f"{folder}/libcuda.so.1.1", library("libcuda.so.1", exports=["cuInit"]))
    return folder


def bare_wsl2(machine):
    """With a GPU of any vendor."""
    kernel(machine, WSL2).write("/dev/dxg", "", 0o666)
    machine.pci_device("1414", "008e", "030200", driver="dxgkrnl")
    for name in ("libd3d12.so", "libdxcore.so"):
        machine.shared_library(LENT, name)
    stored_driver(machine, "10.0.22621.1", "nvdimm", "Memory")
    machine.ldconfig(LENT)
    return machine


def wsl2(machine, version="31.0.15.5161", **how):
    """With NVIDIA's driver. The three names are copies, and only the soname gets in the cache."""
    stored_driver(bare_wsl2(machine), version, **how)
    machine.write(f"{LENT}/libcuda.so.1", loader(version))
    machine.shared_library(LENT, "libnvidia-ml.so.1")
    machine.ldconfig(LENT)
    for name in ("libcuda.so", "libcuda.so.1.1"):
        machine.write(f"{LENT}/{name}", loader(version))
    return machine


def container(machine, with_gpu=True):
    """As Docker starts one: only files are mounted from the store, and not the .inf."""
    kernel(machine, WSL2).write("/.dockerenv", "")
    machine.pci_device("1414", "008e", "030200", driver="dxgkrnl")
    if with_gpu:
        machine.write("/dev/dxg", "", 0o666)
        machine.write(f"{STORE}/nvlti.inf_amd64_08cf6d985207979a/libcuda.so.1.1", loader("real"))
        machine.write(f"{LIB}/libcuda.so.1", loader("small"))
        machine.shared_library(LIB, "libnvidia-ml.so.1")
    machine.ldconfig()
    return machine


def run_inside(machine, *arguments, env=None):
    """Runs accelup with the tree as its real root, so that it loads the doubles in it."""
    script = f"""
        touch "$0/accelup"
        mount --rbind /proc "$0/proc"
        mount --bind /dev/null "$0/dev/null"
        mount --rbind {LIB} "$0{LIB}"
        mount --bind /lib64/ld-linux-x86-64.so.2 "$0/lib64/ld-linux-x86-64.so.2"
        mount --bind "$1" "$0/accelup"
        shift
        exec /usr/sbin/chroot "$0" /accelup "$@"
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", script, machine.root, ACCELUP]
    options = {"env": machine.env | (env or {}), "capture_output": True, "text": True}
    if subprocess.run([*command, "--version"], check=False, **options).returncode != 0:
        pytest.skip("this user cannot mount")
    done = subprocess.run([*command, *arguments], check=False, timeout=60, **options)
    outcome = Outcome(done.returncode, done.stdout, done.stderr)
    check_output(arguments, outcome)
    return outcome
