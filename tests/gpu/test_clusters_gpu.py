"""`serve`, the node labels and `fleet` on a real GPU, against nvidia-smi."""

import os
import subprocess

from support.cli import accelup
from support.fleet import Fleet
from support.serving import serve

ENV = dict(os.environ)


def theirs(field):
    command = ["nvidia-smi", "-i", "0", f"--query-gpu={field}", "--format=csv,noheader,nounits"]
    return subprocess.check_output(command, text=True).strip()


def test_the_metrics():
    with serve(env=ENV) as server:
        labels = {
            "uuid": theirs("uuid"),
            "name": theirs("name"),
            "driver": theirs("driver_version"),
        }
        assert server.values("device_info", **labels) == [1]
        assert server.values("device_power_limit_watts", device=0) == [
            float(theirs("enforced.power.limit"))
        ]
        assert server.values("device_core_clock_max_hertz", device=0) == [
            int(theirs("clocks.max.sm")) * 1e6
        ]
        (memory,) = server.values("device_memory_capacity_bytes", device=0)
        assert abs(memory / 2**20 - int(theirs("memory.total"))) <= 1
        assert server.values("driver_up") == server.values("doctor_up") == [1]
        assert server.values("findings", severity="error") == [0]


def test_the_labels_and_the_visible_devices():
    labels = accelup("devices", "--format", "nfd", env=ENV).out
    assert f"nvidia.driver={theirs('driver_version')}\n" in labels
    assert f"nvidia.product={theirs('name').replace(' ', '-')}\n" in labels
    for chosen, count in ((theirs("uuid"), 1), ("0", 1), ("", 0)):
        listed = accelup(
            "devices", "--visible", "--json", env=ENV | {"CUDA_VISIBLE_DEVICES": chosen}
        )
        assert len(listed.json["devices"]) == count


def test_fleet_reads_what_a_real_node_says(tmp_path):
    commands = {
        "doctor": ["snapshot"],
        "devices": ["devices"],
        "verify": ["verify", "cuda", "cublas"],
    }
    for action, words in commands.items():
        (tmp_path / action).mkdir()
        for name in ("n1", "n2"):
            (tmp_path / action / name).write_text(accelup(*words, "--json", env=ENV).out)
        report = Fleet(accelup("fleet", action, "--json", "--from", tmp_path / action))
        assert (report.status, report.groups) == (0, [["n1", "n2"]])
        assert theirs("name") in report.json["groups"][0]["facts"]["devices"]
