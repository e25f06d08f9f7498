"""`fleet --ssh` through real sshd servers on loopback. Only the nodes' GPUs are doubles."""

import os
import re
import resource
import shlex
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.cli import ACCELUP, Outcome, accelup
from support.cuda_double import CudaDouble
from support.fleet import Fleet
from support.nvml import Nvml
from support.serving import free_port, running
from support.tmux import eventually


def is_listening(port):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


class Hosts:
    """One sshd for each host, and the user's configuration that names them."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.names = []
        for key in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        (folder / "known").write_text("ours " + (folder / "host.pub").read_text())
        (folder / "config").write_text(
            f"HostName 127.0.0.1\nIdentityFile {folder}/user\nIdentityAgent none\n"
            f"HostKeyAlias ours\nUserKnownHostsFile {folder}/known\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)

    def name(self, name, port):
        self.names.append(name)
        with (self.folder / "config").open("a") as config:
            config.write(f"Host {name}\n  Port {port}\n")

    def add(self, name, variables=None, login="", shell="sh", settings=""):
        """`login` runs first, as a profile would."""
        port = free_port()
        self.name(name, port)
        exports = "".join(
            f"export {key}={shlex.quote(str(value))}\n" for key, value in (variables or {}).items()
        )
        script = self.folder / f"{name}.sh"
        start = f'exec {shell} -c "$SSH_ORIGINAL_COMMAND"'
        script.write_text(f"export HOME={self.folder}\n{exports}{login}\n{start}\n")
        (self.folder / f"{name}.conf").write_text(
            f"{settings}\nListenAddress 127.0.0.1:{port}\nHostKey {self.folder}/host\n"
            "PidFile none\n"
            f"AuthorizedKeysFile {self.folder}/user.pub\nStrictModes no\nForceCommand sh {script}\n"
        )
        self.stack.enter_context(
            running(["/usr/sbin/sshd", "-D", "-f", self.folder / f"{name}.conf"])
        )
        eventually(lambda: is_listening(port))

    def arguments(self, *words):
        (self.folder / "hosts").write_text("\n".join(self.names))
        return ["fleet", *words, "--ssh", self.folder / "hosts", "--", "-F", self.folder / "config"]

    def fleet(self, *words):
        return Fleet(accelup(*self.arguments("--json", *words)))


@pytest.fixture
def hosts(tmp_path):
    with ExitStack() as stack:
        yield Hosts(tmp_path, stack)


def test_one_host_is_down_one_hangs_and_the_rest_report(hosts, tmp_path):
    nvml = Nvml(tmp_path).env
    hosts.add("n1", nvml)
    hosts.add("n2", nvml, login="echo Welcome; echo '{ no newline' | tr -d '\\n'; echo oops >&2")
    hosts.add("n3", nvml | {"NVML_DOUBLE_GPUS": 1})
    hosts.name("down", free_port())
    hosts.name(
        "mute", hosts.stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    )
    hosts.add("hung", login="sleep 20")
    hosts.add("rubbish", login="head -c 3000 /dev/urandom; exit")
    hosts.add("endless", login="exec yes")
    hosts.add("locked", settings="AuthorizedKeysFile none")
    report = hosts.fleet("doctor", "--timeout", "8", "--save", tmp_path / "saved")
    assert report.states == {
        **dict.fromkeys(("n1", "n2", "n3"), "answered"),
        **dict.fromkeys(("down", "locked"), "down"),
        **dict.fromkeys(("mute", "hung"), "timed_out"),
        **dict.fromkeys(("rubbish", "endless"), "unreadable"),
    }
    assert (report.status, report.groups) == (1, [["n1", "n2"], ["n3"]])
    assert "Connection refused" in report.nodes["down"]["problem"]
    assert "Permission denied" in report.nodes["locked"]["problem"]
    assert socket.gethostname() in (tmp_path / "saved/n1.json").read_text()
    assert accelup("plan", "cuda", "--from", tmp_path / "saved").status != 2
    text = accelup(*hosts.arguments("--timeout", "3")).out
    assert len(text.split("No report\n")[1].splitlines()) == 5  # The two that hang share theirs.


def test_devices_and_verify(hosts, tmp_path):
    variables = CudaDouble(tmp_path).env
    hosts.add("good", variables)
    hosts.add("bad", variables | {"DOUBLE_FAULTS": "multiply_add=wrong"})
    report = hosts.fleet("verify", "cuda.kernel")
    assert (report.status, list(report.findings.values())) == (1, [["bad"]])
    hosts.add("read", Nvml(tmp_path, errors=2).env)
    report = hosts.fleet("devices", "-w", "read")
    assert [device["load_percent"] for device in report.nodes["read"]["devices"]] == [37, 38]
    assert "memory errors" in report.json["troubles"][0]["message"]


@pytest.mark.parametrize("shell", ["bash", "tcsh"])
def test_the_users_words_stay_text_in_any_login_shell(hosts, tmp_path, shell):
    hosts.add("n1", shell=shell)
    python = f"/no 'such' \"python\" !! $(touch {tmp_path}/ran) `id` \\ 中文"
    assert python in hosts.fleet("--python", python).nodes["n1"]["problem"]
    assert not (tmp_path / "ran").exists()
    assert hosts.fleet().states == {"n1": "answered"}


def test_a_host_without_accelup_is_lent_ours_and_keeps_nothing(hosts, tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "arm").mkdir()
    (tmp_path / "arm/uname").write_text('#!/bin/sh\n[ "$1" = -s ] && echo Linux || echo riscv64\n')
    (tmp_path / "arm/uname").chmod(0o755)
    hosts.add("bare", {"TMPDIR": tmp_path / "temporary", "PATH": "/usr/bin:/bin"})
    hosts.add("other", {"PATH": f"{tmp_path}/arm:/usr/bin:/bin"})
    before = (tmp_path / "temporary").stat().st_mtime_ns
    with tempfile.TemporaryDirectory(dir="/tmp") as private:
        command = [shutil.copy(ACCELUP, private), *hosts.arguments("--json")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    report = Fleet(Outcome(done.returncode, done.stdout, done.stderr))
    assert report.states == {"bare": "answered", "other": "failed"}
    assert "does not run on Linux riscv64" in report.nodes["other"]["problem"]
    assert (tmp_path / "temporary").stat().st_mtime_ns > before
    assert list((tmp_path / "temporary").iterdir()) == []
    assert "/none is not an accelup" in hosts.fleet("--accelup", "/none").nodes["bare"]["problem"]


def test_many_hosts_behind_one_jump_host_with_few_descriptors(hosts, tmp_path):
    hosts.add("jump", settings="MaxStartups 3")
    hosts.add("target", settings="MaxStartups 100")
    _, target = re.findall(r"Port (\d+)", (tmp_path / "config").read_text())
    with (tmp_path / "config").open("a") as config:
        config.write(f"Host n*\n  Port {target}\n  ProxyJump jump\n  RemoteCommand tmux\n")
    hosts.names = ["n[1-20]"]

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80))

    report = Fleet(accelup(*hosts.arguments("--json"), preexec_fn=few_descriptors))
    assert (len(report.nodes), {node["problem"] for node in report.nodes.values()}) == (20, {None})


def test_logins_that_linger_or_read_the_input(hosts):
    hosts.add("lingers", login="sleep 90 &")
    hosts.add("reads", login="cat >/dev/null")
    report = hosts.fleet("--timeout", "300")  # The runner gives up long before that.
    assert report.states == {"lingers": "answered", "reads": "failed"}


def test_no_stale_report_is_kept_and_no_snapshot_lost(hosts, tmp_path):
    hosts.add("n1")
    hosts.add("n2")
    saved = ("--save", tmp_path / "saved")
    assert hosts.fleet(*saved).status == 0
    (tmp_path / "n2.sh").write_text("echo rubbish")
    assert hosts.fleet(*saved).status == 1
    assert "rubbish" in Fleet(accelup("fleet", "--json", "--from", saved[1])).nodes["n2"]["problem"]
    assert "n2 is left out" in accelup("plan", "cuda", "--from", saved[1]).out
    assert "is a snapshot" in accelup(*hosts.arguments("devices", *saved)).err
