"""Links x86-64 libraries and programs with every option that steers the loader."""

import functools
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

LOADER = "/lib64/ld-linux-x86-64.so.2"
_scratch = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Elf:
    """A symbol is a pair of its name and its version, which may be None."""

    soname: str | None = None
    exports: tuple = ()
    needs: tuple = ()  # Pairs of a DT_NEEDED string and the symbols taken from there.
    rpath: str | None = None
    runpath: str | None = None
    flags: tuple = ()
    is_program: bool = False


def _new_file(content=b""):
    with tempfile.NamedTemporaryFile(dir=_scratch.name, delete=False) as file:
        file.write(content)
    return Path(file.name)


@functools.cache
def _assemble(source, *flags):
    output = _new_file()
    subprocess.run(["as", *flags, "-o", output], input=source.encode(), check=True)
    return output


def _source(elf):
    lines = [".text"]
    for name, _ in elf.exports:
        lines += [f".globl {name}", f".type {name},@function", f"{name}: ret"]
    if elf.is_program:
        # exit(0) by system call, so that the tree needs no C library.
        lines += [".globl _start", "_start: mov $60,%eax", "xor %edi,%edi", "syscall"]
    imports = sorted(name for _, symbols in elf.needs for name, _ in symbols)
    lines += [".data", *(f".quad {name}" for name in imports)]
    return "\n".join([*lines, '.section .note.GNU-stack,"",@progbits', ""])


def _version_script(exports):
    versions = {}
    for name, version in exports:
        if version:
            versions[version] = versions.get(version, "") + f"{name};"
    return "".join(f"{version} {{ {names} }};" for version, names in versions.items())


@functools.cache
def link(elf):
    """The path of the linked file, which callers copy and never change."""
    output = _new_file()
    command = ["ld", "-o", output, _assemble(_source(elf)), "-z", "noseparate-code", *elf.flags]
    command += ["-pie", "--dynamic-linker", LOADER] if elf.is_program else ["-shared"]
    if elf.soname:
        command += ["-soname", elf.soname]
    if elf.rpath:
        command += ["--disable-new-dtags", "-rpath", elf.rpath]
    if elf.runpath:
        command += ["--enable-new-dtags", "-rpath", elf.runpath]
    if script := _version_script(elf.exports):
        command += ["--version-script", _new_file(script.encode())]
    command += [link(Elf(name, symbols)) for name, symbols in elf.needs]
    subprocess.run(command, check=True)
    return output


@functools.cache
def library_of_32_bits(soname):
    output = _new_file()
    command = ["ld", "-m", "elf_i386", "-shared", "-soname", soname, "-o", output]
    subprocess.run([*command, _assemble("ret\n", "--32")], check=True)
    return output.read_bytes()


def for_aarch64(content):
    return content[:18] + (183).to_bytes(2, "little") + content[20:]


def install(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(link(content).read_bytes() if isinstance(content, Elf) else content)
    path.chmod(0o755)
    return path
