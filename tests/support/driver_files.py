"""What installing NVIDIA's driver leaves on a test machine, beyond a working GPU."""

import gzip
import lzma
import struct
import subprocess

from support.machine import DRIVER, KERNEL

COMPRESSIONS = {
    "": bytes,
    ".gz": gzip.compress,
    ".xz": lzma.compress,
    ".zst": lambda plain: subprocess.check_output(["zstd", "-c"], input=plain),
}


def module_on_disk(machine, version=DRIVER, *, kernel=KERNEL, signer=None, suffix="", name=None):
    content = b"\x7fELF\0srcversion=1A2B\0version=" + version.encode() + b"\0license=NVIDIA\0"
    if signer:
        signature = b"\x30\x82\x06\x03\x55\x04\x03\x0c" + bytes([len(signer)]) + signer.encode()
        content += signature + struct.pack(">8xI", len(signature))
        content += b"~Module signature appended~\n"
    path = f"/lib/modules/{kernel}/{name or 'updates/dkms/nvidia'}.ko{suffix}"
    machine.write("/usr" + path, COMPRESSIONS[suffix](content))
    return path


def secure_boot(machine, is_on=True, enrolled=None):
    variable = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
    machine.write(variable, b"\x06\0\0\0" + bytes([is_on]))
    if enrolled:
        machine.write("/sys/firmware/efi/mok-variables/MokListRT", b"\x30\x82" + enrolled.encode())


def debian_package(machine, name, version, files=(), state="installed"):
    record = f"Package: {name}\nStatus: install ok {state}\nVersion: {version}\n\n"
    machine.append("/var/lib/dpkg/status", record)
    if files:
        machine.write(f"/var/lib/dpkg/info/{name}:amd64.list", "".join(f"{f}\n" for f in files))
