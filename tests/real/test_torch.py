"""What the doctor predicts for PyTorch is what the process loads, or fails on."""

import contextlib
import subprocess
from pathlib import Path

import pytest
from environments import HOPPER, problems, vendor_files

from support.cli import Report, accelup

# One that relies on RPATHs and one that preloads its libraries by path.
RELEASES = {
    "2.4": ("torch==2.4.1", "torchvision==0.19.1", "numpy"),
    "2.16": ("torch==2.16.0", "torchvision==0.29.2", "numpy"),
}
# These make cuDNN open its parts, and need no GPU.
USE_CUDNN = """
import ctypes, torch
cudnn = ctypes.CDLL("libcudnn.so.9")
print(cudnn.cudnnGetVersion(), flush=True)
for part in ("Ops", "Cnn", "Adv"):
    getattr(cudnn, f"cudnn{part}VersionCheck")()
"""


@pytest.fixture(params=RELEASES)
def torch(request, wheels):
    return wheels("torch", *RELEASES[request.param])


@pytest.fixture
def old_torch(wheels):
    return wheels("torch", *RELEASES["2.4"])


@pytest.fixture
def other_cudnn(wheels):
    return wheels("cudnn", "--no-deps", "nvidia-cudnn-cu12==9.29.0.40").wheel_folders("cudnn")


def cudnn_number(version):
    major, minor, patch = map(int, version.split(".")[:3])
    return str(major * 10000 + minor * 100 + patch)


def parts_opened_by_front(environment):
    return {
        request["found"]["file"]["real_path"]
        for request in environment.requests("torch")
        if Path(request["needed_by"]).name == "libcudnn.so.9"
        and request["name"].startswith("libcudnn_")
        and request["name"] != "libcudnn_ext.so.9"
    }


@contextlib.contextmanager
def running(environment, code):
    command = [environment.python, "-c", code + "\nprint('ready', flush=True); input()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment.env, **pipes) as process:
        try:
            assert "ready\n" in iter(process.stdout.readline, "")
            yield str(process.pid)
        finally:
            process.kill()


def test_a_fresh_installation_has_no_problem(torch):
    assert problems(torch.doctor()) == {}


def test_import_loads_the_predicted_files(torch):
    mapped = torch.run("import torch").mapped
    predicted = torch.predicted("torch", "start")
    assert predicted <= mapped
    assert vendor_files(mapped) == vendor_files(predicted)
    assert all(file.startswith(str(torch.site)) for file in vendor_files(mapped))


def test_the_cudnn_that_is_listed_first_is_the_one_that_answers(torch):
    run = torch.run(USE_CUDNN)
    first = torch.doctor().components("cudnn")[0]
    assert run.out.split()[0] == cudnn_number(first["version"])
    assert first["used_by"] == ["torch"]
    assert len(parts_opened_by_front(torch)) == 4
    assert parts_opened_by_front(torch) <= vendor_files(run.mapped) <= torch.predicted("torch")


def test_the_gpus_that_it_supports_are_those_that_it_lists(torch):
    listed = torch.run("import torch; print(torch._C._cuda_getArchFlags())").out.split("\n")[0]
    for gpu, fault in (("sm_50", "gpu-too-old-for-wheel"), ("sm_120", "gpu-too-new-for-wheel")):
        found = problems(torch.doctor("--gpu", gpu, "--driver", "580.65.06"))
        assert found == ({} if gpu in listed.split() else {fault: "error"})


def test_cudnn_takes_its_parts_from_the_search_path(old_torch, other_cudnn):
    old_torch.variables["LD_LIBRARY_PATH"] = other_cudnn
    run = old_torch.run(USE_CUDNN)
    assert run.out.split()[0] == "92900"
    assert f"{other_cudnn}/libcudnn_graph.so.9" in run.mapped
    assert parts_opened_by_front(old_torch) <= vendor_files(run.mapped)
    assert vendor_files(run.mapped) <= old_torch.predicted("torch")
    assert problems(old_torch.doctor()) == {"system-library-shadows-wheel": "warning"}
    old_torch.follow_until_clean()
    assert old_torch.run(USE_CUDNN).out.split()[0] == "90100"


def test_an_older_cudnn_on_the_path_is_refused(wheels, old_torch):
    torch = wheels("torch", "torch==2.7.1", "numpy")
    torch.variables["LD_LIBRARY_PATH"] = old_torch.wheel_folders("cudnn")
    run = torch.run("import torch; torch.backends.cudnn.version()")
    assert "compiled  against (9, 5, 1) but found runtime version (9, 1, 0)" in run.err
    report = torch.doctor()
    assert problems(report) == {"system-library-shadows-wheel": "error"}
    message = report.finding("system-library-shadows-wheel")["message"]
    assert message == "PyTorch will load cuDNN 9.1, but was built for 9.5"
    torch.follow_until_clean()
    assert torch.run("import torch; print(torch.backends.cudnn.version())").out[:5] == "90501"


def test_a_front_library_with_an_rpath_still_gets_foreign_engines(wheels, old_torch):
    torch = wheels("torch", *RELEASES["2.16"])
    torch.variables["LD_LIBRARY_PATH"] = old_torch.wheel_folders("cudnn")
    run = torch.run(USE_CUDNN)
    assert parts_opened_by_front(torch) <= vendor_files(run.mapped) <= torch.predicted("torch")
    assert problems(torch.doctor()) == {"system-library-shadows-wheel": "error"}


def test_an_old_nvjitlink_on_the_path_breaks_the_import(old_torch, wheels):
    linker = wheels("nvjitlink", "nvidia-nvjitlink-cu12==12.0.140").wheel_folders("nvjitlink")
    old_torch.variables["LD_LIBRARY_PATH"] = linker
    symbol = old_torch.run("import torch").err.split("undefined symbol: ")[1].split(",")[0]
    assert symbol.startswith("__nvJitLink")
    report = old_torch.doctor()
    assert problems(report) == {"system-library-shadows-wheel": "error"}
    assert f"{linker}/libnvJitLink.so.12 lacks" in report.evidence("system-library-shadows-wheel")
    assert symbol in accelup("snapshot", "--python", old_torch.python, env=old_torch.env).out
    old_torch.follow_until_clean()
    assert old_torch.run("import torch").status == 0


@pytest.mark.parametrize(
    ("change", "code", "error", "fault"),
    [
        (
            "nvidia-nvjitlink-cu12==12.0.140",
            "import torch",
            "undefined symbol: __nvJitLink",
            "nvidia-wheel-version-skew",
        ),
        (
            "nvidia-cudnn-cu12==9.0.0.312",
            "import torch; torch.backends.cudnn.version()",
            "cuDNN version incompatibility",
            "cudnn-older-than-build",
        ),
    ],
)
def test_a_wheel_that_is_too_old_is_named_and_mended(scratch, change, code, error, fault):
    torch = scratch(*RELEASES["2.4"])
    torch.install("--no-deps", change)
    assert error in torch.run(code).err
    assert problems(torch.doctor()) == {fault: "error"}
    torch.follow_until_clean()
    assert torch.run(code).status == 0


def test_torchvision_for_another_release(scratch):
    torch = scratch(*RELEASES["2.4"])
    torch.install("--no-deps", "torchvision==0.22.1")
    assert torch.run("import torchvision").status != 0
    assert problems(torch.doctor()) == {"torch-torchvision-mismatch": "error"}


def test_an_extension_for_another_release(scratch):
    torch = scratch(*RELEASES["2.4"])
    torch.install("--no-deps", "xformers==0.0.29.post3")
    load = f"import torch; torch.ops.load_library('{torch.site}/xformers/_C.so')"
    symbol = torch.run(load).err.split("undefined symbol: ")[1].strip()
    report = torch.doctor()
    assert problems(report) == {"torch-extension-abi-mismatch": "error"}
    assert symbol in report.evidence("torch-extension-abi-mismatch")
    torch.follow_until_clean()
    assert torch.run(load).status == 0


def test_nccl_for_two_cuda_majors(scratch):
    torch = scratch(*RELEASES["2.16"])
    torch.install("nvidia-nccl-cu12==2.20.5")
    assert "undefined symbol: nccl" in torch.run("import torch").err
    report = torch.doctor()
    assert problems(report) == {"mixed-cuda-major-wheels": "error"}
    assert "the copy from nvidia-nccl-cu12 is there" in report.evidence("mixed-cuda-major-wheels")
    torch.follow_until_clean()
    assert torch.run("import torch").status == 0


def test_a_running_process_is_read_from_its_maps(torch):
    with running(torch, USE_CUDNN) as pid:
        saved = accelup("snapshot", "--keep-names", "--pid", pid).json
        reports = [
            Report(accelup("doctor", "--json", "--pid", pid, "--gpu", gpu, *HOPPER[2:]))
            for gpu in ("t4", "h100")
        ]
        maps = Path(f"/proc/{pid}/maps").read_text()
    [process] = [entry for entry in saved["entry_points"] if entry["kind"] == "process"]
    files = {request["found"]["file"]["path"] for request in process["libraries"]}
    assert vendor_files(files) == vendor_files(line.split()[-1] for line in maps.splitlines())
    for report in reports:
        assert problems(report) == {}
        assert report.components("cudnn")[0]["path"].startswith(str(torch.site))


def test_a_running_process_shows_the_path_that_it_was_started_with(old_torch, other_cudnn):
    old_torch.variables["LD_LIBRARY_PATH"] = other_cudnn
    with running(old_torch, USE_CUDNN) as pid:
        report = Report(accelup("doctor", "--json", "--pid", pid, *HOPPER))
    assert problems(report) == {"system-library-shadows-wheel": "warning"}
    assert f"remove {other_cudnn} from LD_LIB" in report.fix("system-library-shadows-wheel")


def test_condas_cpu_build(conda):
    torch = conda("pytorch-cpu", "python=3.11", "pytorch-cpu")
    run = torch.run("import torch, platform; print(torch.__version__, platform.python_version())")
    assert torch.predicted("torch", "start") <= run.mapped
    assert vendor_files(run.mapped) == vendor_files(torch.predicted("torch")) == set()
    report = torch.doctor()
    assert problems(report) == {"cpu-only-wheel": "warning"}
    [listed] = report.components("torch")
    assert (listed["version"], listed["source"]) == (run.out.split()[0], "conda")
    saved = accelup("snapshot", "--python", torch.python, env=torch.env).json
    assert run.out.split()[1] in str(saved["python"])
