"""Timing whole processes, and printing the figures."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def seconds(
    command: Command,
    runs: int,
    before: Callable[[], None] | None = None,
    statuses: Sequence[int] = (0, 1),
) -> float:
    """The median time of the whole process, with its output thrown away."""
    times = []
    for _ in range(runs):
        if before:
            before()
        start = time.perf_counter()
        done = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
        )
        times.append(time.perf_counter() - start)
        if done.returncode not in statuses:
            sys.exit(f"{command} failed: {done.stderr.decode()}")
    return statistics.median(times)


def peak_megabytes(command: Command, statuses: Sequence[int] = (0,)) -> float:
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=False
    )
    if done.returncode not in statuses:
        sys.exit(f"{command} failed: {done.stderr}")
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def drop_page_cache() -> None:
    os.sync()
    Path("/proc/sys/vm/drop_caches").write_text("3")


def show(name: str, figures: str, is_met: bool | None, target: str = "") -> bool:
    verdict = "" if is_met is None else f"  [{'met' if is_met else 'MISSED'}: {target}]"
    print(f"{name:<32}{figures}{verdict}", flush=True)
    return is_met is not False


def compare(name: str, ours: float, theirs: float, target: float | None) -> bool:
    ratio = f"{theirs / ours:.{0 if theirs / ours >= 20 else 2}f}"
    figures = f"{ours * 1000:,.1f} ms against {theirs * 1000:,.0f} ms: {ratio} times"
    return show(name, figures, theirs / ours >= target if target else None, f"{target} times")
