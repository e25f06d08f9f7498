"""On a machine with a GPU: each set-up is run for real, and the doctor must have foretold it.

Needs a healthy machine with one GPU, nvcc, and a CUDA PyTorch from pip in the active Python.
"""

import os
import subprocess
from pathlib import Path

import pytest

from support.cli import Report, accelup

CONVOLUTION = """
import sys, torch
torch.backends.cudnn.version()
torch.nn.Conv2d(3, 3, 3).cuda()(torch.ones(1, 3, 8, 8, device="cuda")).sum().item()
print(torch.backends.cudnn.version(), flush=True)
sys.stdin.read()
"""


def variables(**changes):
    return {**os.environ, **changes}


def numbers(text):
    return [int(part) for part in text.split(".") if part.isdigit()]


def with_folder_first(folder):
    rest = os.environ.get("LD_LIBRARY_PATH")
    return variables(LD_LIBRARY_PATH=f"{folder}:{rest}" if rest else str(folder))


def doctor(env, *arguments):
    """Also checks that a snapshot, with its pseudonyms, gives the same findings."""
    report = Report(accelup("doctor", "--json", *arguments, env=env))
    saved = accelup("snapshot", *arguments, env=env).out
    again = Report(accelup("doctor", "--json", "--from", "-", stdin=saved.encode()))
    assert (again.ids, again.problems) == (report.ids, report.problems)
    return report


def run(command, env):
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def convolve(env):
    return run([HEALTHY.json["python"]["path"], "-c", CONVOLUTION], env)


HEALTHY = Report(accelup("doctor", "--json", env=variables()))
if not any(device["vendor"] == "nvidia" for device in HEALTHY.json["devices"]):
    pytest.exit("this suite needs an NVIDIA GPU", 2)
GPU = HEALTHY.json["devices"][0]
TOOLKIT = Path(next(c["path"] for c in HEALTHY.components("cuda") if "nvcc" in c["used_by"]))


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")

    def build(code=GPU["arch"]):
        program = folder / code
        target = f"arch=compute_{code.split('_')[1]},code={code}"
        source = Path(__file__).with_name("kernel.cu")
        if not program.exists():
            subprocess.run(["nvcc", "-gencode", target, "-o", program, source], check=True)
        return program

    return build


def test_the_healthy_machine_has_no_error_or_warning():
    assert doctor(variables()).problems == {}


def test_devices_agree_with_nvidia_smi():
    query = ["--query-gpu=name,compute_cap,driver_version,uuid", "--format=csv,noheader"]
    name, capability, driver, uuid = run(["nvidia-smi", *query], variables())[1].strip().split(", ")
    assert (GPU["name"], GPU["driver"], GPU["uuid"]) == (name, driver, uuid)
    assert GPU["arch"] == "sm_" + capability.replace(".", "")
    assert f"CUDA Version: {GPU['driver_cuda']}" in run(["nvidia-smi"], variables())[1]
    assert uuid not in accelup("snapshot", env=variables()).out


def test_pytorch_maps_the_libraries_that_were_predicted():
    snapshot = accelup("snapshot", "--keep-names", env=variables()).json
    [torch] = [entry for entry in snapshot["entry_points"] if entry["name"] == "torch"]
    predicted = {library["found"]["file"]["real_path"] for library in torch["libraries"]}
    command = [HEALTHY.json["python"]["path"], "-c", CONVOLUTION]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        number = int(process.stdout.readline())
        maps = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
        running = doctor(variables(), "--pid", str(process.pid))
    mapped = {line.split()[-1] for line in maps}
    assert {
        file for file in mapped if Path(file).name.startswith(("libcu", "libnccl"))
    } <= predicted
    for report in (HEALTHY, running):
        cudnn = report.components("cudnn")[0]
        assert os.path.realpath(cudnn["path"]) in mapped
        assert cudnn["version"].startswith(f"{number // 10000}.{number // 100 % 100}.")
    assert running.problems == {}


def test_the_toolkits_own_folder_on_the_path_is_harmless():
    env = with_folder_first(TOOLKIT / "lib64")
    assert convolve(env)[0] == 0
    assert doctor(env).problems == {}


@pytest.mark.parametrize("value", ["", "1", "-1", "none", "0,0", "1,0", "GPU-0123abcd"])
def test_hidden_devices(kernel, value):
    env = variables(CUDA_VISIBLE_DEVICES=value)
    assert run([kernel()], env)[0] == 1
    assert doctor(env).problems == {"visible-devices-hides-gpu": "error"}


@pytest.mark.parametrize("value", ["0", "0,", " 0", "0,1", GPU["uuid"], GPU["uuid"][:12]])
def test_visible_devices(kernel, value):
    env = variables(CUDA_VISIBLE_DEVICES=value)
    assert run([kernel()], env)[0] == 0
    assert "error" not in doctor(env).problems.values()


@pytest.mark.parametrize(
    "place", [Path.symlink_to, lambda to, stub: to.write_bytes(stub.read_bytes())]
)
def test_the_stub_as_libcuda(kernel, tmp_path, place):
    place(tmp_path / "libcuda.so.1", TOOLKIT / "lib64/stubs/libcuda.so")
    env = with_folder_first(tmp_path)
    assert "error 34:" in run([kernel()], env)[1]
    assert doctor(env).problems == {"stub-libcuda-loaded": "error"}


def test_an_older_compat_driver(kernel):
    files = [file.name for file in TOOLKIT.glob("compat/libcuda.so.*.*")]
    if not files or numbers(files[0]) >= numbers(GPU["driver"]):
        pytest.skip("the toolkit has no compat driver older than the one installed")
    env = with_folder_first(TOOLKIT / "compat")
    assert "error 803:" in run([kernel()], env)[1]
    assert doctor(env).problems == {"cuda-compat-shadows-driver": "error"}


def test_an_older_cudnn_on_the_path(tmp_path):
    wheel, *others = HEALTHY.components("cudnn")
    older = [
        cudnn for cudnn in others if numbers(cudnn["version"])[:2] < numbers(wheel["version"])[:2]
    ]
    if not older:
        pytest.skip("there is no system cuDNN older than the wheel's")
    for file in Path(older[0]["path"]).parent.glob("libcudnn*.so*"):
        (tmp_path / file.name).symlink_to(file)
    env = with_folder_first(tmp_path)
    assert "cuDNN version incompatibility" in convolve(env)[1]
    report = doctor(env)
    assert report.problems == {"system-library-shadows-wheel": "error"}
    assert str(tmp_path) in report.fix("system-library-shadows-wheel")


@pytest.mark.parametrize(
    "code", ["sm_80", "sm_120", "compute_100", "compute_80", "sm_90a", "sm_90", "compute_90a"]
)
def test_a_program_built_for_one_target(kernel, code):
    status, said = run([kernel(code)], variables())
    assert status == 0 or "no kernel image" in said
    expected = {"no-code-for-gpu": "error"} if status else {}
    assert doctor(variables(), kernel(code)).problems == expected
    inspected = accelup("inspect", "--json", kernel(code), env=variables())
    works = "yes" if code.startswith("sm") else "jit"
    assert inspected.json["runs_on"] == {GPU["arch"]: "no" if status else works}
    assert inspected.status == status
