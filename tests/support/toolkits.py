"""CUDA toolkits and host compilers for test machines, with the files that accelup reads."""

import os
from pathlib import Path

import pytest

from support.binaries import program


def nvcc_file(version):
    release = ".".join(version.split(".")[:2])
    return program(text=[f"Cuda compilation tools, release {release}, V{version}\n"])


def toolkit(machine, version, root=None, *, newest_gcc=13, noexcept=(), on_path=True):
    root = root or "/usr/local/cuda-" + ".".join(version.split(".")[:2])
    machine.write(f"{root}/bin/nvcc", nvcc_file(version))
    machine.write(
        f"{root}/include/crt/host_config.h",
        f"#if __GNUC__ >= 4\n#endif\n#if __GNUC__ > {newest_gcc}\n#error unsupported\n#endif\n"
        "#if (__clang_major__ >= 18) || (__clang_major__ < 3)\n#endif\n",
    )
    machine.write(
        f"{root}/include/crt/math_functions.h",
        "".join(
            f"extern double {name}(double x){' noexcept (true)' * (name in noexcept)};\n"
            for name in ("rsqrt", "sinpi", "cospi")
        ),
    )
    if not machine.at("/usr/bin/gcc").exists():
        machine.write("/usr/bin/gcc", program())
    if on_path:
        machine.env["PATH"] = f"{root}/bin:{machine.env['PATH']}"
    return root


def gcc(machine, version, *, is_default=False, has_cxx=True):
    """In Debian's layout."""
    major = version.split(".")[0]
    machine.folder(f"/usr/lib/gcc/x86_64-linux-gnu/{major}")
    for name in ("gcc", "g++") if has_cxx else ("gcc",):
        machine.write(f"/usr/bin/x86_64-linux-gnu-{name}-{major}", program(text=[version]))
        machine.link(f"/usr/bin/{name}-{major}", f"x86_64-linux-gnu-{name}-{major}")
        if is_default:
            machine.link(f"/usr/bin/{name}", f"{name}-{major}")


def real_toolkit_file(name):
    """From the toolkit at CUDA_HOME or in the usual places. Skips the test if there is none."""
    for root in filter(None, (os.environ.get("CUDA_HOME"), "/usr/local/cuda", "/usr")):
        for folder in ("bin", "include", "lib64", "lib", "targets/x86_64-linux/include"):
            if (file := Path(root, folder, name)).is_file():
                return file
    return pytest.skip(f"no CUDA toolkit with {name}; set CUDA_HOME to one")
