"""Folders of snapshots, and what `fleet --json` printed."""

from support.cli import accelup
from support.machine import DRIVER, H100, Machine


class Folder:
    def __init__(self, parent):
        self.parent = parent
        self.path = parent / "节点 snapshots"
        self.path.mkdir()

    def machine(self, *devices, driver=DRIVER):
        return self.bare().working_gpu(*(devices or [H100] * 2), driver=driver)

    def bare(self, **options):
        return Machine(self.parent / f"root-{len(list(self.parent.iterdir()))}", **options)

    def add(self, machine, *names):
        snapshot = machine.run("snapshot", "--keep-names").out
        for name in names:
            (self.path / f"{name}.json").write_text(snapshot)
        return snapshot

    def run(self, *arguments, **options):
        return accelup("fleet", *arguments, "--from", self.path, **options)

    def report(self, *arguments):
        return Fleet(self.run(*arguments, "--json"))


class Fleet:
    def __init__(self, outcome):
        assert "nodes" in outcome.json, outcome.err
        self.status = outcome.status
        self.json = outcome.json
        self.nodes = {node["name"]: node for node in self.json["nodes"]}
        self.states = {name: node["state"] for name, node in self.nodes.items()}
        self.groups = [group["nodes"] for group in self.json["groups"]]
        self.odd = [
            name for group in self.json["groups"] if group["odd"] for name in group["nodes"]
        ]
        self.findings = {finding["id"]: finding["nodes"] for finding in self.json["findings"]}

    def differences(self, name):
        group = self.json["groups"][self.nodes[name]["group"]]
        return {one["fact"]: (one["here"], one["there"]) for one in group["differences"]}


def numbered(prefix, count, first=1):
    return [f"{prefix}{number:02}" for number in range(first, first + count)]
