"""Writes files as a tarball, a zip, a wheel or a Debian package."""

from __future__ import annotations

import base64
import gzip
import hashlib
import io
import stat
import subprocess
import tarfile
import tempfile
import zipfile
from email.utils import format_datetime
from pathlib import Path

from contents import DATE, MAINTAINER, PROJECT, SUMMARY, VERSION, File, Files, moved, write_out


def write_tarball(files: Files, path: Path) -> None:
    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(file.data), file.mode, int(DATE.timestamp())
            archive.addfile(entry, io.BytesIO(file.data))
    path.write_bytes(gzip.compress(plain.getvalue(), compresslevel=6, mtime=0))


def write_zip(files: Files, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name, (DATE.year, DATE.month, DATE.day, 0, 0, 0))
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED)


def metadata() -> File:
    fields = {
        "Metadata-Version": "2.1",
        "Name": "accelup",
        "Version": VERSION,
        "Summary": SUMMARY,
        "Author": MAINTAINER,
        "License": "MIT",
        "Description-Content-Type": "text/markdown",
    }
    head = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return File(f"{head}\n".encode() + (PROJECT / "README.md").read_bytes())


def write_wheel(
    executable: Path, shared: Files, licences: Files, platforms: list[str], folder: Path
) -> Path:
    """The executable itself is the script, so no Python starts when it runs."""
    about = f"accelup-{VERSION}.dist-info"
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    files = {
        f"accelup-{VERSION}.data/scripts/{executable.name}": File(executable.read_bytes(), True)
    }
    files.update(moved(shared, f"accelup-{VERSION}.data/data"))
    files.update(moved(licences, about))
    files[f"{about}/METADATA"] = metadata()
    files[f"{about}/WHEEL"] = File(
        f"Wheel-Version: 1.0\nGenerator: accelup\nRoot-Is-Purelib: false\n{tags}".encode()
    )
    record = ""
    for name, file in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.data).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(file.data)}\n"
    files[f"{about}/RECORD"] = File(f"{record}{about}/RECORD,,\n".encode())
    path = folder / f"accelup-{VERSION}-py3-none-{'.'.join(platforms)}.whl"
    write_zip(files, path)
    return path


def _as_debian_has_them(files: Files) -> Files:
    placed = {}
    for name, file in files.items():
        if name.endswith((".1", "/changelog")):
            placed[f"usr/{name}.gz"] = File(gzip.compress(file.data, mtime=0))
        else:
            placed["usr/" + name.replace("zsh/site-functions", "zsh/vendor-completions")] = file
    return placed


def write_deb(under_prefix: Files, architecture: str, folder: Path) -> Path:
    # The format demands an address, and this domain is reserved for having none.
    signer = f"{MAINTAINER} <accelup@example.invalid>"
    entry = f"accelup ({VERSION}) stable; urgency=medium\n\n  * Release {VERSION}.\n\n"
    changelog = File(f"{entry} -- {signer}  {format_datetime(DATE)}\n".encode())
    files = _as_debian_has_them({**under_prefix, "share/doc/accelup/changelog": changelog})
    files["usr/share/doc/accelup/copyright"] = files.pop("usr/share/doc/accelup/LICENSE")
    control = {
        "Package": "accelup",
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": signer,
        "Installed-Size": sum(len(file.data) for file in files.values()) // 1024,
        "Depends": "libc6 (>= 2.17)",
        "Recommends": "ca-certificates",
        "Section": "devel",
        "Priority": "optional",
        "Description": f"{SUMMARY[0].lower()}{SUMMARY[1:]}\n"
        " accelup says what is wrong with a machine's accelerator, picks versions that\n"
        " fit, installs them without root and proves them on the device.",
    }
    sums = "".join(
        f"{hashlib.md5(file.data).hexdigest()}  {name}\n" for name, file in files.items()
    )
    files["DEBIAN/md5sums"] = File(sums.encode())
    files["DEBIAN/control"] = File("".join(f"{k}: {v}\n" for k, v in control.items()).encode())
    path = folder / f"accelup_{VERSION}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as tree:
        write_out(files, Path(tree))
        for place in (Path(tree), *Path(tree).rglob("*")):
            if place.is_dir():
                place.chmod(0o755)
        subprocess.run(
            ["/usr/bin/dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree, path],
            env={"SOURCE_DATE_EPOCH": str(int(DATE.timestamp())), "PATH": "/usr/bin:/bin"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return path
