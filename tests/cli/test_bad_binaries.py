"""`inspect` and `doctor PROGRAM` on files that are broken, huge, oddly named or no files at all."""

import ctypes
import os
import random
import struct

import pytest

from support.binaries import fatbin, library, program
from support.cli import accelup
from support.machine import LIB

both_commands = pytest.mark.parametrize("command", ["inspect", "doctor"])
HUGE = 64 << 30


def full_library():
    return library(
        "libk.so.1",
        versions={"K_1": ["kernel"]},
        imports=[("since_2_17", "GLIBC_2.17", "libc.so.6")],
        runpath="$ORIGIN",
        fatbin=fatbin("sm_80", "compute_80"),
    )


def install_user(machine):
    needs = ["libk.so.1", "libc.so.6"]
    return machine.write("/opt/app", program(needs=needs, runpath="$ORIGIN"))


def libraries(outcome):
    return {entry["name"]: entry for entry in outcome.json["libraries"]}


def obey_file_modes():
    """Takes from root, for the next program that it starts, the right to read everything."""
    drop_from_bounding_set, override_access, read_and_search = 24, 1, 2
    for capability in (override_access, read_and_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


FAULTS = {
    "the file is empty": lambda path: path.write_bytes(b""),
    "it is not an ELF binary": lambda path: path.write_text("<html>404</html>" * 9),
    "the file is cut short": lambda path: path.write_bytes(full_library()[:700]),
    "its links form a loop": lambda path: path.symlink_to(path.name),
    "it is a FIFO, socket or device, not a regular file": os.mkfifo,
    "permission is denied": lambda path: (path.write_bytes(full_library()), path.chmod(0)),
}


@both_commands
@pytest.mark.parametrize("reason", FAULTS)
def test_an_unusable_file_is_refused_with_its_reason(machine, command, reason):
    FAULTS[reason](machine.at("/file"))
    outcome = machine.run(command, "--json", "/file", preexec_fn=obey_file_modes)
    assert outcome.status == 2
    assert outcome.json["error"]["message"].startswith("/file cannot be")
    assert outcome.json["error"]["message"].endswith(reason)
    assert outcome.err.count(reason) == 1


@pytest.mark.parametrize("reason", [*FAULTS, "it is a folder"])
def test_an_unusable_library_is_one_finding_and_the_rest_still_comes(machine, reason):
    app = install_user(machine.working_gpu())
    FAULTS.get(reason, os.mkdir)(machine.at("/opt/libk.so.1"))
    outcome = machine.run("inspect", "--json", app, preexec_fn=obey_file_modes)
    found = libraries(outcome)
    assert outcome.status == 1
    assert found["libk.so.1"]["path"] is None
    assert found["libk.so.1"]["problem"].endswith(reason)
    assert found["libc.so.6"]["real_path"] == f"{LIB}/libc.so.6"

    report = machine.doctor(app, preexec_fn=obey_file_modes)
    assert report.problems == {"library-corrupt": "error"}
    assert reason in report.finding("library-corrupt")["message"]
    assert report.json["devices"][0]["arch"] == "sm_89"


def test_a_folder_a_device_and_nothing_are_refused(tmp_path):
    for path, reason in [
        (tmp_path, "it is a folder"),
        ("/dev/zero", "not a regular file"),
        (tmp_path / "none", "it does not exist"),
        (tmp_path / ("long" * 2000), "it does not exist"),
    ]:
        outcome = accelup("inspect", path)
        assert (outcome.status, outcome.out, outcome.err.count(reason)) == (2, "", 1)


def test_an_unreadable_folder_is_passed_over(machine):
    app = install_user(machine)
    machine.write("/locked/libk.so.1", full_library())
    machine.write("/opt/libk.so.1", full_library())
    machine.env["LD_LIBRARY_PATH"] = "/locked"
    machine.at("/locked").chmod(0)
    outcome = machine.run("inspect", "--json", app, preexec_fn=obey_file_modes)
    machine.at("/locked").chmod(0o755)
    assert (outcome.status, libraries(outcome)["libk.so.1"]["path"]) == (0, "/opt/libk.so.1")


def test_a_file_cut_anywhere_in_what_is_loaded_is_called_cut(machine):
    content = full_library()
    first_header, count = 64, struct.unpack_from("<H", content, 56)[0]
    headers = [
        struct.unpack_from("<I4xQ16xQ", content, first_header + 56 * n) for n in range(count)
    ]
    end = max(offset + size for kind, offset, size in headers if kind == 1)
    for length in [*range(4, 130, 7), *range(130, end, end // 40), end - 1]:
        machine.write("/file", content[:length])
        outcome = machine.run("inspect", "/file")
        assert (outcome.status, "cut short" in outcome.err) == (2, True), length
    # The loader needs no section table, so this still loads. But the GPU code cannot be found.
    machine.write("/file", content[:end])
    outcome = machine.run("inspect", "--json", "/file", "--gpu", "sm_90")
    assert (outcome.status, outcome.json["runs_on"]) == (0, {"sm_90": "unknown"})


@both_commands
def test_random_corruption_gives_a_report_or_a_reason(machine, command):
    app = install_user(machine.working_gpu())
    statuses = set()
    for seed in range(60):
        stream = random.Random(seed)
        content = bytearray(full_library())
        for _ in range(stream.choice([2, 20, 200])):
            content[stream.randrange(len(content))] = stream.choice(
                [0, 0xFF, stream.randrange(256)]
            )
        machine.write("/opt/libk.so.1", bytes(content))
        outcome = machine.run(command, "--json", app)
        assert ("libraries" if command == "inspect" else "findings") in outcome.json, seed
        statuses.add(outcome.status)
    assert statuses == {0, 1}


@both_commands
def test_a_huge_library_is_read_without_going_through_it(machine, command):
    app = install_user(machine.working_gpu())
    os.truncate(machine.at(machine.write("/opt/libk.so.1", full_library())), HUGE)
    assert machine.run(command, app).status == 0
    assert machine.run(command, "/opt/libk.so.1").status == 0


@both_commands
def test_a_huge_file_of_zeros_is_refused(machine, command):
    os.truncate(machine.at(machine.write("/file", b"")), HUGE)
    outcome = machine.run(command, "/file")
    assert (outcome.status, outcome.err.count("not an ELF binary")) == (2, 1)


def test_endless_padding_behind_a_fatbin_is_given_up_on(machine):
    os.truncate(machine.at(machine.write("/file", fatbin("sm_80"))), HUGE)
    report = machine.run("inspect", "--json", "/file", "--gpu", "sm_80", "--gpu", "sm_90").json
    assert report["runs_on"] == {"sm_80": "yes", "sm_90": "unknown"}


@pytest.mark.parametrize("content", [b"", b"rubbish", b"glibc-ld.so.cache1.1" + b"~" * 30])
def test_a_corrupt_cache_leaves_the_default_folders(machine, content):
    machine.write("/etc/ld.so.cache", content)
    outcome = machine.run("inspect", "--json", machine.write("/app", program(needs=["libc.so.6"])))
    assert (outcome.status, libraries(outcome)["libc.so.6"]["via"]) == (0, "default")


@pytest.mark.parametrize(
    "name", ["two words", "显卡 驱动", "a'b\"c\\d", "caf\udce9", "x\033[2J\ny"]
)
def test_odd_names_are_followed_and_printed_safely(machine, name):
    machine.working_gpu().write(f"/{name}/libk.so.1", full_library())
    content = program(needs=["libk.so.1", f"lib{name}.so"], runpath="$ORIGIN")
    app = machine.write(f"/{name}/{name}", content)
    found = machine.run("inspect", "--json", app).json["libraries"]
    assert [entry["via"] for entry in found[1:3]] == ["runpath", None]
    if "\udce9" not in name:
        assert found[1]["path"] == f"/{name}/libk.so.1"
    for command in ("inspect", "doctor"):
        outcome = machine.run(command, app)
        assert outcome.status == 1
        assert "\033" not in outcome.out and "\ny" not in outcome.out
        refusal = machine.run(command, f"/{name}/none")
        assert refusal.status == 2
        assert "\033" not in refusal.err and "\ny" not in refusal.err


def test_no_link_or_search_path_leads_out_of_the_root(machine, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "libk.so.1").write_bytes(full_library())
    machine.link("/absolute", outside)
    machine.link("/relative", "../outside")
    machine.link("/opt/libk.so.1", "../../outside/libk.so.1")
    folders = ["/absolute", "/relative", "/opt", "/../outside", str(outside)]
    app = machine.write("/app", program(needs=["libk.so.1"], runpath=":".join(folders)))
    assert libraries(machine.run("inspect", "--json", app))["libk.so.1"]["path"] is None
    for folder in folders:
        outcome = machine.run("inspect", f"{folder}/libk.so.1")
        assert (outcome.status, "does not exist" in outcome.err) == (2, True)

    machine.write("/outside/libk.so.1", full_library())
    found = libraries(machine.run("inspect", "--json", app))["libk.so.1"]
    assert (found["path"], found["real_path"]) == ("/relative/libk.so.1", "/outside/libk.so.1")
