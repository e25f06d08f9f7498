"""The GPU code in files that the real nvcc wrote."""

import re
import shutil
import subprocess

import pytest

from support.cli import accelup

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on PATH")

KERNEL = "__global__ void fill(int* to) { *to = 1; }\nvoid launch() { fill<<<1, 1>>>(0); }\n"
MAIN = "void launch();\nint main() { launch(); }\n"
GPUS = ("sm_75", "sm_80", "sm_86", "sm_90")


@pytest.fixture(scope="module")
def release():
    return re.search(r"release ([\d.]+)", subprocess.getoutput("nvcc --version"))[1]


@pytest.fixture
def nvcc(tmp_path):
    (tmp_path / "kernel.cu").write_text(KERNEL)
    (tmp_path / "main.cu").write_text(MAIN)

    def build(command, output="out"):
        subprocess.run(["nvcc", *command.split(), "-o", output], cwd=tmp_path, check=True)
        gpus = [word for gpu in GPUS for word in ("--gpu", gpu)]
        report = accelup("inspect", "--json", tmp_path / output, *gpus).json
        return report["gpu_code"], " ".join(report["runs_on"][gpu] for gpu in GPUS)

    return build


def test_only_the_files_with_kernels_count_in_a_program(nvcc, release):
    code, verdicts = nvcc("-c kernel.cu -gencode arch=compute_80,code=sm_80", "kernel.o")
    assert (code["counts"], verdicts) == ({"sm_80": 1}, "no yes yes no")
    code, verdicts = nvcc("main.cu kernel.o -arch=sm_75")
    assert (code["sass"], code["ptx"]) == (["sm_75", "sm_80"], ["compute_75"])
    assert (code["toolkit"], verdicts) == (release, "no yes yes no")


def test_relocatable_code_is_found(nvcc):
    code, verdicts = nvcc("-c kernel.cu -rdc=true -arch=sm_80")
    assert (code["counts"], verdicts) == ({"sm_80": 1, "compute_80": 1}, "no yes yes jit")


def test_a_compressed_bare_fatbin_is_read(nvcc):
    targets = "-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_86,code=compute_86"
    code, verdicts = nvcc(f"-fatbin kernel.cu -Xfatbin -compress-all {targets}")
    assert (code["counts"], verdicts) == ({"sm_90a": 1, "compute_86": 1}, "no no jit yes")


@pytest.mark.parametrize(
    ("target", "expected"), [("sm_80", "no yes yes no"), ("sm_90a", "no no no yes")]
)
def test_a_bare_cubin_is_read(nvcc, release, target, expected):
    code, verdicts = nvcc(f"-cubin kernel.cu -arch={target}")
    assert (code["sass"], code["toolkit"], verdicts) == ([target], release, expected)
