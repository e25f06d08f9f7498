"""Reading tools' output under --from. The samples are made up, in the tools' formats."""

import random

import pytest

from support.cli import accelup
from support.pastes import (
    SAMPLES,
    devices_in,
    doctor_on,
    forms_that_differ,
    npu_smi_with,
    run_on,
    sample,
)

MIB = 1 << 20
NAMES = sorted(file.stem for file in SAMPLES.iterdir())
# The number of devices; the first one's name, arch, MiB, driver and its CUDA; and the system.
READINGS = {
    "smi-295": (1, "Tesla M2090", "sm_20", 5375, "295.59", None, None),
    "smi-384": (2, "GeForce GTX 106...", "sm_61", 6072, "384.111", None, "linux"),
    "smi-472-windows": (1, "NVIDIA GeForce ...", None, 4096, "472.12", "11.4", "windows"),
    "smi-535-mig": (1, "NVIDIA A30", "sm_80", None, "535.161.08", "12.2", "linux"),
    "smi-550": (1, "NVIDIA GeForce RTX 4070", "sm_89", 12282, "550.107.02", "12.4", "linux"),
    "smi-572-wsl": (1, "NVIDIA GeForce RTX 5070 ...", "sm_120", 12227, "572.70", "12.8", "wsl"),
    "smi-610": (1, "NVIDIA RTX 6000 Ada Gene...", "sm_89", 49140, "610.43.02", "13.3", "linux"),
    "smi-jetson": (1, "Orin (nvgpu)", "sm_87", None, "540.3.0", "12.2", "linux"),
    "smi-xml": (1, "NVIDIA Graphics Device", "sm_90", 81559, "545.23.08", "12.3", "linux"),
    "smi-query": (1, "NVIDIA RTX A4000", "sm_86", 16376, "537.42", "12.2", "windows"),
    "device-query": (2, "NVIDIA GeForce RTX 4070", "sm_89", 12001, None, "12.4", None),
    "npu-smi": (2, "910B3", "Ascend910B3", 65536, "24.1.rc3", None, None),
    "rocminfo": (1, "Radeon RX 7900 XTX", "gfx1100", 24560, "6.8.5", None, "linux"),
    "collect-env": (1, "NVIDIA GeForce RTX 4070", "sm_89", None, "550.107.02", None, "linux"),
    "collect-env-vllm": (2, "NVIDIA A100-SXM4-80GB", "sm_80", None, "560.35.05", None, "linux"),
    "collect-env-windows": (
        *(1, "NVIDIA GeForce RTX 3050 Laptop GPU", "sm_86"),
        *(None, "546.30", None, "windows"),
    ),
}


def system_in(text):
    system = run_on(text, "snapshot").json["system"]
    is_guess = system["kernel"].get("unknown", {}).get("key") == "paste.no_system"
    return {**system, "os": None if is_guess else system["os"]}


def packages_in(text):
    python = run_on(text, "snapshot").json["python"]["value"]
    return {package["name"]: package["version"] for package in python.get("packages", [])}


def plan_for(text, *specs):
    return {p["name"]: p for p in run_on(text, "plan", *specs, "--json").json["packages"]}


@pytest.mark.parametrize("name", READINGS)
def test_each_tool_gives_its_readings(name):
    devices = devices_in(sample(name))
    first = devices[0]
    memory = first["memory_bytes"] and first["memory_bytes"] // MIB
    seen = (len(devices), first["name"], first["arch"], memory, first["driver"])
    assert (*seen, first["driver_cuda"], system_in(sample(name))["os"]) == READINGS[name]
    for command in ("devices", "doctor"):
        shown = run_on(sample(name), command).out
        assert all(fact in shown for fact in (first["name"], first["driver"]) if fact)


@pytest.mark.parametrize("name", NAMES)
def test_every_form_reads_like_the_clean_text(name):
    assert forms_that_differ(sample(name)) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_snapshot_of_a_paste_is_judged_like_the_paste(name, tmp_path):
    stored = run_on(sample(name), "snapshot").out
    assert doctor_on(stored).findings == doctor_on(sample(name)).findings
    assert doctor_on(stored).skipped == doctor_on(sample(name)).skipped
    (tmp_path / "报告 1.json").write_text(stored)
    assert accelup("diff", SAMPLES / f"{name}.txt", tmp_path / "报告 1.json").status == 0


def test_diff_compares_two_pastes():
    outcome = accelup("diff", SAMPLES / "smi-550.txt", SAMPLES / "smi-610.txt", "--json")
    assert {"fact": "driver", "left": "550.107.02", "right": "610.43.02"} in outcome.json[
        "differences"
    ]


def test_collect_env_describes_the_system_and_software():
    system = system_in(sample("collect-env-vllm"))
    assert (system["distro"], system["distro_version"]) == ("rocky", "9.4")
    assert (system["architecture"], system["glibc"]) == ("x86_64", {"value": "2.34"})
    report = doctor_on(sample("collect-env"), sample("nvcc"))
    assert report.json["python"] == {"path": None, "version": "3.12.3", "kind": None}
    assert [(c["name"], c["version"], c["path"]) for c in report.json["components"]] == [
        ("torch", "2.6.0+cu124", None),
        ("torchvision", "0.21.0", None),
        ("cuda", "12.4.131", None),
        ("cuda", "12.4.127", None),
        ("cudnn", "8.9.7", "/usr/lib/x86_64-linux-gnu/libcudnn.so.8.9.7"),
        ("cudnn", "9.1.0.70", None),
        ("gcc", "13.2.0", None),
    ]
    assert system_in(sample("collect-env"))["distro_version"] == "24.04"


@pytest.mark.parametrize("order", [1, -1])
def test_tools_that_show_one_gpu_make_one_device(order):
    cut = sample("smi-550").replace("RTX 4070", "RTX...")
    devices = devices_in("".join([cut, sample("collect-env"), sample("device-query")][::order]))
    assert [(d["name"], d["bus_id"], d["driver"]) for d in devices] == [
        ("NVIDIA GeForce RTX 4070", "0000:2d:00.0", "550.107.02"),
        ("Quadro P620", "0000:04:00.0", "550.107.02"),
    ]


@pytest.mark.parametrize(
    ("name", "arch"),
    [
        ("Tesla V100S-PCI...", "sm_70"),
        ("NVIDIA Tesla V1...", "sm_70"),
        ("Quadro RTX 4000 with Max...", "sm_75"),
        ("GeForce GTX TIT...", None),
        ("GeForce GT 730", None),
    ],
)
def test_a_name_gives_an_architecture_only_if_it_fits_one(name, arch):
    (device,) = devices_in(sample("smi-550").replace("NVIDIA GeForce RTX 4070", name))
    assert (device["name"], device["arch"]) == (name, arch)


def test_each_vendor_keeps_its_own_devices_and_driver():
    devices = devices_in(sample("npu-smi") + sample("smi-550") + sample("rocminfo"))
    assert [(device["vendor"], device["driver"]) for device in devices] == [
        ("nvidia", "550.107.02"),
        *[("ascend", "24.1.rc3")] * 2,
        ("amd", "6.8.5"),
    ]


def test_of_two_runs_the_last_counts_and_the_report_says_so():
    report = doctor_on(sample("smi-384"), sample("smi-550"))
    assert [device["driver"] for device in report.json["devices"]] == ["550.107.02"]
    assert "more than once" in report.evidence("input-unreadable")
    assert doctor_on(sample("smi-550"), sample("smi-550")).ids == []


@pytest.mark.parametrize(
    ("name", "mangle"),
    [
        ("smi-384", lambda text: text.replace("\n", " ")),
        ("smi-384", lambda text: text.replace("\n", "\n2026-03-01T10:00:00Z ")),
        ("smi-384", lambda text: text[text.index("|   0") :]),
        ("smi-384", lambda text: text.replace("00000000:01:00.0", "xxxx")),
        ("smi-xml", lambda text: text.replace("\n", "")),
        ("smi-xml", lambda text: text[: text.index("<bar1")]),
        ("smi-xml", lambda text: text[text.index("<gpu id") :]),
        ("smi-query", lambda text: text + "NPU ID : 0\nProduct Name : IT21HMDB"),
        ("npu-smi", lambda text: text[text.index("| 2 ") :]),
        ("npu-smi", lambda text: text.replace("     910B3", " | 910B3")),
    ],
)
def test_a_mangled_table_still_gives_its_devices(name, mangle):
    def facts(text):
        return [(d["name"], d["arch"], d["memory_bytes"]) for d in devices_in(text)]

    assert facts(mangle(sample(name))) == facts(sample(name))


@pytest.mark.parametrize(
    "text",
    [
        "torch          2.5.1+cu121\nopencv_python  4.10.0.84",
        "Package Version Build\n------- -------\nopencv-python 4.10.0.84 1\ntorch 2.5.1+cu121",
        "-e git+ssh://host/x.git#egg=x\nOpenCV.Python==4.10.0.84\ntorch==2.5.1+cu121",
        "opencv-python==4.10.0.84\ntorch @ file:///w/torch-2.5.1%2Bcu121-cp312-none-any.whl#a=1",
        "# Name  Version  Build  Channel\nblas 1.0 mkl\nopencv-python 4.10.0.84 pypi_0 pypi\n"
        "torch 2.5.1+cu121 pypi_0 pypi",
        "Package Version\nopencv-python 4.10.0.84\nours unknown\ntorch 2.5.1+cu121",
        "torch 2.5.1+cu121\nPackage Version\nopencv-python 4.10.0.84\npillow 11.0.0",
        "opencv-python=4.10.0.84=pypi_0\ntorch=2.5.1+cu121=pypi_0",
        "dependencies:\n  - pip:\n      - opencv-python==4.10.0.84\n      - torch==2.5.1+cu121",
    ],
)
def test_each_way_to_list_packages_reads_alike(text):
    assert packages_in(text) == {"opencv-python": "4.10.0.84", "torch": "2.5.1+cu121"}


def test_a_later_list_replaces_an_earlier_but_a_stray_line_does_not():
    twice = "onnxruntime 1.20.1\n$ pip list | grep onnx\nonnxruntime-gpu 1.20.1\n"
    assert packages_in(twice) == {"onnxruntime-gpu": "1.20.1"}
    assert (
        packages_in(sample("pip-list") + "The README asks for\ntorch==1.13.1")["torch"] == "2.6.0"
    )


def test_a_plan_fits_the_pasted_driver_and_python():
    assert plan_for(sample("smi-550"), "cuda")["cuda"]["version"].startswith("12.4")
    assert plan_for(sample("smi-472-windows"), "torch")["torch"]["variant"] == "cu118"
    assert plan_for(sample("rocminfo"), "torch@rocm")["torch"]["variant"].startswith("rocm")
    assert run_on(sample("npu-smi"), "plan", "cuda").status == 1
    assert run_on(sample("collect-env"), "plan", "torch@1.13").status == 1
    matched = plan_for(sample("smi-610") + sample("pip-list"), "--match-python")
    assert matched["cuda"]["version"].startswith("12.4")


def test_a_plan_keeps_to_the_cuda_that_device_query_shows_and_names_its_guesses():
    text = sample("device-query")
    assert plan_for(text, "cuda")["cuda"]["version"].startswith("12.4")
    shown = " ".join(run_on(text, "plan", "cuda").out.split())
    assert "does not show the operating system" in shown and "branch 550" in shown
    assert "operating system" not in run_on(text, "plan", "cuda", "--os", "windows").out


def test_facts_given_by_hand_fill_in_a_paste():
    assert doctor_on(sample("pip-list")).problems == {}
    report = doctor_on(sample("pip-list"), options=("--gpu", "rtx 5090"))
    assert report.problems == {"gpu-too-new-for-wheel": "error"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("It crashes with torch 2.1 and nvidia-smi.\nGPU 0: busy", "no output of a tool"),
        ("".join(f"GPU {n}: T4 (UUID: GPU-{n})\n" for n in range(300)), "more than 256 devices"),
        ("".join(f"torch{n}==1.0\n" for n in range(1100)), "more than 1000 packages"),
    ],
    ids=["prose", "devices", "packages"],
)
def test_what_cannot_be_used_is_refused_with_the_cause(text, cause):
    outcome = run_on(text, "doctor")
    assert outcome.status == 2 and cause in outcome.err


@pytest.mark.parametrize("piece", ["<", "|", "[1", "\x1b]", "a/", "Is debug build: x\n", "a 1.0\n"])
def test_a_megabyte_of_one_piece_hides_nothing(piece):
    """A reader that took quadratic time would not end."""
    noise = piece * (2**20 // len(piece))
    assert len(devices_in(f"{sample('npu-smi')}{noise}\n{sample('smi-550')}")) == 3


def test_a_paste_with_pieces_cut_out_is_judged_or_refused():
    chance = random.Random(6)
    judged = 0
    for _ in range(30):
        text = "".join(sample(name) for name in chance.sample(NAMES, 3))
        for _ in range(8):
            at = chance.randrange(len(text))
            text = text[:at] + text[at + chance.randrange(60) :]
        judged += run_on(text, "doctor").status != 2
        run_on(text, "plan", "torch", "cudnn", "--match-python")
    assert judged > 25


@pytest.mark.parametrize(
    ("health", "severity"),
    [("OK", None), ("Warning", "warning"), ("Alarm", "warning"), ("Critical", "error")],
)
def test_a_pasted_chips_health(health, severity):
    text = npu_smi_with(health)
    report = doctor_on(text)
    assert report.problems == ({"ascend-chip-alarm": severity} if severity else {})
    assert "ascend-chip-alarm" not in report.skipped
    assert plan_for(text, "cann", "torch-npu") == plan_for(sample("npu-smi"), "cann", "torch-npu")
