"""Builds tiny but real ELF files with the system's assembler and linker."""

import functools
import struct
import subprocess
import tempfile
from pathlib import Path


def library(
    soname=None,
    *,
    exports=(),
    versions=None,
    needs=(),
    imports=(),
    rpath=None,
    runpath=None,
    text=(),
    data=None,
    fatbin=b"",
    is_program=False,
):
    """The bytes of a shared library or a program.

    exports   functions that it defines
    versions  {version: [functions]} that it defines under symbol versions
    needs     sonames that it links
    imports   symbols that it uses: "name", or ("name", "version", "soname")
    text      strings for its .rodata
    data      {symbol: bytes} of exported constants
    """
    return _link(
        soname,
        tuple(exports),
        tuple((name, tuple(symbols)) for name, symbols in (versions or {}).items()),
        tuple(needs),
        tuple(imports),
        ("--disable-new-dtags", rpath) if rpath else ("--enable-new-dtags", runpath),
        tuple(text),
        tuple((data or {}).items()),
        fatbin,
        is_program,
    )


def program(**features):
    """A program for inspecting, not for running."""
    return library(is_program=True, **features)


def _bytes_line(content):
    return ".byte " + ",".join(map(str, content))


def _assembly(functions, imports, text, data, fatbin):
    lines = [".text"]
    for name in functions:
        lines += [f".globl {name}", f".type {name},%function", f"{name}: ret"]
    lines += [".data", *(f".quad {i if isinstance(i, str) else i[0]}" for i in imports)]
    lines += [".section .rodata", ".byte 0", *(_bytes_line(s.encode() + b"\0") for s in text)]
    for name, content in data:
        lines += [f".globl {name}", f".type {name},%object", f".size {name},{len(content)}"]
        lines += [f"{name}:", _bytes_line(content)]
    if fatbin:
        lines += ['.section .nv_fatbin,"a"', _bytes_line(fatbin)]
    return "\n".join([*lines, '.section .note.GNU-stack,"",%progbits', ""])


@functools.cache
def _link(soname, exports, versions, needs, imports, search, text, data, fatbin, is_program):
    versioned = [item for item in imports if not isinstance(item, str)]
    functions = [*exports, *(name for _, names in versions for name in names)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = _assembly(functions + ["_start"] * is_program, imports, text, data, fatbin)
        subprocess.run(["as", "-o", folder / "a.o"], input=source.encode(), check=True)
        command = ["ld", "-o", folder / "out", folder / "a.o", "-z", "noseparate-code"]
        command += ["--hash-style=gnu", "--no-as-needed"]
        if is_program:
            command += ["-pie", "--dynamic-linker", "/lib64/ld-linux-x86-64.so.2"]
            command += ["--unresolved-symbols=ignore-all", "-z", "undefs"]
        else:
            command += ["-shared", *(["-soname", soname] if soname else [])]
        if search[1]:
            command += [search[0], "-rpath", search[1]]
        if versions:
            script = "".join(
                f"{version} {{ {''.join(symbol + ';' for symbol in symbols)} }};"
                for version, symbols in versions
            )
            (folder / "versions").write_text(script)
            command += ["--version-script", folder / "versions"]
        for index, needed in enumerate(dict.fromkeys([*needs, *(item[2] for item in versioned)])):
            wanted = {}
            for symbol, version, provider in versioned:
                if provider == needed:
                    wanted.setdefault(version, []).append(symbol)
            plain = [item for item in imports if isinstance(item, str)] if is_program else []
            stand_in = folder / f"needed{index}.so"
            stand_in.write_bytes(library(needed, versions=wanted, exports=plain))
            command.append(stand_in)
        subprocess.run(command, check=True)
        return (folder / "out").read_bytes()


def fatbin(*targets, isa="8.0", copies=1):
    """Containers with an entry for each target, such as "sm_90a" or "compute_80"."""
    entries = b""
    for target in targets:
        kind, number = target.split("_")
        flags = {"a": 0x100000, "f": 0x200000}.get(number[-1], 0) | 0x11
        major, minor = map(int, isa.split("."))
        header = struct.pack("<HHIQII", 1 if kind == "compute" else 2, 0x101, 64, 8, 0, 0)
        header += struct.pack("<HHI8xQ16x", minor, major, int(number.rstrip("af")), flags)
        entries += header + b"payload\0"
    return (struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries) * copies
