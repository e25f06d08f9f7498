"""`serve` and the alert rules, under the real Prometheus."""

import http.client
import json
import re
import subprocess
import urllib.parse

import pytest
import yaml

from support import sysfs
from support.cli import PROJECT
from support.dcmi import Chip, dcmi
from support.nvml import Nvml
from support.serving import free_port, running, serve
from support.tmux import eventually

RULES = PROJECT / "deploy/prometheus/alerts.yml"
ALERTS = {rule["alert"]: rule for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
# For each alert, series that raise it, and series that come near and must not.
CASES = {
    "AccelupError": ({'finding{severity="error"}': "1x60"}, {'finding{severity="note"}': "1x60"}),
    "AccelupWarning": (
        {'finding{severity="warning"}': "1x60"},
        {'finding{severity="warning"}': "_x50 1x10"},
    ),
    "AccelupDriverDown": ({"driver_up": "0x60"}, {"driver_up": "1x59 0"}),
    "AccelupDeviceDown": ({"device_up": "0x60"}, {"device_up": "1x60"}),
    "AccelupDeviceLost": ({"devices": "8x30 7x30"}, {"devices": "7x30 8x30"}),
    "AccelupDeviceLost ": (
        {"devices": "1x30", "doctor_up": "1x60"},
        {"devices": "1x30", "doctor_up": "1x30"},
    ),
    "AccelupMemoryErrors": (
        {"device_uncorrected_errors_total": "0x30 1x30"},
        {"device_uncorrected_errors_total": "0x60"},
    ),
    "AccelupDeviceAlarm": ({"device_alarm_level": "2x60"}, {"device_alarm_level": "1x60"}),
    "AccelupThrottled": (
        {'device_throttled{reason="power_brake"}': "1x60"},
        {'device_throttled{reason="power_cap"}': "1x60"},
    ),
    "AccelupNarrowLink": tuple(
        {
            "device_pcie_lanes": "8x60",
            "device_pcie_lanes_max": "16x60",
            "device_utilization_ratio": load,
        }
        for load in ("1x60", "0x60")
    ),
    "AccelupStale": (
        {"readings_timestamp_seconds": "0x60"},
        {"readings_timestamp_seconds": "0+60x60"},
    ),
    "AccelupDown": ({"up": "1x30 0x30", "build_info": "1x30"}, {"up": "1x30 0x30"}),
}


def promtool(*words, **options):
    done = subprocess.run(
        ["promtool", *words], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def two_vendors(tmp_path):
    return dcmi(tmp_path, [Chip()]) | Nvml(tmp_path, name='odd "name\\ 显卡').env


def test_promtool_accepts_every_vendors_metrics_and_the_rules_name_no_others(two_vendors, machine):
    sysfs.radeon(machine.working_gpu())
    sysfs.npu(machine)
    machine.loaded_module("550.54.14")
    with serve(env=two_vendors) as live, serve("--root", machine.root) as files:
        pages = [live.page(), files.page()]
    for page in pages:
        promtool("check", "metrics", input=page)
    assert set(re.findall(r'vendor="(\w+)"', "".join(pages))) == {
        "nvidia",
        "ascend",
        "amd",
        "intel",
    }
    served = set(re.findall(r"^# TYPE (\w+)", "".join(pages), re.MULTILINE))
    assert set(re.findall(r"accelup_\w+", RULES.read_text())) <= served
    manual = (PROJECT / "docs/monitoring.md").read_text()
    assert [name for name in served if f"`{name.removeprefix('accelup_')}`" not in manual] == []


def test_each_alert_fires_when_it_should_and_only_then(tmp_path):
    assert {name.strip() for name in CASES} == set(ALERTS)
    tests = [
        {
            "interval": "1m",
            "input_series": [
                {"series": name if name.startswith("up") else f"accelup_{name}", "values": values}
                for name, values in series.items()
            ],
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="{alert.strip()}", alertstate="firing"}})',
                    "eval_time": "60m",
                    "exp_samples": [{"labels": "{}", "value": 1}] if fires else [],
                }
            ],
        }
        for alert, both in CASES.items()
        for series, fires in zip(both, (True, False), strict=True)
    ]
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": tests}))
    promtool("check", "rules", RULES)
    promtool("test", "rules", tmp_path / "test.yml")


def test_prometheus_scrapes_it_and_raises_an_alert(tmp_path):
    nvml, port = Nvml(tmp_path), free_port()

    def query(expression):
        client = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        try:
            client.request("GET", "/api/v1/query?" + urllib.parse.urlencode({"query": expression}))
            return [
                float(one["value"][1]) for one in json.load(client.getresponse())["data"]["result"]
            ]
        except (OSError, ValueError):
            return None  # It is still starting.
        finally:
            client.close()

    with serve("-i", "0.2", env=nvml.env) as server:
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [
                {
                    "job_name": "accelup",
                    "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
                }
            ],
        }
        (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        with running(
            ["prometheus", *flags],
            cwd=tmp_path,
            env={"PATH": "/usr/bin"},
            stderr=subprocess.DEVNULL,
        ):
            eventually(lambda: query("sum(accelup_device_memory_used_bytes)") == [2049 << 20])
            assert query('ALERTS{alertname="AccelupDeviceDown"}') == []
            nvml.set(lost=1)
            eventually(lambda: query('ALERTS{alertname="AccelupDeviceDown"}') == [1])
            assert query("min_over_time(up[5m])") == [1]


def test_memory_is_steady_over_100000_requests(two_vendors):
    """Each on its own connection, one in ten refused, while readings and findings are renewed."""
    requests = [b"GET /metrics HTTP/1.0\r\n\r\n"] * 9 + [b"GET /" + b"x" * 9000]

    def after(count):
        for index in range(count):
            assert server.exchange(requests[index % 10])[9:12] == (
                b"431" if index % 10 == 9 else b"200"
            )
        return server.resident_kb()

    with serve("-i", "0.1", "--doctor-interval", "1", env=two_vendors) as server:
        warm = after(20000)
        last = after(100000)
    print(f"resident: {warm} kB, and {last} kB after 100,000 more")
    assert last - warm < 512
