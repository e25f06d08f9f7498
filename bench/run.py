"""Times accelup against its peers, in one run. docs/performance.md has the method.

usage: run.py [--accelup PATH] [--python PATH] [--cold]
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def seconds(command: Command, runs: int, before: Callable[[], None] | None = None) -> float:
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
        if done.returncode not in (0, 1):
            sys.exit(f"{command} failed: {done.stderr.decode()}")
    return statistics.median(times)


def drop_page_cache() -> None:
    os.sync()
    Path("/proc/sys/vm/drop_caches").write_text("3")


def show(name: str, figures: str, is_met: bool | None, target: str = "") -> bool:
    verdict = "" if is_met is None else f"  [{'met' if is_met else 'MISSED'}: {target}]"
    print(f"{name:<28}{figures}{verdict}", flush=True)
    return is_met is not False


def compare(name: str, ours: float, theirs: float, target: int | None) -> bool:
    figures = f"{ours * 1000:.1f} ms against {theirs * 1000:.0f} ms: {theirs / ours:.0f} times"
    return show(name, figures, theirs / ours >= target if target else None, f"{target} times")


def heap_bytes(command: Command, folder: Path) -> int:
    """The most that was ever allocated at once, as counted by peak_heap.c."""
    counter = folder / "peak_heap.so"
    source = PROJECT / "bench/peak_heap.c"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-o", counter, source], check=True)
    variables = {**os.environ, "LD_PRELOAD": str(counter)}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    return int(re.findall(r"peak heap: (\d+)", done.stderr)[-1])


def bench_doctor(accelup: Path, python: str, folder: Path, is_cold: bool) -> bool:
    ours: Command = [accelup, "doctor", "--python", python]
    theirs = [python, "-m", "torch.utils.collect_env"]
    seconds(ours, 1)
    seconds(theirs, 1)
    is_met = compare("doctor / collect_env", seconds(ours, 31), seconds(theirs, 5), 50)
    if is_cold:
        cold = seconds(ours, 5, drop_page_cache), seconds(theirs, 3, drop_page_cache)
        compare("  with a cold page cache", *cold, None)
    heap = heap_bytes(ours, folder) / 1e6
    return show("doctor's heap", f"{heap:.1f} MB at its peak", heap < 64, "under 64 MB") and is_met


def bench_inspect(accelup: Path, library: Path) -> bool:
    ours: Command = [accelup, "inspect", "--json", library]
    theirs: Command = ["cuobjdump", "--list-elf", library]
    code = json.loads(output_of(ours))["gpu_code"]
    listed = Counter(re.findall(r"\.(sm_\d+[af]?)\.cubin", output_of(theirs)))
    # cuobjdump leaves the family suffix out of its file names.
    found: Counter[str] = Counter()
    for target in code["sass"]:
        found[target if target in listed else target.rstrip("f")] += code["counts"][target]
    figures = " ".join(f"{target}:{count}" for target, count in found.items())
    is_same = show("inspect's targets", figures, bool(found) and found == listed, "as cuobjdump's")
    return compare("inspect / cuobjdump", seconds(ours, 31), seconds(theirs, 3), 100) and is_same


def make_environment(folder: Path, packages: int) -> Path:
    """Packages of 100 files each, every fourth with a real compiled module."""
    site = folder / "lib/python3.12/site-packages"
    site.mkdir(parents=True)
    (folder / "bin").mkdir()
    (folder / "bin/python").touch()
    (folder / "pyvenv.cfg").write_text("version = 3.12.0\n")
    module = folder / "module.so"
    source = "#include <stdio.h>\nvoid PyInit_core(void) { puts(0); }"
    compiler: Command = ["gcc", "-w", "-shared", "-fPIC", "-xc", "-", "-o", module]
    subprocess.run(compiler, input=source.encode(), check=True)
    for number in range(packages):
        name = f"package{number}"
        files = [f"{name}/module{index}.py" for index in range(100)]
        (site / name).mkdir()
        if number % 4 == 0:
            files.append(f"{name}/core.abi3.so")
            shutil.copy(module, site / files[-1])
        info = site / f"{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\nRequires-Dist: numpy\n")
        (info / "RECORD").write_text("".join(f"{file},sha256={'a' * 43},100\n" for file in files))
    return folder


def bench_scaling(accelup: Path, folder: Path) -> bool:
    """Under --root, so that NVML's fixed cost cannot hide the packages' behind it."""
    times = []
    for packages in (0, 1000, 10000):
        environment = make_environment(folder / f"packages{packages}", packages)
        command: Command = [accelup, "doctor", "--root", "/", "--python", environment]
        seconds(command, 1)
        times.append(seconds(command, 21))
    few, many = (extra - times[0] for extra in times[1:])
    figures = f"{few * 1000:.1f} ms, then {many * 1000:.1f} ms: {many / few:.1f} times"
    return show("1,000 to 10,000 packages", figures, many / few <= 12, "at most 12 times")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accelup", type=Path, default=PROJECT / "build/release/accelup")
    parser.add_argument("--python", default=shutil.which("python3"), help="one that has PyTorch")
    parser.add_argument("--cold", action="store_true", help="also drop the page cache (as root)")
    options = parser.parse_args()
    accelup = options.accelup.resolve()
    report = json.loads(output_of([accelup, "doctor", "--json", "--python", options.python]))
    print("devices:", ", ".join(str(device["name"]) for device in report["devices"]) or "none")
    torch = [Path(found["path"]) for found in report["components"] if found["name"] == "torch"]

    results = []
    with tempfile.TemporaryDirectory() as name:
        if torch:
            results.append(bench_doctor(accelup, options.python, Path(name), options.cold))
        else:
            print("doctor: skipped, since that Python has no PyTorch")
        if torch and (torch[0] / "lib/libtorch_cuda.so").exists() and shutil.which("cuobjdump"):
            results.append(bench_inspect(accelup, torch[0] / "lib/libtorch_cuda.so"))
        else:
            print("inspect: skipped, since it needs a CUDA build of PyTorch and cuobjdump")
        results.append(bench_scaling(accelup, Path(name)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
