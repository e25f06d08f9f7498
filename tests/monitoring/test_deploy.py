"""The Kubernetes files, against the API's schemas, and their commands outside any cluster."""

import subprocess

import pytest
import yaml

from support.cli import ACCELUP, PROJECT, accelup
from support.cuda_double import CudaDouble
from support.nvml import Nvml
from support.serving import running, serve
from support.tmux import eventually

FOLDER = PROJECT / "deploy/kubernetes"
DAEMON_SET = yaml.safe_load((FOLDER / "daemonset.yaml").read_text())
METRICS, LABELS = DAEMON_SET["spec"]["template"]["spec"]["containers"]
COPY, CHECK = yaml.safe_load((FOLDER / "init-check.yaml").read_text())["spec"]["initContainers"]


@pytest.fixture(scope="module")
def is_valid():
    tools = PROJECT / "build/kubernetes-tools"
    if not (tools / "bin/kubernetes-validate").exists():
        subprocess.run(["/usr/bin/python3", "-m", "venv", tools], check=True)
        subprocess.run([tools / "bin/pip", "install", "-q", "kubernetes-validate"], check=True)
    command = [tools / "bin/kubernetes-validate", "--strict"]
    return lambda file: subprocess.run([*command, file], check=False).returncode == 0


@pytest.mark.parametrize("name", ["daemonset.yaml", "init-check.yaml"])
def test_the_api_would_take_it(is_valid, tmp_path, name):
    assert is_valid(FOLDER / name)
    (tmp_path / name).write_text((FOLDER / name).read_text().replace("mountPath", "mountpath"))
    assert not is_valid(tmp_path / name)


def test_the_image_is_of_this_release():
    release = accelup("--version").out.strip().replace(" ", ":")
    assert {one["image"] for one in (METRICS, LABELS, COPY)} == {release}


def test_the_probes_and_the_port_are_the_servers():
    assert METRICS["args"] == [
        "serve",
        "--listen",
        f"0.0.0.0:{METRICS['ports'][0]['containerPort']}",
    ]
    with serve() as server:
        for probe in ("readinessProbe", "livenessProbe"):
            request = f"GET {METRICS[probe]['httpGet']['path']} HTTP/1.0\r\n\r\n"
            assert server.exchange(request.encode()).startswith(b"HTTP/1.1 200")


def test_the_labels_are_written(tmp_path):
    variables = Nvml(tmp_path).env | {"PATH": f"{ACCELUP.parent}:/usr/bin:/bin"}
    script = LABELS["args"][0].replace("sleep 300", "sleep 1")
    with running([*LABELS["command"], script], cwd=tmp_path, env=variables):
        eventually((tmp_path / "accelup").exists)
    assert "nvidia.count=2" in (tmp_path / "accelup").read_text()


@pytest.mark.parametrize(("faults", "status"), [("", 0), ("multiply_add=wrong", 1)])
def test_the_init_container_stops_a_pod_whose_gpu_computes_wrongly(tmp_path, faults, status):
    command = [word.replace("/accelup/accelup", str(ACCELUP)) for word in CHECK["command"]]
    command[-1] += " cuda"  # What this machine's own nvcc builds does not run on the double.
    variables = CudaDouble(tmp_path, faults=faults).with_libraries().env | {"PATH": "/usr/bin:/bin"}
    assert subprocess.run(command, env=variables, cwd="/", check=False).returncode == status
