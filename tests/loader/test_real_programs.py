"""`inspect` against what programs built with gcc really load when they run."""

import subprocess
from pathlib import Path

import glibc
import pytest
from linking import Elf, install

from support.cli import accelup

pytestmark = glibc.needs_glibc

# As in cuDNN 9, the front library opens some parts, and one of those opens the rest. All are
# here, or a real cuDNN on this machine would supply the others.
PARTS = [f"libcudnn_{part}.so.9" for part in ("graph", "ops", "cnn", "adv")]
ENGINES = ["engines_precompiled", "engines_runtime_compiled", "heuristic"]
ENGINES = [f"libcudnn_{part}.so.9" for part in ENGINES]
CUDNN = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
static int show(struct dl_phdr_info* object, size_t size, void* data) {
  return puts(object->dlpi_name) < 0;
}
int use(void) {
  OPEN
  ((void (*)(void))dlsym(dlopen("libcudnn_graph.so.9", RTLD_NOW), "open_engines"))();
  return dl_iterate_phdr(show, 0);
}
"""
GRAPH = "#include <dlfcn.h>\nvoid open_engines(void) { OPEN }"
USER = "int use(void); int run(void) { return use(); }"
MAIN = "int run(void); int main(void) { return run(); }"


def gcc(output, source, *options):
    output.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-xc", "-", "-xnone", "-o", output, *options]
    subprocess.run(command, input=source.encode(), check=True)
    return output


def search_option(kind, folder):
    tags = {"rpath": "disable", "runpath": "enable"}
    return [f"-Wl,--{tags[kind]}-new-dtags,-rpath,{folder}"] if kind else []


def opening(source, names):
    return source.replace("OPEN", "".join(f'dlopen("{name}", RTLD_NOW);' for name in names))


def inspect(program, env=None):
    outcome = accelup("inspect", "--json", program, env=env)
    return outcome.status, outcome.json


@pytest.mark.parametrize("of_cudnn", [None, "rpath", "runpath"])
@pytest.mark.parametrize("of_user", ["rpath", "runpath"])
@pytest.mark.parametrize("of_program", ["rpath", "runpath"])
def test_what_cudnn_opens_at_run_time(tmp_path, of_program, of_user, of_cudnn):
    """A program links a library that links cuDNN, and each may have a folder with the parts."""
    shared = ["-shared", "-fPIC"]
    options = [*shared, "-Wl,-soname,libcudnn.so.9", *search_option(of_cudnn, tmp_path / "cudnn")]
    cudnn = gcc(tmp_path / "user/libcudnn.so.9", opening(CUDNN, PARTS), *options)
    user = gcc(tmp_path / "libuser.so", USER, *shared, cudnn, *search_option(of_user, cudnn.parent))
    program = gcc(tmp_path / "app", MAIN, user, *search_option(of_program, tmp_path / "program"))
    folders = ["cudnn", "user", "program", "variable"]
    graph = gcc(tmp_path / "graph", opening(GRAPH, ENGINES), *shared, f"-Wl,-soname,{PARTS[0]}")
    for folder in folders:
        install(tmp_path / folder / PARTS[0], graph.read_bytes())
        install(tmp_path / folder / "libpart.so", Elf("libpart.so"))
        for name in PARTS[1:] + ENGINES:
            install(tmp_path / folder / name, Elf(name, needs=(("libpart.so", ()),)))

    env = {"LD_LIBRARY_PATH": str(tmp_path / "variable")}
    for folder in folders:
        real = subprocess.run([program], env=env, capture_output=True, text=True, check=True)
        status, report = inspect(program, env)
        loaded = [path for path in real.stdout.split() if path.startswith(str(tmp_path))]
        paths = [entry["path"] for entry in report["libraries"]]
        assert status == 0
        assert [path for path in paths if path.startswith(str(tmp_path))] == loaded
        if folder != "variable":
            for name in ("libpart.so", PARTS[0], ENGINES[0]):
                (tmp_path / folder / name).unlink()


def test_each_way_of_finding_a_library_is_named_and_shows_what_it_hides(tmp_path):
    needs = (("libx.so", ()),)
    copies = {name: install(tmp_path / name / "libx.so", Elf("libx.so")) for name in "abc"}
    with_rpath = install(tmp_path / "r", Elf(needs=needs, rpath="$ORIGIN/a", is_program=True))
    with_runpath = install(tmp_path / "u", Elf(needs=needs, runpath="$ORIGIN/a", is_program=True))
    variable = {"LD_LIBRARY_PATH": f"/nowhere:{tmp_path}/b"}
    for program, env, via, winner, hidden in [
        (with_rpath, variable, "rpath", "a", "b"),
        (with_runpath, variable, "ld_library_path", "b", "a"),
        (with_runpath, {}, "runpath", "a", ""),
        (with_rpath, {"LD_PRELOAD": str(copies["c"])}, "preload", "c", "a"),
    ]:
        [_, found] = inspect(program, env)[1]["libraries"]
        assert glibc.load(program, env).loaded == [found["path"]] == [str(copies[winner])]
        assert found["via"] == via
        assert [copy["path"] for copy in found["hides"]] == [str(copies[name]) for name in hidden]


def test_a_variable_that_the_program_copies_must_exist_but_a_weak_symbol_need_not(tmp_path):
    shared = ["-shared", "-fPIC"]
    library = gcc(tmp_path / "libv.so", "int count, other;", *shared)
    source = "extern int count; void extra() __attribute__((weak));"
    source += "int main() { return count + !!extra; }"
    program = gcc(tmp_path / "app", source, "-fno-pic", "-no-pie", library)
    assert glibc.load(program, {}).starts
    assert inspect(program)[0] == 0

    gcc(library, "int other;", *shared)
    status, report = inspect(program)
    assert glibc.load(program, {}).symbols == {("count", str(program))}
    assert (status, [missing["symbol"] for missing in report["missing_symbols"]]) == (1, ["count"])


@pytest.mark.parametrize("option", ["-static", "-static-pie"])
def test_a_static_program_loads_nothing(tmp_path, option):
    status, report = inspect(gcc(tmp_path / "app", "int main() {}", option))
    assert (status, report["libraries"]) == (0, [])


def test_a_program_whose_loader_is_missing_does_not_start(tmp_path):
    program = gcc(tmp_path / "app", "int main() {}", "-Wl,--dynamic-linker,/nowhere/ld-odd.so.1")
    with pytest.raises(FileNotFoundError):
        subprocess.run([program], check=False)
    status, report = inspect(program)
    missing = [entry["name"] for entry in report["libraries"] if not entry["path"]]
    assert (status, missing) == (1, ["ld-odd.so.1"])


@pytest.mark.parametrize("name", ["ls", "ld", "gcc", "python3"])
def test_the_systems_own_programs_are_sound(name):
    program = Path("/usr/bin", name)
    status, report = inspect(program)
    paths = [entry["path"] for entry in report["libraries"] if entry["via"] != "interpreter"]
    assert (status, paths) == (0, glibc.load(program, {}).loaded)
