import pytest

from support.python import Conda, Site, Venv, commands, consequences, remarks, unpack_cudnn

MIXED = "mixed-cuda-major-wheels"
ONNX = "onnxruntime-package-clash"
OPENCV = "multiple-opencv-wheels"


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu())


@pytest.fixture
def system_cuda(machine):
    for name in ("libcublasLt.so.12", "libcudart.so.12"):
        machine.shared_library("/opt/lib", name)
    machine.env["LD_LIBRARY_PATH"] = unpack_cudnn(machine, "/opt/lib", "9.8.0")


def test_wheels_of_another_major_overwrote_pytorchs(machine, venv):
    venv.torch().nvidia_wheel("nvidia-nccl-cu13", "2.27.7", "nccl", "libnccl.so.2")
    venv.cudnn_wheel("9.13.0.50", cuda=13)
    report = machine.doctor()
    assert report.problems == {MIXED: "error"}
    assert "libnccl.so.2, and the copy from nvidia-nccl-cu13 is there" in report.evidence(MIXED)
    assert commands(report, MIXED) == [
        f"{venv.pip} uninstall -y nvidia-cudnn-cu12 nvidia-cudnn-cu13 "
        "nvidia-nccl-cu12 nvidia-nccl-cu13",
        f"{venv.pip} install nvidia-cudnn-cu12==9.19.0.56 nvidia-nccl-cu12==2.28.9",
    ]


def test_the_right_wheel_won(machine, venv):
    venv.nvidia_wheel("nvidia-nccl-cu13", "2.27.7", "nccl", "libnccl.so.2", exports=["ncclOld"])
    venv.torch()
    report = machine.doctor()
    assert report.problems == {MIXED: "warning"}
    assert "the copy from nvidia-nccl-cu12 is there" in report.evidence(MIXED)


def test_two_majors_that_share_no_library(machine, venv):
    venv.torch().nvidia_wheel("nvidia-cublas-cu11", "11.11.3.6", "cublas", "libcublas.so.11")
    assert remarks(machine.doctor()) == []


def test_two_majors_without_records(machine, venv):
    for name in ("nvidia-cublas-cu11", "nvidia-cublas-cu12", "nvidia-nccl-cu12"):
        venv.install(name, "2.29.3", record=False)
    assert remarks(machine.doctor()) == []
    venv.install("nvidia-nccl-cu13", "2.29.7", record=False)
    assert machine.doctor().problems == {MIXED: "warning"}


def test_the_cpu_onnxruntime_came_last(machine, venv):
    venv.onnxruntime("onnxruntime-gpu")
    venv.onnxruntime("onnxruntime")
    report = machine.doctor()
    assert report.problems == {ONNX: "error"}
    assert consequences(report, ONNX) == ["cpu-only-wheel"]
    assert commands(report, ONNX) == [
        f"{venv.pip} uninstall -y onnxruntime onnxruntime-gpu",
        f"{venv.pip} install onnxruntime-gpu==1.22.0",
    ]


def test_the_gpu_onnxruntime_came_last(machine, venv, system_cuda):
    venv.onnxruntime("onnxruntime")
    venv.onnxruntime("onnxruntime-gpu")
    assert machine.doctor().problems == {ONNX: "warning"}


def test_onnxruntime_beside_its_add_ons(machine, venv, system_cuda):
    venv.onnxruntime("onnxruntime-gpu")
    venv.install("onnxruntime-extensions", "0.14.0")
    assert remarks(machine.doctor()) == []


@pytest.mark.parametrize(
    ("names", "fault"),
    [
        (("onnxruntime", "onnxruntime-gpu"), ONNX),
        (("opencv-python", "opencv-contrib-python"), OPENCV),
    ],
)
def test_clashes_show_in_the_metadata_alone(machine, venv, names, fault):
    for name in names:
        venv.install(name, "1.22.0", record=False)
    assert machine.doctor().problems == {fault: "warning"}


def test_two_opencv_wheels(machine, venv):
    venv.opencv("opencv-contrib-python")
    venv.opencv("opencv-python-headless", "4.5.4.58")
    report = machine.doctor()
    assert report.problems == {OPENCV: "warning"}
    assert commands(report, OPENCV) == [
        f"{venv.pip} uninstall -y opencv-contrib-python opencv-python-headless",
        f"{venv.pip} install opencv-contrib-python==4.10.0.84",
    ]
    assert report.components("opencv")[0]["version"] == "4.5.4.58"


def test_condas_opencv_registers_twice(machine):
    conda = Conda(machine)
    for name in ("opencv-python", "opencv-python-headless"):
        conda.opencv(name, installer="conda")
    assert machine.doctor().problems == {}


def test_a_wheel_in_front_of_a_cuda_build(machine, venv):
    Site(machine, "/opt/opencv/python").opencv(None, cuda="YES (ver 12.8, CUFFT CUBLAS)")
    venv.write("opencv.pth", "/opt/opencv/python\n")
    assert remarks(machine.doctor()) == []
    venv.opencv()
    report = machine.doctor()
    assert (remarks(report), report.problems) == ([OPENCV], {OPENCV: "warning"})
    assert commands(report, OPENCV) == [f"{venv.pip} uninstall -y opencv-python"]


@pytest.mark.parametrize("other", ["opencv-python", "opencv-contrib-python"])
def test_of_two_opencv_wheels_a_server_gets_the_headless(machine, venv, other):
    venv.opencv("opencv-python-headless")
    venv.opencv(other, needs=["libxcb.so.1"])
    report = machine.doctor()
    assert report.problems == {OPENCV: "error"}
    assert commands(report, OPENCV) == [
        f"{venv.pip} uninstall -y {other} opencv-python-headless",
        f"{venv.pip} install {other}-headless==4.10.0.84",
    ]
