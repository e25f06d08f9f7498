"""Holds accelup's JSON to `schemas/`, more strictly than the published files do.

Those allow fields and values that a later release may add. Here every object is closed and every
list of `examples` is the whole list, so nothing new can ship without its schema.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

try:
    from jsonschema import Draft202012Validator
except ImportError:
    # A GPU machine may lack it. The quick suite cannot: test_schemas.py imports it.
    Draft202012Validator = None

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
COMMANDS = {file.name.split(".")[0] for file in SCHEMAS.glob("commands/*.schema.json")}
WITHOUT_JSON = {"run", "serve", "man", "completions"}


@cache
def _read(file):
    return json.loads(file.read_text(encoding="utf-8"))


def _follow(reference, file):
    name, _, pointer = reference.partition("#")
    file = (file.parent / name).resolve() if name else file
    schema = _read(file)
    for step in pointer.split("/")[1:]:
        schema = schema[step]
    return schema, file


def _layers(schema, file):
    """What a schema builds on through `$ref` and `allOf`, and then itself, each with its file."""
    if "$ref" in schema:
        yield from _layers(*_follow(schema["$ref"], file))
    for part in schema.get("allOf", ()):
        yield from _layers(part, file)
    yield schema, file


_closed_schemas = {}


def _closed(schema, file):
    """One schema without references, since an object can only be closed over all its fields.

    A field that is declared again replaces the first declaration, which it must narrow.
    """
    if id(schema) in _closed_schemas:
        return _closed_schemas[id(schema)]
    # Noted before it is filled, because a finding holds findings.
    closed = _closed_schemas[id(schema)] = {}
    for layer, origin in _layers(schema, file):
        for word, value in layer.items():
            if word == "properties":
                fields = {name: _closed(field, origin) for name, field in value.items()}
                closed[word] = closed.get(word, {}) | fields
            elif word == "required":
                closed[word] = list(dict.fromkeys(closed.get(word, []) + value))
            elif word in ("items", "additionalProperties"):
                closed[word] = _closed(value, origin)
            elif word in ("anyOf", "oneOf", "prefixItems"):
                closed[word] = [_closed(part, origin) for part in value]
            elif word == "examples":
                closed["enum"] = value
            elif word not in ("$schema", "$defs", "$ref", "allOf", "title", "description"):
                closed[word] = value
    if "properties" in closed:
        closed.setdefault("additionalProperties", False)
    return closed


@cache
def _validator(reference):
    return Draft202012Validator(_closed(*_follow(reference, SCHEMAS / "common.schema.json")))


def _complaints(errors):
    """Of several variants, only those about the one that the document comes nearest to."""
    for error in errors:
        variants = {}
        for inner in error.context:
            variants.setdefault(inner.relative_schema_path[0], []).append(inner)
        if variants:
            yield from _complaints(min(variants.values(), key=_distance))
        else:
            yield f"  {error.json_path}: {error.message[:300]}"


def _distance(errors):
    """How much is amiss at a variant's own level, rather than within its fields."""
    distance = 0
    for error in errors:
        if error.validator == "additionalProperties" and not error.relative_path:
            distance += len(error.instance.keys() - error.schema["properties"].keys())
        elif not error.relative_path:
            distance += 1
    return distance


def _require(reference, document):
    complaints = list(_complaints(_validator(reference).iter_errors(document)))
    if complaints:
        raise AssertionError("\n".join([f"not as schemas/{reference} says:", *complaints[:20]]))


def validate(command, document):
    """Raises AssertionError unless `accelup COMMAND --json` may print that."""
    assert command in COMMANDS, f"there is no schemas/commands/{command}.schema.json"
    _require(f"commands/{command}.schema.json", document)


def validate_stored(name, document):
    """Likewise for one of `schemas/formats/`."""
    _require(f"formats/{name}.schema.json", document)


def json_command(arguments):
    """The command whose JSON these arguments ask for, or None."""
    words = [word if isinstance(word, str) else "./" for word in arguments]
    words = words[: words.index("--")] if "--" in words else words
    if words and words[0].isalpha():
        command = words[0]
    else:
        command = next((word for word in words if word in COMMANDS | WITHOUT_JSON), "doctor")
    if "__complete" in words:
        return None
    if command in {"help", *WITHOUT_JSON} or {"-h", "--help", "-V", "--version"} & set(words):
        return None
    is_snapshot = command == "snapshot" and not {"markdown", "--format=markdown"} & set(words)
    return command if "--json" in words or is_snapshot else None


_seen = set()


def check_output(arguments, outcome):
    """For the runners: holds what any run of accelup printed to its schema, if it is JSON."""
    command = json_command(arguments)
    if command is None or Draft202012Validator is None or (outcome.status and not outcome.out):
        return
    key = (command, outcome.status == 2, hashlib.sha256(outcome.out.encode()).digest())
    if key in _seen:
        return
    document = json.loads(outcome.out)
    assert ("error" in document) == (outcome.status == 2), "`error` must go with status 2"
    if outcome.status == 2 and command not in COMMANDS:
        _require("common.schema.json#/$defs/error_document", document)
    else:
        validate(command, document)
    _seen.add(key)
