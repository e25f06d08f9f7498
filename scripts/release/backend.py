"""Lets pip build accelup from its source, as for a `git+https://` address (PEP 517)."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from contents import PROJECT, VERSION, File, folder_of, licences, moved, shared_files, write_out
from formats import metadata, write_tarball, write_wheel


def _build() -> Path:
    if sys.platform != "linux":
        sys.exit("accelup builds from source on Linux only; on Windows, install its wheel")
    # pip's own search path would hide the distribution's modules from the build's tools.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["ACCELUP_NEVER_SUDO"] = "1"
    if subprocess.run(["bash", PROJECT / "dev", "build"], env=variables, check=False).returncode:
        sys.exit("accelup could not be built; a release's wheel needs no compiler")
    return PROJECT / "build/release/accelup"


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    """Without this, resolving would compile it once more."""
    name = f"accelup-{VERSION}.dist-info"
    write_out({f"{name}/METADATA": metadata()}, Path(metadata_directory))
    return name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    executable = _build()
    return write_wheel(
        executable,
        shared_files(executable, is_windows=False),
        licences(is_windows=False, are_required=False),
        [sysconfig.get_platform().replace("-", "_")],
        Path(wheel_directory),
    ).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {"PKG-INFO": metadata()}
    for folder in ("cmake", "data", "deploy", "docs", "schemas", "scripts", "src", "tests"):
        files.update(
            {name: f for name, f in folder_of(folder).items() if "__pycache__" not in name}
        )
    for pattern in ("CMake*", "LICENSE", "README*", "dev", "pyproject.toml"):
        files.update({f.name: File(f.read_bytes(), f.name == "dev") for f in PROJECT.glob(pattern)})
    name = f"accelup-{VERSION}"
    write_tarball(moved(files, name), Path(sdist_directory, f"{name}.tar.gz"))
    return f"{name}.tar.gz"
