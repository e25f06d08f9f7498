"""Every installation is listed with its exact version, the one in use first."""

from support.machine import HOME, LIB
from support.python import Conda, Venv, unpack_cudnn


def listed(machine, name):
    return [(each["version"], each["source"]) for each in machine.doctor().components(name)]


def defines(prefix, **numbers):
    return "".join(f"#define {prefix}_{name} {number}\n" for name, number in numbers.items())


def test_cudnn(machine):
    Conda(machine)
    Venv(machine).torch()
    machine.shared_library(LIB, "libcudnn.so.8", "8.9.7")
    machine.write("/var/lib/dpkg/info/libcudnn8.list", f"{LIB}/libcudnn.so.8.9.7\n")
    machine.shared_library(machine.env["CONDA_PREFIX"] + "/lib", "libcudnn.so.9", "9.10.2")
    unpack_cudnn(machine, f"{HOME}/Downloads/cudnn-linux-x86_64-archive/lib", "9.14.0")
    machine.shared_library("/opt/cudnn/lib64", "libcudnn.so.7")
    machine.write("/opt/cudnn/include/cudnn.h", defines("CUDNN", MAJOR=7, MINOR=6, PATCHLEVEL=5))
    first, *others = listed(machine, "cudnn")
    assert first == ("9.19.0.56", "wheel")
    assert sorted(others) == [
        ("7.6.5", "archive"),
        ("8.9.7", "apt"),
        ("9.10.2", "conda"),
        ("9.14.0", "archive"),
    ]


def test_nccl(machine):
    Venv(machine).torch()
    machine.shared_library(LIB, "libnccl.so.2", "2.18.5")
    machine.shared_library(f"{HOME}/nccl/build/lib", "libnccl.so.2", "2.27.3")
    versions = [version for version, _ in listed(machine, "nccl")]
    assert (versions[0], sorted(versions[1:])) == ("2.28.9", ["2.18.5", "2.27.3"])


def test_tensorrt(machine):
    machine.shared_library(LIB, "libnvinfer.so.8", "8.6.1")
    machine.shared_library("/opt/tensorrt/lib", "libnvinfer.so.10")
    header = defines("NV_TENSORRT", MAJOR=10, MINOR=3, PATCH=0, BUILD=26)
    machine.write("/opt/tensorrt/include/NvInferVersion.h", header)
    assert sorted(listed(machine, "tensorrt")) == [("10.3.0.26", "archive"), ("8.6.1", "system")]


def test_opencv(machine):
    Venv(machine).opencv()
    machine.shared_library(LIB, "libopencv_core.so.406", "4.6.0")
    machine.shared_library("/usr/local/lib", "libopencv_core.so.408", "4.8.1")
    machine.shared_library("/usr/local/lib", "libopencv_core.so.411", "4.11.0")
    machine.shared_library("/opt/opencv/lib", "libopencv_world.so.500")
    header = defines("CV_VERSION", MAJOR=5, MINOR=0, REVISION=0)
    machine.write("/opt/opencv/include/opencv5/opencv2/core/version.hpp", header)
    first, *others = listed(machine, "opencv")
    assert first == ("4.10.0.84", "wheel")
    assert sorted(others) == [
        ("4.11.0", "source"),
        ("4.6.0", "system"),
        ("4.8.1", "source"),
        ("5.0.0", "source"),
    ]
