"""A real Slurm cluster on this host: a controller, and one slurmd for each node, on loopback."""

import os
import signal
import subprocess
from contextlib import ExitStack

from support.serving import free_port, running
from support.tmux import eventually

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
SlurmctldPort={port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/prolog
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
GresTypes=gpu
SchedulerParameters=bf_interval=1
ReturnToService=2
MailProg=/bin/true
"""


class Cluster:
    """Each node has two GPUs, as far as Slurm knows. One that is `down` gets no slurmd."""

    def __init__(self, folder, names, down):
        self.folder = folder
        self.env = {"PATH": "/usr/bin:/bin", "SLURM_CONF": str(folder / "slurm.conf")}
        self.names, self.down = names, down
        self.daemons = {}
        self.stack = ExitStack()
        nodes = [
            f"NodeName={name} NodeHostname=localhost NodeAddr=127.0.0.1 Port={free_port()}"
            " CPUs=4 Gres=gpu:2"
            for name in [*names, *down]
        ]
        partitions = [
            "PartitionName=all Nodes=ALL Default=YES",
            f"PartitionName=first Nodes={names[0]}",
        ]
        head = CONFIGURATION.format(folder=folder, port=free_port())
        (folder / "slurm.conf").write_text(head + "\n".join([*nodes, *partitions, ""]))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n")
        (folder / "prolog").write_text(f'#!/bin/sh\n. "{folder}/$SLURMD_NODENAME.sh"\n')
        (folder / "prolog").chmod(0o755)

    def __enter__(self):
        with ExitStack() as stack:

            def start(*command):
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                return stack.enter_context(running(command, env=self.env, **quiet))

            (self.folder / "munge.key").write_bytes(os.urandom(128))
            places = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
            flags = [f"--{flag}={self.folder}/munge.{end}" for flag, end in places.items()]
            start("/usr/sbin/munged", "--foreground", "--force", *flags)
            eventually((self.folder / "munge.socket").exists)
            start("/usr/sbin/slurmctld", "-D", "-c")
            for name in self.names:
                self.set_node(name)
                self.daemons[name] = start("/usr/sbin/slurmd", "-D", "-N", name)
            stack.callback(self.wake_all)
            self.wait_until_idle()
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def wake_all(self):
        for daemon in self.daemons.values():
            daemon.send_signal(signal.SIGCONT)

    def __call__(self, *command):
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, timeout=60, check=False
        )
        return done.stdout.strip()

    def set_node(self, name, variables=None, script=""):
        """What each task there gets, and what runs before it."""
        exports = "".join(
            f"echo 'export {key}={value}'\n" for key, value in (variables or {}).items()
        )
        (self.folder / f"{name}.sh").write_text(f"{exports}{script}\n:\n")

    def wait_until_idle(self):
        def states():
            return self(
                "sinfo", "-h", "-N", "-p", "all", "-n", ",".join(self.names), "-o", "%T"
            ).split()

        eventually(lambda: states() == ["idle"] * len(self.names), states)
