"""Which GPUs a file's code runs on, with made-up fatbins."""

import struct

import pytest

from support.binaries import fatbin, library, program
from support.machine import H100, T4

EMPTY_CUBIN = b"\x7fELF" + bytes(60) + b".shstrtab\0".ljust(16, b"\0")
KERNEL_CUBIN = EMPTY_CUBIN + b".text.kernel\0".ljust(16, b"\0")


def entry(kind, number, payload=bytes(8), flags=0x11):
    header = struct.pack("<HHIQ8xHHI8xQ16x", kind, 0x101, 64, len(payload), 0, 8, number, flags)
    return header + payload


def container(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(b"".join(entries))) + b"".join(entries)


def verdict(machine, content, gpu, *options):
    machine.write("/opt/file", content)
    outcome = machine.run("inspect", "--json", "/opt/file", "--gpu", gpu, *options)
    [answer] = outcome.json["runs_on"].values()
    assert outcome.status == int(answer == "no")
    return answer


@pytest.mark.parametrize(
    ("targets", "gpu", "expected"),
    [
        ("sm_80", "sm_80", "yes"),
        ("sm_80", "sm_89", "yes"),
        ("sm_86", "sm_80", "no"),
        ("sm_80", "sm_90", "no"),
        ("sm_60", "sm_61", "yes"),
        ("sm_100", "sm_120", "no"),
        ("sm_120", "sm_121", "yes"),
        ("sm_120", "sm_90", "no"),
        ("compute_80", "sm_80", "jit"),
        ("compute_80", "sm_120", "jit"),
        ("compute_100", "sm_90", "no"),
        ("sm_80 compute_80", "sm_86", "yes"),
        ("sm_80 compute_80", "sm_90", "jit"),
        ("sm_90a", "sm_90", "yes"),
        ("sm_100a", "sm_103", "no"),
        ("compute_90a", "sm_90", "jit"),
        ("compute_90a", "sm_100", "no"),
        ("sm_100f", "sm_103", "yes"),
        ("sm_103f", "sm_100", "no"),
        ("compute_100f", "sm_103", "jit"),
        ("compute_100f", "sm_120", "no"),
        ("sm_87", "sm_87", "yes"),
        ("sm_80", "sm_87", "unknown"),
        ("sm_87", "sm_89", "unknown"),
        ("sm_72", "sm_87", "no"),
        ("compute_80", "sm_87", "jit"),
        ("sm_86", "RTX 4090", "yes"),
        ("sm_90", "RTX 5090", "no"),
    ],
)
def test_the_rules_of_compatibility(machine, targets, gpu, expected):
    assert verdict(machine, program(fatbin=fatbin(*targets.split())), gpu) == expected


@pytest.mark.parametrize(
    ("targets", "isa", "driver", "expected"),
    [
        ("compute_80", "8.4", "550.54.14", "jit"),
        ("compute_80", "8.5", "550.54.14", "no"),
        ("compute_80", "9.0", "580.65.06", "jit"),
        ("compute_80", "9.9", "999.1", "jit"),
        ("sm_90 compute_90", "8.8", "550.54.14", "yes"),
    ],
)
def test_ptx_needs_a_driver_that_knows_its_version(machine, targets, isa, driver, expected):
    code = fatbin(*targets.split(), isa=isa)
    assert verdict(machine, code, "sm_90", "--driver", driver) == expected


def test_machine_code_needs_a_driver_of_its_cuda_major(machine):
    code = container(entry(2, 90, KERNEL_CUBIN + b"Cuda compilation tools, release 13.1, V13\0"))
    assert verdict(machine, code, "sm_90", "--driver", "580.65.06") == "yes"
    assert verdict(machine, code, "sm_90", "--driver", "570.26") == "no"
    text = machine.run("inspect", "/opt/file", "--gpu", "sm_90", "--driver", "570.26").out
    assert "sm_90: no, the driver is too old for code built with CUDA 13.1" in text


def test_targets_are_listed_in_order_with_their_counts(machine):
    code = fatbin("sm_100f", "compute_80", "sm_90a", copies=3) + bytes(24) + fatbin("sm_90")
    machine.write("/opt/libk.so", library("libk.so", fatbin=code))
    listed = machine.run("inspect", "--json", "/opt/libk.so").json["gpu_code"]
    assert (listed["sass"], listed["ptx"]) == (["sm_90", "sm_90a", "sm_100f"], ["compute_80"])
    assert listed["counts"] == {"sm_90": 1, "sm_90a": 3, "sm_100f": 3, "compute_80": 3}


def test_a_stray_entry_is_not_support(machine):
    code = fatbin("sm_90", copies=40) + fatbin("sm_89")
    assert verdict(machine, code, "sm_89") == "no"
    assert verdict(machine, code, "sm_90") == "yes"
    assert verdict(machine, code + fatbin("compute_80", copies=40), "sm_89") == "jit"


def test_an_entry_without_kernels_is_not_support(machine):
    kernels = container(entry(2, 90, KERNEL_CUBIN))
    from_the_linker = container(entry(2, 75, EMPTY_CUBIN))
    from_host_code = container(entry(1, 75), entry(2, 75, EMPTY_CUBIN))
    assert verdict(machine, from_the_linker + kernels, "sm_75") == "no"
    assert verdict(machine, from_host_code + kernels, "sm_120") == "no"
    assert verdict(machine, from_host_code + kernels, "sm_90") == "yes"
    assert verdict(machine, from_the_linker, "sm_90") == "unknown"


@pytest.mark.parametrize("compression", [0x2000, 0x8000])
def test_a_compressed_entry_is_not_taken_for_an_empty_one(machine, compression):
    code = container(entry(2, 75, EMPTY_CUBIN, flags=0x11 | compression))
    assert verdict(machine, code, "sm_75") == "yes"


def test_a_library_that_keeps_its_kernels_elsewhere_gets_no_verdict(machine):
    code = fatbin("sm_75")
    assert verdict(machine, library("libcufft.so.12", fatbin=code), "sm_90") == "unknown"
    assert verdict(machine, library("libmine.so.12", fatbin=code), "sm_90") == "no"


def test_code_for_link_time_optimisation_leaves_it_open(machine):
    assert verdict(machine, container(entry(8, 80), entry(2, 80)), "sm_90") == "unknown"


def test_damage_keeps_what_was_read_and_rules_nothing_out(machine):
    code = fatbin("sm_80") + fatbin("sm_90")[:-20]
    assert verdict(machine, code, "sm_80") == "yes"
    assert verdict(machine, code, "sm_90") == "unknown"
    assert f"cut short at byte {len(fatbin('sm_80'))}" in machine.run("inspect", "/opt/file").out


def test_a_program_is_judged_by_the_kernels_in_its_libraries(machine):
    machine.shared_library("/opt", "libk.so", fatbin=fatbin("sm_80"))
    content = program(needs=["libk.so"], runpath="$ORIGIN")
    assert verdict(machine, content, "sm_86") == "yes"
    assert verdict(machine, content, "sm_90") == "no"


def test_every_gpu_of_the_machine_is_judged(machine):
    machine.working_gpu(H100, T4).write("/opt/app", program(fatbin=fatbin("sm_90")))
    outcome = machine.run("inspect", "--json", "/opt/app")
    assert (outcome.status, outcome.json["runs_on"]) == (1, {"sm_75": "no", "sm_90": "yes"})


def test_a_file_without_gpu_code_is_no_failure(machine):
    assert verdict(machine, program(), "sm_90") == "unknown"
    assert "No GPU code." in machine.run("inspect", "/opt/file").out


def test_a_program_with_kernels_of_its_own_needs_its_libraries_to_run_too(machine):
    machine.shared_library("/opt", "libk.so", fatbin=fatbin("sm_80"))
    content = program(needs=["libk.so"], runpath="/opt", fatbin=fatbin("sm_80", "sm_90"))
    assert [verdict(machine, content, gpu) for gpu in ("sm_80", "sm_90")] == ["yes", "no"]
