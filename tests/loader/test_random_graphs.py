"""`inspect` against the system's loader on random graphs. LOADER_SEEDS sets how many."""

import os
import shutil
from dataclasses import replace

import glibc
import pytest
from world import World

from support.cli import accelup

pytestmark = glibc.needs_glibc
FIRST = int(os.environ.get("LOADER_FIRST_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("LOADER_SEEDS", "80")))

ANYWHERE = [
    *("LD_PRELOAD", "rpath", "inherited rpath", "runpath"),
    *("LD_LIBRARY_PATH", "empty entry", "relative entry", "semicolon"),
    *("$ORIGIN", "${ORIGIN}", "$LIB", "$PLATFORM", "glibc-hwcaps", "legacy hwcaps"),
    *("linked program", "linked library", "linked folder", "link loop", "dangling link"),
    *("soname", "inode", "needed with a slash", "wrong class", "wrong machine", "garbage"),
    *("missing version", "symbol under another version"),
    *("missing symbol (gnu)", "missing symbol (sysv)"),
]
ONLY_IN_A_ROOT = [
    *("ld.so.preload", "default folder", "nodeflib"),
    *("new cache", "old cache", "compat cache", "stale cache"),
    *("cached glibc-hwcaps", "cached legacy hwcaps"),
]


def comparable(loading, world):
    """accelup leaves out the symbols that a missing library or version already explains."""
    if loading.broken:
        return glibc.Loading(broken=loading.broken, starts=loading.starts)
    symbols = set() if loading.not_found or loading.versions else loading.symbols
    # A trace puts a stand-in for a missing name, and then checks no versions of a later real one.
    is_masked = any(path.rpartition("/")[2] in loading.not_found for path in loading.loaded)
    versions = set() if is_masked else loading.versions
    return replace(
        loading,
        loaded=[world.place_of(path) for path in loading.loaded],
        not_found={name.rpartition("/")[2] for name in loading.not_found},
        versions={(version, world.place_of(path)) for version, path in versions},
        symbols={(symbol, world.place_of(path)) for symbol, path in symbols},
    )


def observed(world):
    root = world.top if world.is_rooted else None
    return comparable(glibc.load(world.program, world.env, world.top, root), world)


def predicted(world):
    where = {"cwd": "/" if world.is_rooted else world.top, "env": world.env}
    root = ["--root", world.top] if world.is_rooted else []
    outcome = accelup("inspect", "--json", world.program, *root, **where)
    report = outcome.json
    libraries = [entry for entry in report["libraries"] if entry["via"] != "interpreter"]
    # A link loop is given as the reason for a missing library, but the loader goes on past it.
    broken = [e["name"] for e in libraries if e["problem"] and "loop" not in e["problem"]]
    loading = glibc.Loading(
        loaded=[entry["path"] for entry in libraries if entry["path"]],
        not_found={entry["name"] for entry in libraries if not entry["path"]},
        versions={(entry["version"], entry["needed_by"]) for entry in report["missing_versions"]},
        symbols={(entry["symbol"], entry["needed_by"]) for entry in report["missing_symbols"]},
        broken=broken[0].rpartition("/")[2] if broken else None,
        starts=outcome.status == 0,
    )
    return comparable(loading, world)


def features_to_see():
    features = set(ANYWHERE + ONLY_IN_A_ROOT * glibc.can_chroot())
    if not glibc.searches_levels():
        features -= {"glibc-hwcaps", "cached glibc-hwcaps"}
    if not glibc.searches_legacy_folders():
        features -= {"legacy hwcaps", "cached legacy hwcaps"}
    return features


def test_inspect_agrees_with_the_loader_and_every_feature_decides_something(tmp_path):
    top = tmp_path.resolve() / "world"
    undecided = features_to_see()
    disagreements = {}
    started = 0
    for seed in SEEDS:
        is_rooted = seed % 3 != 0 and glibc.can_chroot()
        world = World(seed, top, is_rooted)
        truth, prediction = observed(world), predicted(world)
        if prediction != truth:
            disagreements[seed] = f"\nseed {seed}\n  loader  {truth}\n  accelup {prediction}"
        started += truth.starts
        shutil.rmtree(top)
        # Behind a broken file nothing else shows.
        for feature in sorted(undecided & ({"garbage"} if truth.broken else world.used)):
            if observed(World(seed, top, is_rooted, without=feature)) != truth:
                undecided.remove(feature)
            shutil.rmtree(top)
    assert not disagreements, "".join(disagreements.values())
    assert not undecided
    assert len(SEEDS) / 10 < started < len(SEEDS) * 9 / 10


def test_the_cache_and_default_folders_could_be_compared():
    if not glibc.can_chroot():
        pytest.skip(
            "neither root nor user namespaces: " + ", ".join(ONLY_IN_A_ROOT) + " not compared"
        )
