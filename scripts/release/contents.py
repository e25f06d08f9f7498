"""What a release holds, whichever archive carries it."""

import re
import subprocess
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Dict

PROJECT = Path(__file__).resolve().parents[2]
SUMMARY = "Diagnose, install and verify the software of a GPU or NPU"
MAINTAINER = "The accelup maintainers"


def _stated(pattern: str) -> str:
    found = re.search(pattern, (PROJECT / "CMakeLists.txt").read_text(encoding="utf-8"))
    if found is None:
        raise ValueError(f"CMakeLists.txt has nothing like {pattern}")
    return found[1]


VERSION = _stated(r"project\(accelup VERSION (\S+)")
# Every file's time, so that the same executable gives the same archives.
DATE = datetime.fromisoformat(_stated(r"set\(release_date (\S+)\)")).replace(tzinfo=timezone.utc)

# By the Debian package that has each one's notice.
LIBRARIES = {
    "bzip2": "libbz2-dev",
    "CLI11": "libcli11-dev",
    "fmt": "libfmt-dev",
    "ISA-L": "libisal-dev",
    "libarchive": "libarchive-dev",
    "nlohmann-json": "nlohmann-json3-dev",
    "RE2": "libre2-dev",
    "stb_image": "libstb-dev",
    "tomlplusplus": "libtomlplusplus-dev",
    "xz": "liblzma-dev",
    "zlib": "zlib1g-dev",
    "zstd": "libzstd-dev",
    "gcc-runtime": "libstdc++6",
}
LINUX_LIBRARIES = {"curl": "libcurl4-openssl-dev", "OpenSSL": "libssl-dev"}
WINDOWS_LIBRARIES = {"mingw-w64": "mingw-w64-common"}

COMPLETIONS = {
    "bash": "share/bash-completion/completions/accelup",
    "zsh": "share/zsh/site-functions/_accelup",
    "fish": "share/fish/vendor_completions.d/accelup.fish",
    "powershell": "share/accelup/completions.ps1",
}


@dataclass(frozen=True)
class File:
    data: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


Files = Dict[str, File]


def moved(files: Files, folder: str) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


def folder_of(name: str, pattern: str = "*") -> Files:
    return {
        file.relative_to(PROJECT).as_posix(): File(file.read_bytes(), file.suffix == ".sh")
        for file in sorted((PROJECT / name).rglob(pattern))
        if file.is_file()
    }


def licences(is_windows: bool, are_required: bool = True) -> Files:
    """accelup's own, and the notices of what is linked in, with the texts that they refer to."""
    files = {"LICENSE": File((PROJECT / "LICENSE").read_bytes())}
    libraries = {**LIBRARIES, **(WINDOWS_LIBRARIES if is_windows else LINUX_LIBRARIES)}
    for library, package in libraries.items():
        notice = Path("/usr/share/doc", package, "copyright")
        if not notice.exists() and not are_required:
            continue
        text = notice.read_bytes()
        files[f"licenses/{library}.txt"] = File(text)
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", text.decode()):
            common = Path("/usr/share/common-licenses", name)
            if common.exists():
                files[f"licenses/common-licenses/{name}"] = File(common.read_bytes())
    return files


def shared_files(native: Path, is_windows: bool) -> Files:
    """What goes under a prefix beside the executable. `native` is one that runs here."""

    def printed(*words: str) -> File:
        return File(subprocess.run([native, *words], stdout=subprocess.PIPE, check=True).stdout)

    files = moved(folder_of("schemas"), "share/accelup")
    for shell, place in COMPLETIONS.items():
        if shell == "powershell" or not is_windows:
            files[place] = printed("completions", shell)
    if not is_windows:
        files["share/man/man1/accelup.1"] = printed("man", "--lang", "en")
        files["share/man/zh_CN/man1/accelup.1"] = printed("man", "--lang", "zh")
        files.update(moved(folder_of("deploy"), "share/accelup"))
    return files


def manual() -> Files:
    readmes = {file.name: File(file.read_bytes()) for file in sorted(PROJECT.glob("README*.md"))}
    return {**readmes, **folder_of("docs", "*.md")}


def write_out(files: Files, folder: Path) -> None:
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)  # It may be running.
        (folder / name).write_bytes(file.data)
        (folder / name).chmod(file.mode)
