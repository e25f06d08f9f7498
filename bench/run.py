"""Times accelup against its peers, in one run. docs/performance.md has the method."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import devices
import doctor
import explain
import fleet
import install
import models
import rates
import top
import verify
from measure import PROJECT

SUITES = ["doctor", "install", "explain", "fleet", "gpu", "model"]


def main() -> int:
    cache = os.environ.get("ACCELUP_TEST_ENVS", PROJECT / "build/test-envs")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, help="default: doctor and install")
    parser.add_argument("--accelup", type=Path, default=PROJECT / "build/release/accelup")
    parser.add_argument("--python", default=shutil.which("python3"), help="one that has the peers")
    parser.add_argument("--model", type=Path, help="all-MiniLM-L6-v2 as ONNX, for that suite")
    parser.add_argument("--cold", action="store_true", help="also drop the page cache (as root)")
    parser.add_argument("--cache", type=Path, default=cache, help="keeps the real archives")
    options = parser.parse_args()
    if options.suite == "model" and not options.model:
        parser.error("give --model the file from `accelup model pull minilm`")
    accelup = options.accelup.resolve()

    results = []
    with tempfile.TemporaryDirectory() as name:
        if options.suite in (None, "doctor"):
            results += doctor.run(accelup, options.python, Path(name), options.cold)
        if options.suite == "explain":
            results += explain.run(accelup, Path(name))
        if options.suite == "fleet":
            results += fleet.run(accelup, Path(name))
        if options.suite == "model":
            results += models.run(accelup, options.python, options.model)
        if options.suite == "gpu":
            results += devices.run(accelup)
            results += verify.run(accelup, options.python, Path(name))
            results += top.run(accelup)
            results += rates.run(accelup, options.python)
    if options.suite in (None, "install"):
        results += install.run(accelup, options.cache.resolve() / "bench")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
