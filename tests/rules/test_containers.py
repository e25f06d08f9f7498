"""Containers, from inside and from their host."""

import json

import pytest

from support.advice import commands, sole
from support.cli import Report, accelup
from support.machine import DRIVER, H100, LIB


@pytest.fixture
def host(machine):
    machine.working_gpu().write("/usr/bin/dockerd", "")
    return machine


@pytest.fixture
def container(machine):
    machine.working_gpu(H100).write("/.dockerenv", "")
    return machine


def remove_libraries(machine):
    for library in machine.at(LIB).glob("lib[cn][uv]*"):
        library.unlink()


def test_docker_without_the_toolkit_is_a_warning(host):
    assert commands(sole(host.doctor(), "container-toolkit-missing", "warning")) == [
        "sudo apt install nvidia-container-toolkit",
        "sudo nvidia-ctk runtime configure --runtime=docker",
        "sudo systemctl restart docker",
    ]


def test_the_docker_snap_is_named(machine):
    machine.working_gpu().write("/snap/bin/docker", "")
    finding = sole(machine.doctor(), "container-toolkit-missing", "warning")
    assert "replace the Docker snap" in finding["fix"][0]["text"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("/usr/bin/nvidia-container-runtime-hook", ""),
        ("/etc/cdi/gpus.yaml", "kind: nvidia.com/gpu"),
        ("/var/run/cdi/nvidia.json", "{}"),
        ("/etc/docker/daemon.json", '{"runtimes": {"n": {"path": "nvidia-container-runtime"}}}'),
    ],
)
def test_any_hook_or_specification_will_do(host, file, text):
    host.write(file, text)
    assert host.doctor().findings == []


def test_docker_needs_no_toolkit_without_a_gpu(machine):
    machine.write("/usr/bin/dockerd", "")
    assert machine.doctor().ids == ["no-accelerator"]


def test_a_container_with_its_gpu_is_fine(container):
    assert container.doctor().findings == []


@pytest.mark.parametrize(
    ("marker", "text", "advice"),
    [
        ("/.dockerenv", "", "docker run --gpus all"),
        ("/run/.containerenv", "", "podman run --device nvidia.com/gpu=all"),
        ("/proc/1/cgroup", "0::/kubepods/burstable/pod1\n", "nvidia.com/gpu: 1"),
    ],
)
def test_a_container_without_nodes_is_told_its_runtimes_flag(machine, marker, text, advice):
    machine.working_gpu(H100).write(marker, text)
    remove_libraries(machine)
    for node in ("0", "ctl", "-uvm"):
        machine.remove(f"/dev/nvidia{node}")
    finding = sole(machine.doctor(), "container-without-gpu")
    assert finding["evidence"] == [
        "the host has NVIDIA H100 80GB HBM3",
        "/dev/nvidiactl does not exist",
    ]
    assert finding["fix"][0]["text"].endswith(advice)


def test_procfs_alone_shows_that_the_host_has_a_gpu(machine):
    machine.write("/.dockerenv", "")
    machine.remove("/sys")
    machine.write("/proc/driver/nvidia/version", f"NVRM version: NVIDIA UNIX Module  {DRIVER}  Tue")
    assert "--gpus all" in sole(machine.doctor(), "container-without-gpu")["fix"][0]["text"]


@pytest.mark.parametrize(
    ("marker", "advice"),
    [("/.singularity.d/runscript", "--nv"), ("/.dockerenv", "NVIDIA_DRIVER_CAPABILITIES")],
)
def test_nodes_without_the_hosts_libraries_are_not_enough(machine, marker, advice):
    machine.working_gpu().write(marker, "")
    remove_libraries(machine)
    finding = sole(machine.doctor(), "container-without-gpu")
    assert "the host's libcuda.so.1 was not brought in" in finding["evidence"]
    assert advice in finding["fix"][-1]["text"]


def test_the_control_node_alone_is_not_enough(container):
    container.write("/proc/driver/nvidia/gpus/0000:01:00.0/information", "Device Minor: \t 0\n")
    assert container.doctor().findings == []
    container.remove("/dev/nvidia0")
    finding = sole(container.doctor(), "container-without-gpu")
    assert finding["evidence"][-1] == "it has /dev/nvidiactl, but no GPU's own node"


def test_a_container_on_a_host_without_gpus_is_a_note(machine):
    machine.write("/.dockerenv", "")
    sole(machine.doctor(), "no-accelerator", "note")


def test_a_node_that_the_container_may_no_longer_open(container):
    # Only a live cgroup can refuse so, hence the edited snapshot.
    saved = container.run("snapshot").out
    granted = json.dumps({"access": "granted"})[1:-1]
    assert granted in saved
    refused = saved.replace(granted, granted.replace("granted", "denied_by_container"))
    report = Report(accelup("doctor", "--json", "--from", "-", stdin=refused.encode()))
    finding = sole(report, "container-lost-device-access")
    assert commands(finding) == ["sudo nvidia-ctk system create-dev-char-symlinks --create-all"]


def test_a_host_that_would_drop_that_access_gets_a_note(host):
    host.write("/usr/bin/nvidia-container-runtime-hook", "")
    host.write("/etc/docker/daemon.json", '{"exec-opts": ["native.cgroupdriver=systemd"]}')
    assert "/dev/char" in sole(host.doctor(), "container-lost-device-access", "note")["evidence"][0]
    host.link("/dev/char/195:255", "../nvidiactl")
    assert host.doctor().findings == []


@pytest.mark.parametrize("size", ["65536k", "64m", "67108864"])
def test_dockers_default_shm_is_too_small(container, size):
    container.write("/proc/mounts", f"shm /dev/shm tmpfs rw,nosuid,size={size},inode64 0 0\n")
    finding = sole(container.doctor(), "shm-too-small", "warning")
    assert finding["evidence"] == ["/dev/shm holds 64 MiB"]
    assert "--shm-size=8g" in finding["fix"][0]["text"]


def test_a_larger_shm_is_fine_and_an_unknown_one_is_skipped(container):
    assert "shm-too-small" in container.doctor().skipped
    container.write(
        "/proc/mounts", "tmpfs /dev tmpfs size=65536k 0 0\ns /dev/shm tmpfs size=8g 0 0"
    )
    report = container.doctor()
    assert report.findings == []
    assert "shm-too-small" not in report.skipped


def test_dockers_settings_alone_show_an_engine(machine):
    machine.working_gpu().write("/etc/docker/daemon.json", "{}")
    sole(machine.doctor(), "container-toolkit-missing", "warning")
