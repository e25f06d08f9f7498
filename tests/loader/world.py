"""A random program, its libraries scattered in copies over folders, and its variables."""

import os
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import glibc
from linking import LOADER, Elf, for_aarch64, install, library_of_32_bits, link

NAMES = [f"libt{number}.so.1" for number in range(5)]
BASE = ("libbase.so.1", (("base", "BASE"),))
FOLDERS = ["a", "b", "app/lib"]
LEVELS = [f"glibc-hwcaps/x86-64-v{level}" for level in (2, 3, 4)]
LEGACY = ["tls", "x86_64", "haswell", "avx512_1", "tls/x86_64", "x86_64/x86_64", "x86_64/tls"]
CACHE_FORMATS = ["new", "old", "compat"]


class World:
    """Builds itself in `top`, which is the file system's root if `is_rooted`.

    Each choice has its own random stream. So `without` takes one feature out and leaves the rest
    as it was, which shows whether that feature decided anything.
    """

    def __init__(self, seed, top, is_rooted, without=None):
        self.seed, self.top, self.is_rooted, self.without = seed, top, is_rooted, without
        self.prefix = "" if is_rooted else str(top)
        self.used = set()
        self.env = {}
        self.cache_format = self._pick("cache format", CACHE_FORMATS)
        self._place_libraries()
        self._place_program()
        self._set_variables()
        if is_rooted:
            self._make_system()

    def _stream(self, key):
        return random.Random(f"{self.seed} {key}")

    def _pick(self, key, choices):
        return self._stream(key).choice(choices)

    def _keeps(self, feature):
        self.used.add(feature)
        return feature != self.without

    def _has(self, feature, key, chance):
        return self._stream(f"{feature} {key}").random() < chance and self._keeps(feature)

    def _search_path(self, key, *more):
        entries = [(None, f"{self.prefix}/{folder}") for folder in FOLDERS * 2]
        entries += [
            ("$ORIGIN", "$ORIGIN"),
            ("$ORIGIN", "$ORIGIN/../lib"),
            ("${ORIGIN}", "${ORIGIN}/../a"),
            ("${ORIGIN}", "${ORIGIN}/../lib/"),
            ("$LIB", self.prefix + self._pick(f"lib {key}", ["/c/$LIB", "/c/${LIB}"])),
            (
                "$PLATFORM",
                self.prefix + self._pick(f"cpu {key}", ["/c/$PLATFORM", "/c/${PLATFORM}"]),
            ),
            ("linked folder", f"{self.prefix}/shortcut"),
            ("relative entry", self._pick(f"relative {key}", ["b", "./a//", "shortcut/../lib"])),
            (None, "$ORIGINAL/../a"),
            (None, f"{self.prefix}/nowhere/../b"),
            *more,
        ]
        stream = self._stream(f"entries {key}")
        chosen = stream.sample(entries, stream.randint(2, 4))
        return [entry for feature, entry in chosen if self._keeps(feature or "plain entry")]

    def _with_search_options(self, elf, key, chance):
        path = ":".join(self._search_path(key))
        if self._stream(f"has path {key}").random() < chance:
            kind = self._pick(f"kind {key}", ["rpath", "runpath"])
            elf = replace(elf, **{kind: path}) if self._keeps(kind) else elf
        elif not elf.is_program and not self._keeps("inherited rpath"):
            elf = replace(elf, runpath="/nowhere")
        if self.is_rooted and self._has("nodeflib", key, 0.15):
            elf = replace(elf, flags=(*elf.flags, "-z", "nodefaultlib"))
        return elf

    def _needs(self, key, choices, most):
        stream = self._stream(f"needs {key}")
        needs = []
        for name in stream.sample(choices, stream.randint(most - 2, most)):
            symbols = ((f"old_{name[3:5]}", "V1"), (f"plain_{name[3:5]}", None))
            if self._has("needed with a slash", f"{key} {name}", 0.06):
                folder = self._pick(f"slash {key}", [f"{self.prefix}/a", "$ORIGIN/../b", "./b"])
                needs.append((f"{folder}/{name}", symbols[1:]))
            else:
                needs.append((name, (*symbols, (f"new_{name[3:5]}", "V2"))))
        return tuple(needs)

    def _library(self, name, key):
        tag = name[3:5]
        exports = {f"old_{tag}": "V1", f"new_{tag}": "V2", f"plain_{tag}": None}
        style = self._pick(f"hash {key}", ["gnu", "sysv", "both"])
        if self._has("missing version", key, 0.05):
            exports[f"new_{tag}"] = "V1"
        elif self._has("symbol under another version", key, 0.05):
            exports |= {f"new_{tag}": "V1", "unused": "V2"}
        elif self._has("no versions", key, 0.05):
            exports = dict.fromkeys(exports)
        elif self._has(f"missing symbol ({'sysv' if style == 'sysv' else 'gnu'})", key, 0.12):
            del exports[f"plain_{tag}"]
        others = [other for other in NAMES if other != name]
        soname = self._pick(f"alias {key}", others) if self._has("soname", key, 0.06) else name
        # The versioned import gives it a version table, without which glibc fails an assertion.
        needs = (BASE, *self._needs(key, [other for other in others if other != soname], 2))
        elf = Elf(soname, tuple(exports.items()), needs, flags=(f"--hash-style={style}",))
        return self._with_search_options(elf, key, 0.5)

    def _content(self, name, key):
        good = link(self._library(name, f"{name} {self._pick(f'build {key}', [0, 0, 1])}"))
        content = good.read_bytes()
        if self._has("wrong class", key, 0.04):
            return library_of_32_bits(name)
        if self._has("wrong machine", key, 0.04):
            return for_aarch64(content)
        if self._has("garbage", key, 0.015):
            program = link(Elf(is_program=True)).read_bytes()
            choices = [b"", b"INPUT(libt.so)\n" * 9, content[:40], content[:100], program]
            return self._pick(f"garbage {key}", choices)
        return content

    def _place(self, name, folder):
        key = f"{folder}/{name}"
        path = self.top / key
        path.parent.mkdir(parents=True, exist_ok=True)
        twin = path.with_name(self._pick(f"twin {key}", NAMES))
        if self._stream(f"is twin {key}").random() < 0.2 and twin.is_file():
            if self._keeps("inode"):
                path.hardlink_to(twin.resolve())
            else:
                install(path, twin.read_bytes())
        elif self._has("link loop", key, 0.015):
            path.symlink_to(name)
        elif self._has("dangling link", key, 0.03):
            path.symlink_to("gone")
        elif self._stream(f"is linked {key}").random() < 0.1:
            real = install(self.top / "store" / key.replace("/", "_"), self._content(name, key))
            if self._keeps("linked library"):
                path.symlink_to(os.path.relpath(real, path.parent))
        else:
            install(path, self._content(name, key))

    def _place_libraries(self):
        tokens = [f"c/{glibc.token(name)}" for name in ("LIB", "PLATFORM")]
        folders = dict.fromkeys([*FOLDERS, *tokens, "."], "plain folder")
        if self.is_rooted:
            folders |= {folder[1:]: "default folder" for folder in glibc.default_folders()[::3]}
            folders |= {"cached/one": "plain folder", "cached/two": "plain folder"}
        variants = [(LEVELS, "glibc-hwcaps"), (LEGACY, "legacy hwcaps")]
        if self.is_rooted and self.cache_format != "new":
            variants = []  # ldconfig 2.36 crashes when it writes these in the other formats.
        for folder, feature in folders.items():
            kind = "cached " if folder.startswith("cached") else ""
            for name in NAMES:
                key = f"{folder}/{name}"
                if self._has(feature, key, 0.7):
                    self._place(name, folder)
                for subfolders, label in variants:
                    if self._has(kind + label, key, 0.25 if kind else 0.1):
                        for subfolder in self._stream(f"sub {key}").sample(subfolders, 2):
                            self._place(name, f"{folder}/{subfolder}")
        (self.top / "shortcut").symlink_to("app/lib")

    def _place_program(self):
        base = install(self.top / BASE[0], Elf(*BASE))
        needs = ((f"{self.prefix}/{base.name}", ()), *self._needs("program", NAMES, 3))
        elf = self._with_search_options(Elf(needs=needs, is_program=True), "program", 0.7)
        real = install(self.top / "app/bin/program", elf)
        self.program = self.real_program = f"{self.prefix}/app/bin/program"
        if self._stream("is linked").random() < 0.4:
            self.program = f"{self.prefix}/elsewhere/program"
            (self.top / "elsewhere").mkdir()
            if self._keeps("linked program"):
                (self.top / "elsewhere/program").symlink_to("../app/bin/program")
            else:
                install(self.top / "elsewhere/program", real.read_bytes())
                self.real_program = self.program

    def _preloads(self, key, separators):
        # Outside a root they are loaded into accelup too, so they must need nothing.
        install(self.top / "a/libpre.so", Elf("libpre.so", (("plain_t1", None),)))
        choices = ["libnone.so", "libpre.so", f"{self.prefix}/a/libpre.so", "./a"]
        if self.is_rooted:
            choices += [*NAMES[:2], f"/b/{NAMES[2]}", f"/c/$LIB/{NAMES[3]}"]
        return self._pick(f"separator {key}", separators).join(self._stream(key).sample(choices, 2))

    def _set_variables(self):
        if self._has("LD_LIBRARY_PATH", "", 0.65):
            entries = self._search_path("variable", *[("empty entry", "")] * 4)
            # Without its meaning as a separator, a semicolon would be part of a name.
            is_odd = self._stream("semicolon").random() < 0.3
            separator = (";" if self._keeps("semicolon") else "_") if is_odd else ":"
            self.env["LD_LIBRARY_PATH"] = separator.join(entries)
        if self._has("LD_PRELOAD", "", 0.25):
            self.env["LD_PRELOAD"] = self._preloads("variable", ": ")

    def _make_system(self):
        install(self.top / LOADER[1:], Path(LOADER).read_bytes())
        # The loader takes the program's $ORIGIN from here, and no /proc is mounted in the tree.
        (self.top / "proc/self").mkdir(parents=True)
        (self.top / "proc/self/exe").symlink_to(self.real_program)
        install(self.top / "etc/ld.so.conf", b"/cached/one\n/cached/two\n")
        if self._has("ld.so.preload", "", 0.2):
            text = f"# {NAMES[4]}\n{self._preloads('file', [':', ' ', chr(9), chr(10)])}\n"
            install(self.top / "etc/ld.so.preload", text.encode())
        if self._has(f"{self.cache_format} cache", "", 0.85):
            command = ["/sbin/ldconfig", "-X", "-i", "-c", self.cache_format, "-r", self.top]
            subprocess.run(command, check=True, capture_output=True)
        for name in NAMES:
            if self._has("stale cache", name, 0.2):
                (self.top / "cached/one" / name).unlink(missing_ok=True)

    def place_of(self, path):
        """One spelling for a folder entry, however the folder was reached."""
        *folders, name = path.removeprefix(self.prefix).split("/")
        reached = self.top
        for folder in folders:
            if folder != ".." or reached != self.top:  # Nothing is above a root.
                reached = (reached / folder).resolve()
        return str((reached / name).relative_to(self.top))
