"""Packs one target's executable into its releases, and lists the folder's checksums.

usage: pack.py x86_64|aarch64|windows EXECUTABLE NATIVE_EXECUTABLE FOLDER
"""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path

from contents import VERSION, File, licences, manual, moved, shared_files, write_out
from formats import write_deb, write_tarball, write_wheel, write_zip


def pack_linux(processor: str, executable: Path, native: Path, folder: Path) -> list[Path]:
    shared, notices = shared_files(native, is_windows=False), licences(is_windows=False)
    files = {"bin/accelup": File(executable.read_bytes(), is_executable=True)}
    files |= shared | moved(manual() | notices, "share/doc/accelup")
    name = f"accelup-{VERSION}-linux-{processor}"
    write_tarball(moved(files, name), folder / f"{name}.tar.gz")
    platforms = [f"manylinux_2_17_{processor}", f"manylinux2014_{processor}"]
    return [
        folder / f"{name}.tar.gz",
        write_deb(files, "amd64" if processor == "x86_64" else "arm64", folder),
        write_wheel(executable, shared, notices, platforms, folder),
    ]


def pack_windows(executable: Path, native: Path, folder: Path) -> list[Path]:
    shared, notices = shared_files(native, is_windows=True), licences(is_windows=True)
    files = {"accelup.exe": File(executable.read_bytes(), is_executable=True)}
    archive = folder / f"accelup-{VERSION}-windows-x86_64.zip"
    write_zip(files | shared | manual() | notices, archive)
    return [archive, write_wheel(executable, shared, notices, ["win_amd64"], folder)]


def main(target: str, executable: Path, native: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    if target == "windows":
        made = pack_windows(executable, native, folder)
    else:
        made = pack_linux(target, executable, native, folder)
    if target != "aarch64":
        write_out({executable.name: File(executable.read_bytes(), is_executable=True)}, folder)
        made.append(folder / executable.name)
    sums = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(folder.glob("accelup*"))
        if file.is_file()
    ]
    (folder / "SHA256SUMS").write_text("".join(sums))
    print(*made, sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(sys.argv[1], *map(Path, sys.argv[2:]))
