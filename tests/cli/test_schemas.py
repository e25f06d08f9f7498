"""The schemas themselves, and the stored files. The runner holds all other JSON to them."""

import json
import re
import subprocess
import tarfile
import tomllib
from functools import reduce
from operator import getitem

import pytest
from jsonschema import Draft202012Validator, RefResolver

from support.cli import PROJECT, Outcome, accelup
from support.home import CUDA_12
from support.models import onnx
from support.schemas import (
    COMMANDS,
    SCHEMAS,
    WITHOUT_JSON,
    check_output,
    json_command,
    validate,
    validate_stored,
)

SAMPLES = PROJECT / "tests/samples"
FILES = sorted(str(file.relative_to(SCHEMAS)) for file in SCHEMAS.rglob("*.json"))
PLACES = {
    "bundle": ["accelup-bundle.json"],
    "config": ["config.toml"],
    "environment": ["accelup-environment.json", "envs/*/*.json"],
    "journal": ["journal/*/*.json"],
    "lock": ["accelup.lock"],
    "project": ["accelup.toml"],
    "snapshot": ["snapshot*.json"],
    "state": ["state.json"],
    "trace": ["trace.json"],
}
GONE = object()


def read(file):
    return (json if file.suffix == ".json" else tomllib).loads(file.read_text(encoding="utf-8"))


def published(name):
    """As anyone else would load it: open, and with the library following its references."""
    file = SCHEMAS / name
    return Draft202012Validator(read(file), resolver=RefResolver(file.as_uri(), read(file)))


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from objects_in(inner)


def stored_formats_in(folder):
    """Validates each stored file below a folder."""
    found = set()
    for name, patterns in PLACES.items():
        for file in (file for pattern in patterns for file in folder.rglob(pattern)):
            validate_stored(name, read(file))
            published(f"formats/{name}.schema.json").validate(read(file))
            found.add(name)
    return found


def change(document, place, value):
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    holder = reduce(getitem, steps, document)
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return document


@pytest.fixture
def report():
    """Of a machine with a device and a finding."""
    given = ("--from", SAMPLES / "snapshot-1.json", "--driver", "470.57.02")
    return accelup("doctor", "--json", *given).json


@pytest.mark.parametrize("name", FILES)
def test_each_is_a_valid_open_schema_that_needs_no_network(name):
    validator = published(name)
    Draft202012Validator.check_schema(validator.schema)
    assert validator.schema["$schema"] == Draft202012Validator.META_SCHEMA["$id"]
    for part in objects_in(validator.schema):
        assert not {"$id", "unevaluatedProperties"} & part.keys()
        assert part.get("additionalProperties") is not False
        if "$ref" in part:
            assert "://" not in part["$ref"]
            validator.resolver.resolve(part["$ref"])


def test_every_command_has_one():
    listed = re.findall(r"^  ([a-z][a-z-]*)  ", accelup("--help").out, re.MULTILINE)
    assert set(listed) - WITHOUT_JSON == COMMANDS


def test_the_docs_list_every_stored_format():
    page = (PROJECT / "docs/schemas.md").read_text()
    assert [name for name in FILES if name.startswith("formats") and name not in page] == []


def test_the_snapshots_schema_has_every_field_of_the_source():
    """Unset fields are left out, so some are in no test's snapshot."""
    schema = read(SCHEMAS / "formats/snapshot.schema.json")
    source = (PROJECT / "src/machine/snapshot_fields.hpp").read_text()
    records = re.findall(r"^ACCELUP_FIELDS\((\w+),([^)]*)\)", source, re.MULTILINE)
    assert records
    for record, listed in records:
        name = re.sub(r"\B[A-Z]", r"_\g<0>", record).lower()
        fields = set(re.findall(r"\w+", listed))
        if name == "snapshot":
            assert fields | {"schema", "kind", "accelup"} == schema["properties"].keys()
        else:
            assert fields == schema["$defs"][name]["properties"].keys(), name


def test_the_samples_validate(tmp_path):
    for archive in ("home-1.tar.gz", "bundle-1.tar"):
        subprocess.run(["tar", "-xf", SAMPLES / archive, "-C", tmp_path], check=True)
    assert stored_formats_in(SAMPLES) | stored_formats_in(tmp_path) == PLACES.keys() - {"trace"}


def test_what_a_project_and_its_environment_store_validates(home, mirror, tmp_path):
    mirror.cuda("12.4.1")
    mirror.cudnn("9.2.0")
    (tmp_path / "accelup.toml").write_text(
        'name = "mine"\npackages = ["cuda@12", "cudnn"]\nstatic = true\n'
        '[targets.one]\ngpu = "sm_89"\ndriver = "550.54.15"\nsource = "nvidia"\n'
    )
    for command in (
        ("config", "mirror", mirror.folder),
        ("config", "timeout", "30"),
        ("sync", "--dry-run"),
        ("sync",),
        ("sync", "--mend"),
        ("use", "mine"),
        ("env",),
        ("bundle", "packed.tar"),
        ("remove", "--yes", "--name", "mine", "cudnn"),
        ("setup", "--yes", "--no-verify", "--prefix", "prefix", "cuda@12", *CUDA_12),
        ("remove", "--dry-run", "mine"),
        ("undo", "--dry-run"),
        ("gc", "--dry-run"),
    ):
        name, *words = command
        published(f"commands/{name}.schema.json").validate(home.ok(name, "--json", *words).json)
    with tarfile.open(tmp_path / "packed.tar") as bundle:
        (tmp_path / "accelup-bundle.json").write_bytes(
            bundle.extractfile("accelup-bundle.json").read()
        )
    assert stored_formats_in(tmp_path) == PLACES.keys() - {"journal", "snapshot", "trace"}


@pytest.mark.parametrize("command", ["plan", "install", "setup", "sync", "bundle"])
def test_a_conflict_validates(home, mirror, tmp_path, command):
    (tmp_path / "accelup.toml").write_text('packages = "cuda@13"\n')
    words = {"plan": ["cuda@13"], "sync": [], "bundle": []}.get(command, ["--yes", "cuda@13"])
    home.env["ACCELUP_MIRROR"] = str(mirror.folder)
    document = home(command, "--json", *words, *CUDA_12).json
    published(f"commands/{command}.schema.json").validate(document)
    assert document["conflict"]["ways_out"]


def test_a_fixs_journal_validates(desk):
    desk.put_stubs_in_bashrc()
    published("commands/fix.schema.json").validate(desk.fix())
    assert stored_formats_in(desk.home.folder) == {"journal", "state"}
    published("commands/undo.schema.json").validate(desk.undo())


def test_a_profiles_trace_validates(home, tmp_path):
    double = PROJECT / "tests/doubles/onnxruntime.c"
    library = tmp_path / "libonnxruntime.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, double], check=True)
    (tmp_path / "net.onnx").write_bytes(onnx({"x": [1, 3]}))
    words = ("model", "profile", "net.onnx", "--runs", "2", "--trace", "trace.json", "--json")
    done = home.ok(*words, env={"LD_LIBRARY_PATH": str(tmp_path)})
    published("commands/model.schema.json").validate(done.json)
    assert stored_formats_in(tmp_path) == {"trace"}


@pytest.mark.parametrize(
    ("place", "value", "said"),
    [
        ("findings", GONE, "'findings' is a required property"),
        ("findings.0.fix.0.kind", GONE, "$.findings[0].fix[0]: 'kind' is a required property"),
        ("schema", 2, "$.schema: 1 was expected"),
        ("devices.0.driver", 470, "$.devices[0].driver: 470 is not of type"),
        ("devices.0.granted", None, "$.devices[0].granted: None is not of type"),
        ("findings.0.severity", "fatal", "'fatal' is not one of"),
        ("findings.0.consequences", [{}], "consequences[0]: 'id' is a required property"),
    ],
)
def test_a_wrong_document_is_rejected(report, place, value, said):
    assert published("commands/doctor.schema.json").is_valid(report)
    change(report, place, value)
    assert not published("commands/doctor.schema.json").is_valid(report)
    with pytest.raises(AssertionError, match=re.escape(said)):
        validate("doctor", report)


@pytest.mark.parametrize("place", ["novel", "devices.0.novel", "findings.0.fix.0.kind"])
def test_a_new_field_or_value_passes_for_users_and_fails_here(report, place):
    change(report, place, "novel")
    assert published("commands/doctor.schema.json").is_valid(report)
    with pytest.raises(AssertionError, match="novel"):
        validate("doctor", report)


@pytest.mark.parametrize(
    ("name", "sample", "place", "value"),
    [
        ("snapshot", "snapshot-1.json", "kind", GONE),
        ("snapshot", "snapshot-1.json", "system.glibc", {"value": 2.39}),
        ("snapshot", "snapshot-1.json", "system.glibc", {}),
        ("snapshot", "snapshot-1.json", "devices.value.0.vendor", GONE),
        ("state", "fix-1/home/state.json", "format", 2),
        ("journal", "fix-1/home/journal/1/1.json", "files.0.1", "md5:0"),
        ("lock", "project-1/accelup.lock", "target.0.archive.0.size", "1"),
        ("project", "project-1/accelup.toml", "python-version", 3.10),
    ],
)
def test_a_wrong_stored_file_is_rejected(name, sample, place, value):
    document = change(read(SAMPLES / sample), place, value)
    assert not published(f"formats/{name}.schema.json").is_valid(document)
    with pytest.raises(AssertionError):
        validate_stored(name, document)


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_each_command_has_the_error_object_and_rejects_an_empty_answer(command):
    validator = published(f"commands/{command}.schema.json")
    validator.validate(accelup(command, "--json", "--no-such-option").json)
    assert not validator.is_valid({"schema": 1})


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("--json", "doctor"),
        ("./app --json", "doctor"),
        ("--gpu t4 --json devices", "devices"),
        ("verify --json --name list", "verify"),
        ("snapshot", "snapshot"),
        ("snapshot --format markdown", None),
        ("explain -- tool --json", None),
        ("run tool --json", None),
        ("list --json --help", None),
    ],
)
def test_the_runner_knows_whose_json_it_has(line, command):
    assert json_command(line.split()) == command


def test_the_runner_rejects_what_the_schema_does():
    with pytest.raises(AssertionError, match="'environments' is a required property"):
        check_output(["list", "--json"], Outcome(0, '{"schema": 1}', ""))
