"""`plan --from FOLDER`: one set of versions for every node."""

import random
import shlex

import pytest

from support import amd, ascend
from support.cli import accelup
from support.machine import A100, GTX_1080_TI, H100, RTX_3090, RTX_5090, T4
from support.plans import Planned


def plan(place, *words):
    return Planned(accelup("plan", "--json", "--python-version", "3.12", *words, "--from", place))


def pins(planned):
    return [
        f"{name}@{one['version']}" + (f"+{one['variant']}" if one["variant"] else "")
        for name, one in planned.packages.items()
    ]


def test_the_oldest_driver_decides(folder):
    folder.add(folder.machine(), "a1", "a2")
    folder.add(folder.machine(A100, driver="535.54.03"), "z")
    shared = plan(folder.path, "cuda", "torch")
    assert pins(shared) == pins(plan(folder.path / "z.json", "cuda", "torch"))
    assert pins(shared) != pins(plan(folder.path / "a1.json", "cuda", "torch"))
    assert shlex.split(shared.commands[0])[-2:] == ["--from", str(folder.path / "z.json")]
    assert "all of 3 nodes" in accelup("plan", "cuda", "--from", folder.path).out


def test_a_gpu_is_held_only_against_its_own_nodes_driver(folder):
    folder.add(folder.machine(RTX_5090), "new")
    folder.add(folder.machine(A100, driver="535.54.03"), "old")
    assert plan(folder.path, "torch").packages["torch"]["variant"] in ("cu128", "cu129")


def test_each_nodes_glibc_counts(folder):
    folder.add(folder.machine(), "gpu")
    folder.add(folder.bare(glibc="2.17"), "login")
    shared = plan(folder.path, "torch")
    assert shared.numbers("torch") < (2, 7)
    assert "glibc" in shared.packages["torch"]["reason"]


@pytest.mark.parametrize("seed", range(12))
def test_what_is_chosen_fits_each_node_alone(folder, seed):
    pick = random.Random(seed)
    nodes = {
        GTX_1080_TI: ["470.82.01", "535.54.03", "580.65.06"],
        T4: ["470.82.01", "550.54.14", "580.65.06"],
        RTX_3090: ["525.60.13", "570.86.15"],
        H100: ["535.54.03", "580.65.06"],
        RTX_5090: ["570.86.15", "580.65.06"],
    }
    for gpu in pick.sample(sorted(nodes), 3):
        folder.add(folder.machine(gpu, driver=pick.choice(nodes[gpu])), gpu)
    shared = plan(folder.path, *pick.choice([["cuda", "cudnn"], ["torch"], ["cuda", "torch"]]))
    if shared.conflict:
        assert sum(gpu in shared.why for gpu in nodes) == 2
        return
    for node in folder.path.iterdir():
        assert pins(plan(node, *pins(shared))) == pins(shared)


def test_nodes_that_no_one_build_fits_are_named(folder):
    folder.add(folder.machine(RTX_5090), "new1", "new2")
    folder.add(folder.machine(T4, driver="470.82.01"), "old")
    folder.add(folder.machine(), "bystander")
    conflict = plan(folder.path, "cuda")
    assert conflict.conflict["clash"] == ["cuda", "old", "new[1-2]"]
    assert "new1.json" in conflict.ways_out


def test_a_node_with_no_plan_of_its_own_is_named(folder):
    folder.add(folder.machine(), "new")
    folder.add(folder.machine(GTX_1080_TI), "pascal")
    assert "this is so on pascal" in plan(folder.path, "cuda@13").why


@pytest.mark.parametrize("other", ["nvidia", "ascend"])
def test_two_vendors_share_no_pytorch(folder, other):
    radeon, second = folder.bare(), folder.bare()
    amd.amd_gpu(radeon)
    if other == "nvidia":
        second.working_gpu()
    else:
        ascend.chips(second)
        ascend.driver(second)
    folder.add(radeon, "radeon")
    folder.add(second, "second")
    assert "rocm" in plan(folder.path, "torch").why


def test_a_login_node_does_not_stand_in_the_way_of_ascend(folder):
    npu = folder.bare()
    ascend.chips(npu)
    ascend.driver(npu)
    folder.add(npu, "npu")
    folder.add(folder.bare(), "login")
    assert pins(plan(folder.path, "torch")) == pins(plan(folder.path / "npu.json", "torch"))


def test_a_file_that_is_left_out_is_named(folder):
    (folder.path / "broken.json").write_text("{")
    assert accelup("plan", "cuda", "--from", folder.path).status == 2
    folder.add(folder.machine(), "good")
    assert "broken is left out" in plan(folder.path, "cuda").notes
    assert "torch==" in plan(folder.path, "torch", "--format", "requirements").json["file"]
    assert accelup("plan", "--system", "--from", folder.path).status == 2


def test_the_cudnn_wheel_is_held_back_for_any_nodes_gpu(folder):
    folder.add(folder.machine(driver="570.86.15"), "lead")
    folder.add(folder.machine(GTX_1080_TI), "pascal")
    assert plan(folder.path, "jax").commands == plan(folder.path / "pascal.json", "jax").commands


def test_a_build_that_is_named_serves_two_vendors(folder):
    radeon = folder.bare()
    amd.amd_gpu(radeon)
    folder.add(radeon, "radeon")
    folder.add(folder.machine(), "nvidia")
    assert plan(folder.path, "torch@2.8+cpu").build("torch") == "2.8.0+cpu"


def test_two_ascend_chips_share_the_versions_and_get_their_own_operators(folder):
    for name, chip in (("a", ascend.A2), ("b", ascend.P310)):
        machine = folder.bare()
        ascend.chips(machine, device=chip)
        ascend.driver(machine)
        folder.add(machine, name)
    shared = plan(folder.path, "cann")
    alone = plan(folder.path / "b.json", f"cann@{shared.version('cann')}")
    assert alone.commands != shared.commands
    assert f"on b, run this instead: {alone.commands[0]}" in shared.notes


def test_another_processor_gets_its_own_commands(folder):
    snapshot = folder.add(folder.machine(), "a")
    arm = snapshot.replace('"architecture": "x86_64"', '"architecture": "aarch64"')
    (folder.path / "b.json").write_text(arm)
    shared = plan(folder.path, "cuda", "torch")
    alone = plan(folder.path / "b.json", *pins(shared))
    assert f"on b, run this instead: {' && '.join(alone.commands)}" in shared.notes
    assert accelup("plan", "cuda", "--format", "conda", "--from", folder.path).status == 2


def test_a_login_node_that_alone_has_no_plan_is_named(folder):
    folder.add(folder.machine(), "gpu")
    folder.add(folder.bare(glibc="2.17"), "login")
    assert "this is so on login" in plan(folder.path, "torch@2.8").why
