"""`fleet --slurm` on a real Slurm. Only the nodes' GPUs are doubles."""

import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import ACCELUP, PROJECT, Outcome, accelup
from support.cuda_double import CudaDouble
from support.fleet import Fleet
from support.nvml import Nvml
from support.serving import running
from support.slurm import Cluster
from support.tmux import eventually

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="slurmd needs root")
NODES = ["n1", "n2", "n3", "n4"]


@pytest.fixture(scope="module")
def started():
    # A short path, since Slurm's sockets lie in it.
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), NODES, ["n5"]) as cluster:
        yield cluster


@pytest.fixture
def cluster(started, tmp_path):
    nvml = Nvml(tmp_path)
    for name in NODES:
        started.set_node(name, nvml.env)
    started.nvml = nvml.env
    yield started
    started.wake_all()
    started.wait_until_idle()


def fleet(cluster, *words):
    return Fleet(accelup("fleet", "--slurm", "--json", *words, env=cluster.env))


def in_a_job(cluster, request, *words, launcher=("salloc", "--quiet")):
    command = [*launcher, *request.split(), ACCELUP, "fleet", "--slurm", "--json", *words]
    done = subprocess.run(
        command, env=cluster.env, capture_output=True, text=True, timeout=120, check=False
    )
    return Fleet(Outcome(done.returncode, done.stdout, done.stderr))


def gpus(report):
    return {name: [one["index"] for one in node["devices"]] for name, node in report.nodes.items()}


def test_one_node_is_down_one_hangs_and_the_rest_report(cluster, tmp_path):
    cluster.set_node("n3", cluster.nvml | {"NVML_DOUBLE_DRIVER": "550.54.14"})
    cluster.set_node("n4", script="exec sleep 600")
    report = fleet(cluster, "doctor", "--timeout", "8", "--save", tmp_path / "saved")
    assert report.states == {
        **dict.fromkeys(NODES[:3], "answered"),
        "n4": "timed_out",
        "n5": "down",
    }
    assert (report.status, report.groups, report.odd) == (1, [["n1", "n2"], ["n3"]], ["n3"])
    assert report.differences("n3")["driver"] == ("550.54.14", "570.124.06")
    assert Fleet(accelup("fleet", "--json", "--from", tmp_path / "saved")).groups == report.groups
    eventually(lambda: cluster("squeue", "-h") == "", lambda: cluster("squeue"))


def test_a_frozen_slurmd_holds_up_no_other_node(cluster):
    cluster.daemons["n2"].send_signal(signal.SIGSTOP)
    report = fleet(cluster, "devices", "--timeout", "5", "-w", "n[1-2]")
    assert report.states == {"n1": "answered", "n2": "timed_out"}


def test_a_partition_a_drained_node_and_a_busy_one(cluster):
    assert list(fleet(cluster, "devices", "-p", "first").nodes) == ["n1"]
    cluster("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=bad fan")
    with running(["srun", "-w", "n3", "--gres=gpu:2", "sleep", "60"], env=cluster.env):
        eventually(lambda: cluster("squeue", "-h", "-t", "running"))
        report = fleet(cluster, "devices", "-w", "n[1-3]", "--timeout", "6")
        doctor = fleet(cluster, "doctor", "-w", "n3")
    cluster("scontrol", "update", "NodeName=n2", "State=RESUME")
    assert report.states == {"n1": "answered", "n2": "down", "n3": "busy"}
    assert report.nodes["n2"]["problem"] == "Slurm has it as drained: bad fan"
    assert (gpus(report)["n1"], doctor.states) == ([0, 1], {"n3": "answered"})


@pytest.mark.parametrize(
    ("request_", "counts"),
    [
        ("--gres=gpu:1", [1, 1]),
        ("--gpus-per-node=2", [2, 2]),
        ("--gpus=3", [1, 2]),
        ("--ntasks=4 --ntasks-per-node=2 --gpus-per-task=1", [2, 2]),
        ("--exclusive --gres=gpu:1 --cpus-per-task=2", [1, 1]),
        ("--exclusive", [2, 2]),
    ],
)
def test_in_a_job_it_sees_the_jobs_nodes_and_devices(cluster, request_, counts):
    report = in_a_job(cluster, f"-N2 -w n[2-3] {request_}", "devices")
    assert (report.states, report.status) == ({"n2": "answered", "n3": "answered"}, 0)
    assert sorted(map(len, gpus(report).values())) == counts


def test_each_part_of_a_heterogeneous_job(cluster):
    report = in_a_job(cluster, "-w n1 --gres=gpu:1 : -w n2 --gpus=2", "devices")
    assert gpus(report) == {"n1": [0], "n2": [0, 1]}


def test_a_closed_partition_is_passed_over(cluster):
    cluster("scontrol", "update", "PartitionName=all", "State=DOWN")
    report = fleet(cluster, "-w", "n[1-2]")
    cluster("scontrol", "update", "PartitionName=all", "State=UP")
    assert report.states == {"n1": "answered", "n2": "down"}


def test_another_jobs_gpu_is_left_alone(cluster, tmp_path):
    gpu = CudaDouble(tmp_path, gpus=2)
    with running(["srun", "-w", "n1", "--gres=gpu:1", "sleep", "60"], env=cluster.env):
        eventually(lambda: cluster("squeue", "-h", "-t", "running"))
        assert gpus(in_a_job(cluster, "-w n1 --gres=gpu:1", "devices")) == {"n1": [1]}
        cluster.set_node("n1", gpu.env)
        assert in_a_job(cluster, "-w n1", "verify", "cuda.kernel").states == {"n1": "unallocated"}
        assert not gpu.log.exists()
        proof = in_a_job(cluster, "-w n1 --gres=gpu:1", "verify", "cuda.kernel")
    assert (proof.status, proof.nodes["n1"]["checks"]["passed"]) == (0, 1)


def test_from_inside_a_step_that_holds_the_whole_allocation(cluster):
    launcher = ("srun", "--quiet")
    report = in_a_job(cluster, "-w n1 --gres=gpu:2 -c4", "devices", launcher=launcher)
    assert gpus(report) == {"n1": [0, 1]}


def test_verify_finds_the_node_that_computes_wrongly(cluster, tmp_path):
    gpu = CudaDouble(tmp_path, gpus=2)
    for name in NODES:
        cluster.set_node(
            name, gpu.env | ({"DOUBLE_FAULTS": "multiply_add=wrong"} if name == "n3" else {})
        )
    report = in_a_job(cluster, "-N4 -w n[1-4] --gres=gpu:2", "verify", "cuda.kernel")
    assert (report.status, report.odd, list(report.findings.values())) == (1, ["n3"], [["n3"]])


def test_a_hung_step_is_called_off_and_the_job_goes_on(cluster):
    cluster.set_node("n2", script="exec sleep 600")
    script = f"{ACCELUP} fleet --slurm --json --timeout 5; sleep 3; squeue -h -s -o %j >&2"
    command = ["salloc", "--quiet", "-N2", "-w", "n[1-2]", "sh", "-c", script]
    done = subprocess.run(
        command, env=cluster.env, capture_output=True, text=True, timeout=120, check=True
    )
    assert [node["state"] for node in json.loads(done.stdout)["nodes"]] == ["answered", "timed_out"]
    assert "accelup" not in done.stderr


def test_ctrl_c_leaves_no_job_behind(cluster):
    cluster.set_node("n1", script="exec sleep 600")
    with running(
        [ACCELUP, "fleet", "--slurm", "-w", "n1", "--timeout", "600"], env=cluster.env
    ) as process:
        eventually(lambda: cluster("squeue", "-h", "-t", "running"))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    eventually(lambda: cluster("squeue", "-h") == "")


def test_the_health_check_drains_and_resumes_only_for_its_own_reasons(cluster, machine):
    def check():
        variables = {
            "SLURMD_NODENAME": "n1",
            "ACCELUP": ACCELUP,
            "ACCELUP_ARGS": f"--root {machine.root}",
        }
        script = PROJECT / "deploy/slurm/health-check.sh"
        status = subprocess.run([script], env=cluster.env | variables, check=False).returncode
        return status, cluster("sinfo", "-h", "-n", "n1", "-p", "all", "-o", "%E")

    machine.working_gpu()
    assert check() == (0, "none")
    machine.loaded_module("550.54.14")
    assert check() == check() == (1, "accelup: driver-library-mismatch")
    machine.loaded_module()
    assert check() == (0, "none")
    cluster("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=bad fan")
    assert check() == (0, "bad fan")
    machine.loaded_module("550.54.14")
    assert check() == (1, "bad fan")
    cluster("scontrol", "update", "NodeName=n1", "State=RESUME")
    machine.remove("/")
    assert check() == (2, "none")
