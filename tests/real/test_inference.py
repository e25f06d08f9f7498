"""ONNX Runtime, CTranslate2 and OpenCV: the prediction against the real process."""

import re

import pytest
from environments import problems, vendor_files

# For CUDA 12, and without a search path of its own.
ONNXRUNTIME = "onnxruntime-gpu==1.22.0"
WITH_LIBRARIES = "onnxruntime-gpu[cuda,cudnn]==1.22.0"
# The provider is loaded before any GPU is asked for. Without a driver it then crashes.
OPEN_SESSION = """
import onnxruntime, onnxruntime.datasets
print(onnxruntime.get_available_providers(), flush=True)
model = onnxruntime.datasets.get_example("mul_1.onnx")
session = onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider"])
"""
USE_BUNDLED_CUDNN = """
import ctypes, ctranslate2
[front] = {line.split()[-1] for line in open("/proc/self/maps") if "libcudnn-" in line}
ctypes.CDLL(front).cudnnCreateTensorDescriptor(ctypes.byref(ctypes.c_void_p()))
"""
OPENCV = ("opencv-python==4.10.0.84", "opencv-python-headless==4.10.0.84")


def not_found_in(run):
    return set(re.findall(r"(lib[\w.]+): cannot open shared object file", run.out + run.err))


def starts_provider(runtime, first=""):
    started = runtime.started_by(first + OPEN_SESSION)
    return any(file.endswith("/libonnxruntime_providers_cuda.so") for file in started)


def skip_if_the_system_supplies(run, what):
    if not not_found_in(run):
        pytest.skip(f"this machine has {what} of its own")


def test_onnxruntime_without_its_libraries(wheels):
    runtime = wheels("onnxruntime", ONNXRUNTIME)
    run = runtime.run(OPEN_SESSION)
    assert runtime.predicted("onnxruntime", "start") <= runtime.run("import onnxruntime").mapped
    if not not_found_in(run):  # The system has CUDA 12 and cuDNN 9.
        assert vendor_files(runtime.started_by(OPEN_SESSION)) <= runtime.predicted("onnxruntime")
        assert problems(runtime.doctor()) == {}
        return
    [name] = not_found_in(run)
    assert name in runtime.missing("onnxruntime")
    report = runtime.doctor()
    [fault] = [id for id in problems(report) if name in report.evidence(id)]
    assert report.problems[fault] == "error"


def test_the_fixes_for_a_bare_onnxruntime_make_its_provider_load(scratch):
    runtime = scratch(ONNXRUNTIME)
    runtime.follow_until_clean()
    assert starts_provider(runtime)


def test_onnxruntime_does_not_look_in_the_wheels_that_it_asked_for(wheels):
    runtime = wheels("onnxruntime", WITH_LIBRARIES)
    run = runtime.run(OPEN_SESSION)
    skip_if_the_system_supplies(run, "CUDA 12")
    [name] = not_found_in(run)
    report = runtime.doctor()
    assert problems(report) == {"library-not-on-search-path": "warning"}
    assert name in report.finding("library-not-on-search-path")["message"]
    assert "preload_dlls()" in report.fix("library-not-on-search-path")
    assert starts_provider(runtime, "import onnxruntime; onnxruntime.preload_dlls()")


def test_onnxruntime_with_its_libraries_on_the_path(wheels):
    runtime = wheels("onnxruntime", WITH_LIBRARIES)
    runtime.variables["LD_LIBRARY_PATH"] = runtime.wheel_folders(
        "cublas", "cudnn", "cufft", "curand", "cuda_runtime", "cuda_nvrtc"
    )
    assert problems(runtime.doctor()) == {}
    started = runtime.started_by(OPEN_SESSION)
    linked = {
        request["found"]["file"]["real_path"]
        for request in runtime.requests("onnxruntime")
        if request["needed_by"].endswith("providers_cuda.so") and request.get("found")
    }
    assert len(vendor_files(linked)) >= 6
    assert vendor_files(linked) <= vendor_files(started) <= runtime.predicted("onnxruntime")


def test_the_cpu_onnxruntime_over_the_gpu_one(scratch):
    runtime = scratch(ONNXRUNTIME)
    runtime.install("onnxruntime==1.22.0")
    assert "CUDAExecutionProvider" not in runtime.run(OPEN_SESSION).out
    report = runtime.doctor()
    assert problems(report) == {"onnxruntime-package-clash": "error"}
    runtime.follow(report.finding("onnxruntime-package-clash"))
    assert "CUDAExecutionProvider" in runtime.run(OPEN_SESSION).out.split("\n")[0]


def test_ctranslate2_with_the_wrong_cudnn(scratch):
    translator = scratch("ctranslate2==4.4.0", "nvidia-cudnn-cu12==9.29.0.40")
    imported = translator.run("import ctranslate2").mapped
    predicted = translator.predicted("ctranslate2", "start")
    assert predicted <= imported
    assert vendor_files(imported) == vendor_files(predicted)
    run = translator.run(USE_BUNDLED_CUDNN)
    skip_if_the_system_supplies(run, "cuDNN 8")
    assert not_found_in(run) == {"libcudnn_ops_infer.so.8"}
    report = translator.doctor()
    assert report.problems["cudnn-major-mismatch"] == "error"
    assert "opens libcudnn_ops_infer.so.8" in report.evidence("cudnn-major-mismatch")
    translator.follow_until_clean()
    opened = translator.run("import ctranslate2, ctypes; ctypes.CDLL('libcublas.so.12')")
    assert vendor_files(opened.mapped) == vendor_files(translator.predicted("ctranslate2"))


def test_ctranslate2_with_the_right_cudnn(wheels):
    translator = wheels("ctranslate2", "ctranslate2==4.5.0", "nvidia-cudnn-cu12==9.1.0.70")
    translator.follow_until_clean()
    run = translator.run(USE_BUNDLED_CUDNN)
    assert any("libcudnn_ops.so.9" in file for file in run.mapped)
    assert vendor_files(run.mapped) <= translator.predicted("ctranslate2")


def test_two_opencv_wheels(scratch):
    opencv = scratch(OPENCV[0])
    opencv.install(OPENCV[1])
    run = opencv.run(
        "import cv2; print(cv2.version.headless, cv2.cuda.getCudaEnabledDeviceCount())"
    )
    assert run.out.split()[:2] == ["True", "0"]
    assert opencv.predicted("opencv") <= run.mapped
    report = opencv.doctor()
    assert problems(report) == {"multiple-opencv-wheels": "warning"}
    assert "from opencv-python-headless is there now" in report.evidence("multiple-opencv-wheels")
    assert report.finding("opencv-built-without-cuda")["severity"] == "note"
    opencv.follow_until_clean()
    assert opencv.run("import cv2; cv2.resize").status == 0


def test_removing_one_of_two_opencv_wheels_breaks_the_other(scratch):
    opencv = scratch(*OPENCV)
    opencv.uninstall("opencv-python")
    assert opencv.run("import cv2; cv2.resize").status != 0
    assert problems(opencv.doctor()) == {"library-missing": "error"}
    opencv.follow_until_clean()
    assert opencv.run("import cv2; cv2.resize").status == 0
