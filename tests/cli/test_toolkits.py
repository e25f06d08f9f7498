"""Each CUDA toolkit and host compiler is found once, with its exact version and its source."""

import re
import subprocess

import pytest

from support.binaries import program
from support.cli import Report, accelup
from support.machine import HOME, LIB
from support.toolkits import gcc, nvcc_file, real_toolkit_file, toolkit


def listed(machine, name="cuda"):
    found = machine.doctor().components(name)
    return sorted((item["path"], item["version"], item["source"]) for item in found)


def test_runfile_apt_and_archive_side_by_side(machine):
    runfile = toolkit(machine, "11.8.89")
    machine.write(f"{runfile}/bin/cuda-uninstaller", "")
    apt = toolkit(machine, "12.4.131", on_path=False)
    machine.write("/var/lib/dpkg/info/cuda-cudart-12-4.list", f"/usr/local\n{apt}\n")
    machine.write(
        f"{apt}/version.json",
        '{"cuda": {"name": "CUDA SDK", "version": "12.4.1"}, "cuda_cccl": {"version": "12.4.127"}}',
    )
    machine.link("/usr/local/cuda", "/etc/alternatives/cuda")
    machine.link("/etc/alternatives/cuda", apt)
    machine.write(f"{HOME}/cuda-10.2/version.txt", "CUDA Version 10.2.89\n")
    cluster = toolkit(machine, "12.8.93", "/opt/cuda/12.8", on_path=False)
    assert listed(machine) == [
        (f"{HOME}/cuda-10.2", "10.2.89", "archive"),
        (cluster, "12.8.93", "archive"),
        (runfile, "11.8.89", "runfile"),
        (apt, "12.4.1", "apt"),
    ]


def test_debians_own_layout_and_its_private_compiler(machine):
    private = "/usr/lib/nvidia-cuda-toolkit/bin"
    toolkit(machine.working_gpu(), "11.8.89", "/usr", newest_gcc=11, on_path=False)
    machine.write(f"{private}/nvcc", nvcc_file("11.8.89"))
    machine.write("/usr/bin/nvcc", f'#!/bin/sh\n\nexec {private}/nvcc "$@"\n')
    machine.write("/var/lib/dpkg/info/nvidia-cuda-toolkit.list", "/.\n/usr\n/usr/bin/nvcc\n")
    machine.write("/usr/lib/cuda/version.txt", "CUDA Version 11.8.0\n")
    machine.shared_library(LIB, "libcudart.so.11.0", "11.8.89")
    gcc(machine, "12.2.0", is_default=True)
    gcc(machine, "11.3.0")
    machine.link(f"{private}/gcc", "/usr/bin/gcc-11")
    assert listed(machine) == [("/usr", "11.8.89", "apt")]
    assert machine.doctor().findings == []


def test_condas_layout(machine):
    machine.env["CONDA_PREFIX"] = "/envs/ml"
    machine.folder("/envs/ml/conda-meta")
    machine.write("/envs/ml/bin/nvcc", nvcc_file("12.9.86"))
    machine.shared_library("/envs/ml/targets/x86_64-linux/lib", "libcudart.so.12", "12.9.79")
    assert listed(machine) == [("/envs/ml", "12.9.86", "conda")]


def test_a_toolkit_from_wheels(machine):
    machine.write("/venv/pyvenv.cfg", "home = /usr/bin\nversion = 3.12.3\n")
    machine.write("/venv/bin/python", program())
    machine.env["VIRTUAL_ENV"] = "/venv"
    root = "/venv/lib/python3.12/site-packages/nvidia/cu13"
    toolkit(machine, "13.0.88", root, on_path=False)
    assert listed(machine) == [(root, "13.0.88", "wheel")]


@pytest.mark.parametrize(
    "script",
    [
        None,
        'exec /opt/sdk/bin/nvcc "$@"',
        '# was /usr/bin/nvcc\n"/opt/sdk/bin/nvcc" -O2 $@',
        'export TOP=/opt/sdk\nexec "${TOP}/bin/nvcc" "$@"',
        'exec "$(dirname "$0")/../../../opt/sdk/bin/nvcc" "$@"',
    ],
)
def test_a_link_or_wrapper_is_not_a_second_toolkit(machine, script):
    toolkit(machine, "13.0.88", "/opt/sdk", on_path=False)
    machine.env["CUDA_HOME"] = "/usr/local"
    machine.link("/usr/local/lib64", "/opt/sdk/lib64")
    if script:
        machine.write("/usr/local/bin/nvcc", f"#!/bin/sh\n{script}\n")
    else:
        machine.link("/usr/local/bin/nvcc", "/opt/sdk/bin/nvcc")
    assert listed(machine) == [("/opt/sdk", "13.0.88", "archive")]


def test_wrappers_that_start_each_other_are_given_up_on(machine):
    machine.write("/usr/local/bin/nvcc", "#!/bin/sh\nexec /usr/bin/nvcc\n")
    machine.write("/usr/bin/nvcc", "#!/bin/sh\nexec /usr/local/bin/nvcc\n")
    report = machine.doctor()
    assert report.problems == {}
    assert "nvcc-too-old-for-gpu" in report.skipped


def test_ccache_is_looked_past(machine):
    root = toolkit(machine, "12.4.131")
    gcc(machine, "12.2.0", is_default=True)
    gcc(machine, "13.3.0")
    machine.write("/usr/bin/ccache", program())
    for name in ("nvcc", "gcc"):
        machine.link(f"/usr/lib/ccache/{name}", "../../bin/ccache")
    machine.env["PATH"] = "/usr/lib/ccache:" + machine.env["PATH"]
    assert listed(machine) == [(root, "12.4.131", "archive")]
    assert [found[:2] for found in listed(machine, "gcc")] == [
        ("/usr/bin/gcc", "12.2.0"),
        ("/usr/bin/gcc-13", "13.3.0"),
    ]


def test_the_real_gcc_has_the_version_that_it_prints():
    printed = subprocess.check_output(["/usr/bin/gcc", "-dumpfullversion"], text=True).strip()
    found = Report(accelup("doctor", "--json")).components("gcc")
    assert (found[0]["path"], found[0]["version"]) == ("/usr/bin/gcc", printed)


def test_a_real_nvcc_has_the_version_that_it_prints():
    nvcc = real_toolkit_file("nvcc")
    printed = re.search(r", V([\d.]+)", subprocess.check_output([nvcc, "--version"], text=True))
    facts = accelup("snapshot", "--keep-names", env={"PATH": str(nvcc.parent)}).out
    assert f'"version": "{printed[1]}"' in facts[facts.index('"toolkits"') :]
