"""`serve`: its metrics, and how it treats clients. tests/monitoring has the real Prometheus."""

from contextlib import ExitStack

import pytest

from support import sysfs
from support.cli import accelup
from support.dcmi import Chip, dcmi
from support.nvml import WITHOUT_A_REAL_GPU, Nvml
from support.serving import serve
from support.tmux import eventually

QUICKLY = ("--interval", "0.1", "--doctor-interval", "0.1")
GET = b"GET /healthz HTTP/1.1\r\nHost: here\r\n"
LAST = GET + b"Connection: close\r\n\r\n"


@pytest.fixture(scope="module")
def server():
    with serve() as started:
        yield started


@WITHOUT_A_REAL_GPU
def test_readings_are_the_drivers_in_base_units(tmp_path):
    nvml = Nvml(tmp_path, name='A "quoted\\ name', throttle=0x40)
    with serve(*QUICKLY, env=nvml.env) as server:
        assert server.values("device_utilization_ratio") == [0.37, 0.38]
        assert server.values("device_memory_used_bytes", device=1) == [1025 << 20]
        assert server.values("device_power_watts", device=1) == [123.456]
        assert server.values("device_throttled", reason="hardware_thermal") == [1, 1]
        assert server.values("device_throttled", reason="power_cap") == [0, 0]
        assert server.values("device_info", name='A \\"quoted\\\\ name')
        nvml.set(unsupported=1)
        eventually(lambda: server.values("device_utilization_ratio") == [])


@WITHOUT_A_REAL_GPU
@pytest.mark.parametrize("fault", ["crash", "hang", "lost"])
def test_a_broken_driver_is_a_metric_and_the_server_recovers(tmp_path, fault):
    nvml = Nvml(tmp_path)
    with serve("-i", "0.1", env=nvml.env | {"ACCELUP_WORKER_TIMEOUT": "1"}) as server:

        def states():
            return server.values("driver_up") + server.values("device_up")

        eventually(lambda: states() == [1, 1, 1])
        nvml.set(**{fault: 1})
        eventually(lambda: 0 in states())
        nvml.set(**{fault: None})
        eventually(lambda: states() == [1, 1, 1])


def test_amd_and_intel(machine):
    sysfs.radeon(machine)
    sysfs.npu(machine)
    with serve("--root", machine.root) as server:
        assert server.values("device_up", vendor="intel") == [1]
        read = machine.run("top", "--json").json["devices"][0]
        assert server.values("device_temperature_celsius", vendor="amd") == [
            read["temperature_celsius"]
        ]


def test_ascend(tmp_path):
    with serve(env=dcmi(tmp_path, [Chip()])) as server:
        assert server.values("device_alarm_level", vendor="ascend") == [0]


def test_findings_come_and_go(machine):
    machine.working_gpu()
    with serve(*QUICKLY, "--root", machine.root, env=machine.env) as server:
        assert (server.values("findings", severity="error"), server.values("devices")) == ([0], [1])
        machine.loaded_module("550.54.14")
        eventually(lambda: server.values("finding", id="driver-library-mismatch", severity="error"))
        machine.loaded_module()
        eventually(lambda: server.values("finding") == [])
        machine.root.rename(machine.root.with_name("away"))
        eventually(lambda: server.values("doctor_up") == [0])


def test_it_listens_on_loopback_and_says_why_it_cannot(server):
    assert server.host == "127.0.0.1"
    taken = accelup("serve", "--port", str(server.port))
    assert (taken.status, "in use" in taken.err) == (2, True)


@pytest.mark.parametrize(
    "words", ["--listen 65536", "--listen a:b", "--listen 0 --python /none", "--only nonsense"]
)
def test_bad_usage(words):
    assert accelup("serve", *words.split()).status == 2


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"GET /metrics?name=x HTTP/1.0\n\n", 200),
        (b"GET / HTTP/1.0\r\n\r\n", 200),
        (b"GET /../etc/passwd HTTP/1.0\r\n\r\n", 404),
        (b"POST /metrics HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", 405),
        (b"DELETE /metrics HTTP/1.1\r\n\r\n", 405),
        (GET + b"Content-Length: 99999999999\r\n\r\n", 413),
        (GET + b"Transfer-Encoding: chunked\r\n\r\n", 413),
        (GET + b"X: " + b"x" * 100000, 431),
        (b"\x16\x03\x01\x00\xff\n\n", 400),
        (b"\r\n\r\n", 400),
        (GET, 408),
    ],
    ids=range(11),
)
def test_each_request_gets_its_status(server, request_, status):
    assert server.exchange(request_).startswith(b"HTTP/1.1 %d " % status)


def test_one_connection_serves_several_requests(server):
    answer = server.exchange(GET + b"\r\n" + GET.replace(b"GET", b"HEAD") + b"\r\n" + LAST)
    assert (answer.count(b"200 OK"), answer.count(b"\r\n\r\nok\n")) == (3, 2)


def test_idle_clients_do_not_shut_a_scraper_out(server):
    with ExitStack() as stack:
        for _ in range(400):
            stack.enter_context(server.connect()).sendall(b"GET /met")
        assert server.values("doctor_up") == [1]


def test_a_device_with_no_driver_at_all(machine):
    machine.gpu(driver=None)
    with serve("--root", machine.root) as server:
        assert server.values("driver_up", vendor="nvidia") == [0]
