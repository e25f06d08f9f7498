"""What would stop nvcc, or a build that uses it."""

import pytest

from support.advice import commands, paste, sole
from support.binaries import program
from support.machine import GTX_1080_TI, RTX_5090, T4, Machine
from support.python import Venv, consequences
from support.toolkits import gcc, toolkit

GCC = "gcc-unsupported-by-nvcc"


def cmake_cache(machine, **entries):
    lines = "".join(f"{name}:STRING={value}\n" for name, value in entries.items())
    machine.write("/src/build/CMakeCache.txt", lines)
    return "/src/build"


def test_libraries_without_nvcc_are_a_note_until_cuda_home_names_them(machine):
    machine.working_gpu().shared_library("/opt/cudatoolkit/lib", "libcudart.so.11.0", "11.0.221")
    assert sole(machine.doctor(), "nvcc-missing", "note")["evidence"] == ["no nvcc is on PATH"]
    machine.env["CUDA_HOME"] = "/opt/cudatoolkit"
    finding = sole(machine.doctor(), "nvcc-missing", "warning")
    assert "CUDA_HOME is /opt/cudatoolkit, which has no bin/nvcc" in finding["evidence"]


def test_a_wrong_cuda_home_is_pointed_at_the_toolkit(machine):
    root = toolkit(machine.working_gpu(), "12.4.131")
    assert machine.doctor().findings == []
    machine.env["CUDA_HOME"] = "/usr/local/cuda-12.1"
    finding = sole(machine.doctor(), "nvcc-missing", "warning")
    assert commands(finding)[0] == f"export CUDA_HOME={root}"
    assert paste(machine, finding).doctor().findings == []


def test_an_nvcc_that_predates_one_of_the_gpus(machine):
    toolkit(machine.working_gpu(T4, RTX_5090), "12.6.85")
    finding = sole(machine.doctor(), "nvcc-too-old-for-gpu", "warning")
    assert finding["message"] == "nvcc 12.6 cannot compile for sm_120, which came with CUDA 12.8"
    assert "install CUDA toolkit 12.8" in finding["fix"][0]["text"]
    assert machine.doctor("--gpu", "sm_90").findings == []


def test_a_toolkit_that_fits_is_put_first_and_the_old_one_becomes_a_note(machine):
    toolkit(machine.working_gpu(), "11.8.89", on_path=False)
    old = toolkit(machine, "11.3.109")
    finding = sole(machine.doctor(), "nvcc-too-old-for-gpu", "warning")
    finding = sole(paste(machine, finding).doctor(), "nvcc-too-old-for-gpu", "note")
    assert finding["evidence"][0] == f"{old}/bin/nvcc is 11.3.109"


def test_an_old_toolkit_counts_only_once_cuda_home_names_it(machine):
    old = toolkit(machine.working_gpu(), "11.3.109", on_path=False)
    toolkit(machine, "11.8.89")
    assert machine.doctor().findings == []
    machine.env["CUDA_HOME"] = old
    finding = sole(machine.doctor(), "nvcc-too-old-for-gpu", "warning")
    assert paste(machine, finding).doctor().findings == []


def test_a_gpu_newer_than_the_catalog_is_skipped(machine):
    toolkit(machine, "13.0.88")
    report = machine.doctor("--gpu", "sm_150")
    assert report.findings == []
    assert "nvcc-too-old-for-gpu" in report.skipped


def test_a_toolkit_that_dropped_the_gpu_is_replaced(machine):
    toolkit(machine.working_gpu(GTX_1080_TI), "12.9.86")
    assert machine.doctor().findings == []
    toolkit(machine, "13.0.88")
    machine.env["TORCH_CUDA_ARCH_LIST"] = "6.1"
    finding = sole(machine.doctor(), "nvcc-arch-removed")
    assert "TORCH_CUDA_ARCH_LIST" not in str(finding["fix"])
    assert paste(machine, finding).doctor().findings == []


@pytest.mark.parametrize(
    ("name", "bad", "good"),
    [
        ("TORCH_CUDA_ARCH_LIST", "3.5;8.9+PTX", "5.0;8.9+PTX"),
        ("TORCH_CUDA_ARCH_LIST", "Kepler Ada", "Pascal Ada"),
        ("CUDA_ARCH_BIN", "3.0 8.9", "8.9"),
        ("CMAKE_CUDA_ARCHITECTURES", "35-real;89", "native"),
    ],
)
def test_a_list_that_asks_for_a_dropped_architecture(machine, name, bad, good):
    toolkit(machine.working_gpu(), "12.4.131")

    def doctor(value):
        if name.startswith("TORCH"):
            machine.env[name] = value
            return machine.doctor()
        return machine.doctor(cmake_cache(machine, **{name: value}))

    finding = sole(doctor(bad), "nvcc-arch-removed", "warning")
    assert f"{name} is '{bad}'" in finding["evidence"]
    assert f"out of {name}" in finding["fix"][0]["text"]
    assert doctor(good).findings == []


@pytest.mark.parametrize("source", ["CUDA_HOME", "CUDA_PATH", "PATH", "default"])
def test_pytorchs_nvcc_is_of_another_major(machine, source):
    machine.working_gpu().write("/venv/pyvenv.cfg", "home = /usr/bin\nversion = 3.12.3\n")
    machine.write("/venv/bin/python", program())
    site = "/venv/lib/python3.12/site-packages"
    machine.write(
        f"{site}/torch-2.6.0+cu124.dist-info/METADATA", "Name: torch\nVersion: 2.6.0+cu124"
    )
    machine.write(f"{site}/torch/__init__.py", "")
    machine.write(f"{site}/torch/version.py", "__version__ = '2.6.0+cu124'\ncuda = '12.4'\n")
    machine.env["VIRTUAL_ENV"] = "/venv"
    toolkit(machine, "12.6.85", on_path=source.startswith("CUDA"))
    wrong = toolkit(machine, "11.8.89", on_path=source == "PATH")
    if source == "default":
        machine.link("/usr/local/cuda", wrong)
    elif source != "PATH":
        machine.env[source] = wrong
    finding = sole(machine.doctor(), "nvcc-torch-cuda-mismatch", "warning")
    assert finding["evidence"][0].endswith(source)
    assert paste(machine, finding).doctor().findings == []


@pytest.fixture
def new_gcc(machine):
    toolkit(machine.working_gpu(), "12.4.131", newest_gcc=13)
    gcc(machine, "14.2.0", is_default=True)
    return machine


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"NVCC_CCBIN": "/usr/bin/g++-14"},
        {"CUDAHOSTCXX": "g++-14"},
        {"NVCC_PREPEND_FLAGS": "-ccbin=g++-12 -O3 -ccbin /usr/bin"},
        {"NVCC_PREPEND_FLAGS": "-ccbin g++-12", "NVCC_APPEND_FLAGS": "-O3 -ccbin=g++"},
    ],
)
def test_the_newest_gcc_that_nvcc_accepts_is_chosen(new_gcc, variables):
    gcc(new_gcc, "12.3.0")
    gcc(new_gcc, "13.3.0")
    new_gcc.env |= variables
    finding = sole(new_gcc.doctor(), GCC, "warning")
    assert finding["message"] == "nvcc 12.4 accepts GCC up to 13, but would call GCC 14.2.0"
    assert all("/usr/bin/g++-13" in command for command in commands(finding))
    assert paste(new_gcc, finding).doctor().findings == []
    assert ("-O3" in str(new_gcc.env)) == ("-O3" in str(variables))


@pytest.mark.parametrize(("half", "package"), [(None, "g++-13"), ("12.3.0", "g++-12")])
def test_an_older_cxx_compiler_is_installed_first(new_gcc, half, package):
    if half:
        gcc(new_gcc, half, has_cxx=False)
    assert commands(sole(new_gcc.doctor(), GCC, "warning")) == [
        f"sudo apt install {package}",
        f"export NVCC_PREPEND_FLAGS='-ccbin /usr/bin/{package}'",
    ]


def test_a_build_that_has_its_own_host_compiler_is_fine(new_gcc):
    gcc(new_gcc, "13.3.0")
    nvcc = "/usr/local/cuda-12.4/bin/nvcc"
    build = cmake_cache(new_gcc, CMAKE_CUDA_COMPILER=nvcc)
    assert "CMakeCache.txt" in sole(new_gcc.doctor(build), GCC, "warning")["fix"][-1]["text"]
    cmake_cache(new_gcc, CMAKE_CUDA_COMPILER=nvcc, CMAKE_CUDA_HOST_COMPILER="/usr/bin/g++-13")
    assert new_gcc.doctor(build).findings == []


def test_the_toolkits_header_overrules_the_catalog(new_gcc):
    root = toolkit(new_gcc, "12.4.131", newest_gcc=14)
    assert new_gcc.doctor().findings == []
    new_gcc.remove(f"{root}/include/crt/host_config.h")
    sole(new_gcc.doctor(), GCC, "warning")


@pytest.mark.parametrize(
    ("glibc", "noexcept", "clash"),
    [
        ("2.40", [], None),
        ("2.41", [], "sinpi"),
        ("2.41", ["sinpi", "cospi"], None),
        ("2.42", ["sinpi", "cospi"], "rsqrt"),
        ("2.42", ["sinpi", "cospi", "rsqrt"], None),
    ],
)
def test_glibcs_maths_declarations(tmp_path, glibc, noexcept, clash):
    machine = Machine(tmp_path, glibc).working_gpu()
    toolkit(machine, "12.8.93", noexcept=noexcept)
    if clash:
        assert clash in sole(machine.doctor(), "glibc-too-new-for-cuda", "warning")["evidence"][1]
    else:
        assert machine.doctor().findings == []


def test_without_the_maths_header_only_an_old_release_is_known_to_clash(machine):
    machine.remove(toolkit(machine.working_gpu(), "12.8.93") + "/include")
    sole(machine.doctor("--glibc", "2.41"), "glibc-too-new-for-cuda", "warning")
    machine.remove(toolkit(machine, "13.0.88") + "/include")
    report = machine.doctor("--glibc", "2.41")
    assert report.findings == []
    assert "glibc-too-new-for-cuda" in report.skipped


@pytest.mark.parametrize(
    ("cuda", "old", "first"),
    [
        ("12.0.140", "4.6.0", "4.7.0"),
        ("12.4.131", "4.9.0", "4.10.0"),
        ("13.0.88", "4.12.0", "4.13.0"),
    ],
)
def test_opencv_source_that_predates_the_toolkit(machine, cuda, old, first):
    toolkit(machine.working_gpu(), cuda)

    def doctor(version, with_cuda="ON"):
        numbers = zip(("MAJOR", "MINOR", "REVISION"), version.split("."), strict=True)
        header = "".join(f"#define CV_VERSION_{name} {number}\n" for name, number in numbers)
        machine.write("/src/modules/core/include/opencv2/core/version.hpp", header)
        return machine.doctor(cmake_cache(machine, WITH_CUDA=with_cuda))

    finding = sole(doctor(old), "opencv-too-old-for-cuda", "warning")
    assert commands(finding) == [f"git checkout {first}"]
    assert doctor(first).findings == doctor(old, "OFF").findings == []


def test_one_wrong_toolkit_is_one_finding_and_none_if_nothing_points_at_it(tmp_path):
    machine = Machine(tmp_path).working_gpu(GTX_1080_TI, driver="550.54.14")
    venv = Venv(machine)
    venv.bare_torch("2.4.1+cu121", "12.1")
    plain = machine.env["PATH"]
    toolkit(machine, "13.0.88")
    report = machine.doctor()
    assert report.problems == {"nvcc-torch-cuda-mismatch": "warning"}
    caused = consequences(report, "nvcc-torch-cuda-mismatch")
    assert sorted(caused) == ["driver-too-old", "nvcc-arch-removed"]

    machine.env["PATH"] = plain
    machine.link("/usr/local/cuda", "cuda-13.0")
    assert "driver-too-old" not in str(machine.doctor().findings)


def test_an_nvcc_with_no_compiler_at_all(machine):
    root = toolkit(machine.working_gpu(), "12.4.131")
    machine.remove("/usr/bin/gcc")
    finding = sole(machine.doctor(), "host-compiler-missing", "note")
    assert commands(finding) == ["accelup install gcc"]
    build = cmake_cache(machine, WITH_CUDA="ON", CMAKE_CUDA_COMPILER=f"{root}/bin/nvcc")
    sole(machine.doctor(build), "host-compiler-missing", "warning")
    gcc(machine, "12.3.0", is_default=True)
    assert machine.doctor().findings == []
