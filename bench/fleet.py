"""`fleet doctor` on 10,000 snapshots, beside itself on 1,000."""

import json
import random
import sys
from pathlib import Path

from measure import PROJECT, output_of, peak_megabytes, seconds, show

RATIO_TARGET = 12
MEMORY_TARGET = 512
SIZES = (1_000, 10_000)


def write_nodes(folder: Path, count: int, odd_share: float) -> None:
    """A real GPU machine's snapshot. An odd node is like no other, and has a fault."""
    folder.mkdir()
    machine = json.loads((PROJECT / "tests/samples/snapshot-1.json").read_text())
    usual = json.dumps(machine, indent=1)
    pick = random.Random(1)
    for index in range(count):
        text = usual
        if pick.random() < odd_share:
            machine["system"]["kernel"] = {"value": f"6.8.0-{index}-generic"}
            machine["variables"]["CUDA_VISIBLE_DEVICES"] = f"bad{index}"
            for package in machine["python"]["value"]["packages"][::3]:
                package["version"] = f"{package['version'].split('+')[0]}+{index}"
            text = json.dumps(machine, indent=1)
        (folder / f"gpu{index:05}.json").write_text(text)


def run(accelup: Path, scratch: Path) -> list[bool]:
    results = []
    for name, odd_share in (("2% odd", 0.02), ("all odd", 1.0)):
        commands = []
        for count in SIZES:
            write_nodes(scratch / f"{name}-{count}", count, odd_share)
            commands.append([str(accelup), "fleet", "--from", str(scratch / f"{name}-{count}")])
        if not output_of(commands[1]).startswith("10000 nodes"):
            sys.exit("fleet did not report on every node")
        # In turns, and for as long each, so that a slow spell of the machine falls on both alike.
        rounds = [
            (sum(seconds(commands[0], 1) for _ in range(10)) / 10, seconds(commands[1], 1))
            for _ in range(3)
        ]
        small, large = (sorted(times)[1] for times in zip(*rounds, strict=True))
        figures = f"{large:.1f} s against {small:.2f} s for 1,000: {large / small:.1f} times"
        is_met = large / small <= RATIO_TARGET
        results.append(show(f"10,000 nodes, {name}", figures, is_met, f"at most {RATIO_TARGET}"))
        for form, flags in (("text", []), ("JSON", ["--json"]), ("HTML", ["--format", "html"])):
            peak = peak_megabytes([*commands[1], *flags], statuses=(0, 1))
            is_met = peak < MEMORY_TARGET
            results.append(
                show(f"  peak as {form}", f"{peak:.0f} MB", is_met, f"{MEMORY_TARGET} MB")
            )
    return results
