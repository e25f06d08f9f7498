"""Each folder includes only the layers that it links to, which the compiler does not check."""

import re

from support.cli import PROJECT

SOURCE = PROJECT / "src"
USES = {
    name: uses.split()
    for name, uses in re.findall(
        r"^accelup_layer\((\w+)(?: FOLDERS \w+)?(?: USES ([a-z ]+))?",
        (SOURCE / "CMakeLists.txt").read_text(),
        re.MULTILINE,
    )
}


def reach(layer):
    return {layer}.union(*map(reach, USES[layer]))


def layer_of(folder):
    return "probe" if folder == "vendors" else folder


def test_no_include_goes_against_the_layers():
    breaches = [
        f"{file.relative_to(SOURCE)} includes {folder}"
        for file in SOURCE.rglob("*.[ch]pp")
        for folder in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE)
        if layer_of(folder) not in reach(layer_of(file.relative_to(SOURCE).parts[0]))
    ]
    assert breaches == []


def test_what_judges_or_words_cannot_reach_the_machine():
    assert "host" not in reach("report") | reach("paste")
    assert {"rules", "solver", "explain"} <= reach("report")
