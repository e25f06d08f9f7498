"""Real Python environments, and real processes in them."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.cli import Report, accelup

VENDOR_LIBRARY = re.compile(r"lib(cu(?!rl|ps)|nv|nccl|npp)[^/]*\.so")
# Without a GPU nothing opens the driver, and with one the driver opens more of its own.
DRIVER_LIBRARY = re.compile(r"lib(cuda\.so|cudadebugger|nvidia-|nvcuvid)")
PRINT_MAPS = """
print("MAPS", open("/proc/self/maps").read(), sep="\\n", flush=True)
"""
HOPPER = ("--gpu", "h100", "--driver", "580.65.06")
# The rules about compiling depend on the toolkit of the machine that runs the tests.
TOOLKIT_RULES = ("nvcc-", "gcc-", "glibc-too-new-for-cuda")


def vendor_files(paths):
    names = {path: Path(path).name for path in paths}
    return {p for p, n in names.items() if VENDOR_LIBRARY.match(n) and not DRIVER_LIBRARY.match(n)}


def problems(report):
    return {id: how for id, how in report.problems.items() if not id.startswith(TOOLKIT_RULES)}


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def mapped(self):
        assert "MAPS" in self.out, self.err
        return set(re.findall(r" (/.*\.so[.\d]*)$", self.out.split("MAPS")[1], re.MULTILINE))


class Environment:
    def __init__(self, prefix, uv):
        self.prefix = Path(prefix)
        self.python = self.prefix / "bin/python"
        self.uv = uv
        self.variables = {}

    @property
    def site(self):
        return max(self.prefix.glob("lib/python3.*/site-packages"), key=lambda p: len(str(p)))

    @property
    def env(self):
        return {"PATH": "/usr/bin:/bin", "PYTHONNOUSERSITE": "1", **self.variables}

    def wheel_folders(self, *names):
        return ":".join(str(self.site / "nvidia" / name / "lib") for name in names)

    def install(self, *packages):
        subprocess.run([self.uv, "pip", "install", "--python", self.python, *packages], check=True)

    def uninstall(self, package):
        subprocess.run([self.uv, "pip", "uninstall", "--python", self.python, package], check=True)

    def run(self, code):
        command = [self.python, "-c", code + PRINT_MAPS]
        done = subprocess.run(command, env=self.env, cwd="/", capture_output=True, text=True)
        return Run(done.returncode, done.stdout, done.stderr)

    def started_by(self, code):
        """The libraries that the loader says it started, for code that may not live to tell."""
        env = {**self.env, "LD_DEBUG": "files"}
        log = subprocess.run([self.python, "-c", code], env=env, capture_output=True, text=True)
        return {os.path.realpath(file) for file in re.findall("calling init: (.*)", log.stderr)}

    def doctor(self, *arguments):
        """For an H100 unless told otherwise, so that severities do not depend on this machine."""
        command = ["doctor", "--json", "--python", self.python, *(arguments or HOPPER)]
        return Report(accelup(*command, env=self.env))

    def requests(self, entry_point):
        saved = accelup("snapshot", "--keep-names", "--python", self.python, env=self.env).json
        [entry] = [entry for entry in saved["entry_points"] if entry["name"] == entry_point]
        return entry["libraries"]

    def predicted(self, entry_point, *phases):
        return {
            request["found"]["file"]["real_path"]
            for request in self.requests(entry_point)
            if request.get("found") and (not phases or request["phase"] in phases)
        }

    def missing(self, entry_point):
        return {each["name"] for each in self.requests(entry_point) if not each.get("found")}

    def follow(self, finding):
        """Pastes a fix's commands into a shell, and keeps the search path that they leave."""
        commands = [s["command"] for s in finding["fix"] if s["command"] and s["kind"] != "command"]
        assert commands, json.dumps(finding, indent=1)
        env = {**os.environ, "PATH": f"{self.uv.parent}:{os.environ['PATH']}"}
        env["LD_LIBRARY_PATH"] = self.variables.get("LD_LIBRARY_PATH", "")
        script = "\n".join([*commands, 'printf %s "${LD_LIBRARY_PATH-}"'])
        left = subprocess.check_output(["sh", "-ec", script], env=env, text=True)
        self.variables["LD_LIBRARY_PATH"] = left

    def follow_until_clean(self):
        for _ in range(4):
            report = self.doctor()
            if not problems(report):
                return
            self.follow(report.finding(next(iter(problems(report)))))
        assert problems(self.doctor()) == {}
