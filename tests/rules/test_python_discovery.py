"""Which interpreter is meant, and what it would import."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.binaries import library, program
from support.cli import accelup
from support.machine import HOME
from support.python import Conda, Site, Venv

ASK = "import json, sys; print(json.dumps([sys.path[1:], '%d.%d.%d' % sys.version_info[:3]]))"


def python_of(machine, *arguments, **options):
    outcome = machine.run("snapshot", "--keep-names", *arguments, **options)
    assert outcome.status == 0, outcome.err
    return outcome.json["python"]["value"]


def torch_version(machine, *arguments):
    return machine.doctor(*arguments).components("torch")[0]["version"]


def assert_agrees_with(interpreter, env, cwd="/"):
    asked = subprocess.check_output([interpreter, "-c", ASK], env=env, cwd=cwd)
    folders, version = json.loads(asked)
    saved = accelup("snapshot", "--keep-names", "--python", interpreter, env=env, cwd=cwd).json
    python = saved["python"]["value"]
    # The standard library holds no packages, and is left out.
    folders = [Path(name) for name in folders if Path(name).is_dir()]
    folders = [f for f in folders if not (f / "os.py").exists() and f.name != "lib-dynload"]
    assert [Path(f).resolve() for f in python.get("search_path", [])] == list(
        dict.fromkeys(folder.resolve() for folder in folders)
    )
    assert f"{version}.".startswith(python["version"] + ".")
    assert python["version"].count(".") >= 1


@pytest.mark.parametrize("options", [None, [], ["--system-site-packages"], ["--copies"]])
def test_the_search_path_is_the_real_interpreters(tmp_path, options):
    name = "python{}.{}".format(*sys.version_info)
    home, prefix = tmp_path / "家 home", tmp_path / "环境 one"
    user_site = home / f".local/lib/{name}/site-packages"
    for folder in (user_site, tmp_path / "first", tmp_path / "源 code", user_site / "near"):
        folder.mkdir(parents=True)
    (user_site / "a.pth").write_text("# comment\nnear\nabsent\nimport os\n")
    interpreter = sys.executable
    if options is not None:
        subprocess.run([interpreter, "-m", "venv", "--without-pip", *options, prefix], check=True)
        interpreter = prefix / "bin/python"
        (prefix / f"lib/{name}/site-packages/b.pth").write_text(f"{tmp_path}/源 code\r\n")
    env = {"HOME": str(home), "LANG": "C.UTF-8"}
    assert_agrees_with(interpreter, env)
    env |= {"PYTHONPATH": "first:/absent:", "PYTHONNOUSERSITE": "1"}
    assert_agrees_with(interpreter, env, cwd=tmp_path)


@pytest.mark.parametrize("content", ["", "#!/bin/sh\n", None])
def test_a_hand_made_environment(machine, content):
    Site(machine, "/env/lib/python3.11/site-packages").bare_torch("2.5.1+cu121", "12.1")
    if content is None:
        machine.write("/env/pyvenv.cfg", "home = /usr/bin\n")
        machine.link("/env/bin/python", "/usr/bin/python3.11")
    else:
        machine.write("/env/bin/python", content)
    for name in ("/env", "/env/bin/python"):
        assert torch_version(machine, "--python", name) == "2.5.1+cu121"
    machine.env["PATH"] = "/env/bin:/usr/bin"
    assert python_of(machine)["version"] == "3.11"


def test_a_system_python_that_is_an_empty_file(machine):
    machine.write("/usr/bin/python3", "")
    Site(machine, "/usr/local/lib/python3.10/dist-packages").cpu_torch()
    assert torch_version(machine) == "2.11.0+cpu"


def test_the_callers_path_comes_before_an_images_usual_environment(machine):
    venv = Venv(machine)
    Conda(machine, "/opt/conda")
    machine.link("/usr/bin/python3", "python3.12")
    machine.env = {"PATH": "/usr/bin"}
    assert python_of(machine)["kind"] == "conda"
    machine.env = {"PATH": f"{venv.prefix}/bin:/usr/bin"}
    assert python_of(machine)["prefix"] == venv.prefix


def test_of_two_active_environments_the_later_leads(machine):
    venv, conda = Venv(machine), Conda(machine)
    for first, second, version in ((venv, conda, "3.12.3"), (conda, venv, "3.12.7")):
        machine.env["PATH"] = f"{first.prefix}/bin:{second.prefix}/bin:/usr/bin"
        python = python_of(machine)
        assert (python["prefix"], python["version"]) == (first.prefix, version)


def test_pyenv_shims(machine):
    root = f"{HOME}/.pyenv"
    for version in ("3.9.18", "3.12.1", "3.12.10"):
        machine.write(f"{root}/versions/{version}/bin/python3", program())
    for name in ("python3", "serve"):
        machine.write(f"{root}/shims/{name}", "#!/usr/bin/env bash\n")
    machine.write(f"{root}/version", "3.9.18\n")
    old = f"{root}/versions/3.9.18"
    machine.write(f"{old}/bin/serve", f"#!{old}/bin/python3\n")
    machine.write("/usr/bin/python3", program())
    machine.env["PATH"] = f"{root}/shims:/usr/bin"
    assert python_of(machine)["prefix"] == python_of(machine, "serve")["prefix"] == old
    machine.write("/.python-version", "3.12\n")
    assert python_of(machine)["prefix"] == f"{root}/versions/3.12.10"
    machine.env["PYENV_VERSION"] = "system"
    assert python_of(machine)["interpreter"] == "/usr/bin/python3"


def test_a_free_threaded_python_has_its_own_packages(machine):
    for name in ("python3.13", "python3.13t"):
        machine.write(f"/opt/py/bin/{name}", program())
        machine.folder(f"/opt/py/lib/{name}/site-packages")
    for name in ("python3.13", "python3.13t"):
        found = python_of(machine, "--python", f"/opt/py/bin/{name}")["search_path"]
        assert found == [f"/opt/py/lib/{name}/site-packages"]


def test_pythonpath_hides_the_environments_copy(machine):
    Venv(machine).torch()
    Site(machine, "/src").cpu_torch("2.3.0+cpu")
    machine.folder("/data/torch")
    machine.env["PYTHONPATH"] = "/data"
    assert torch_version(machine) == "2.11.0+cu128"
    machine.env["PYTHONPATH"] = "/src"
    assert torch_version(machine) == "2.3.0+cpu"


def test_an_editable_install_through_a_finder(machine):
    finder = "import sys\nMAPPING: dict[str, str] = {'torch': '/src/pytorch/torch'}\n"
    Venv(machine).install("torch", "2.9.0a0", {"__editable___torch_2_9_finder.py": finder})
    machine.write("/src/pytorch/torch/version.py", "__version__ = '2.9.0a0+git1'\ncuda = '12.8'\n")
    [torch] = machine.doctor().components("torch")
    assert (torch["path"], torch["variant"]) == ("/src/pytorch/torch", "cuda 12.8")


@pytest.mark.parametrize(
    "file", ["torchvision.egg-info/PKG-INFO", "torchvision-0.dist-info/METADATA"]
)
def test_metadata_with_a_byte_order_mark_and_crlf(machine, file):
    venv = Venv(machine.working_gpu(), "/home/ada/我的 环境")
    venv.bare_torch("2.4.1+cu121", "12.1")
    venv.write(
        file, "\ufeffVersion: 0.20.1\r\nRequires-Dist: torch (==2.5.1)\r\n\r\nVersion: 9\r\n"
    )
    report = machine.doctor()
    fault = "torch-torchvision-mismatch"
    assert report.finding(fault)["message"].startswith("torchvision 0.20.1 was not built")
    assert "requires torch==2.5.1" in report.evidence(fault)
    assert f"'{venv.python}' -m pip uninstall" in report.fix(fault)


@pytest.mark.parametrize(
    ("name", "start", "prefix"),
    [
        ("tool", "#!/srv/plain/bin/python3 -u\r\n", "/srv/plain"),
        ("tool", "#!/usr/bin/env -S python3 -u\n", "/srv/plain"),
        ("tool", '#!/bin/sh\n\'\'\'exec\' "/srv/my env/bin/python3" "$0" "$@"\n', "/srv/my env"),
        ("train.py", "import torch\n", "/home/ada/venv"),
        ("train.py", "#!/home/bob/bin/python\n", "/home/ada/venv"),
    ],
)
def test_a_script_names_its_interpreter(machine, name, start, prefix):
    for place in ("/srv/plain", "/srv/my env", "/home/ada/venv"):
        Venv(machine, place)
    machine.env["PATH"] = "/srv/plain/bin"
    assert python_of(machine, machine.write(f"/srv/{name}", start))["prefix"] == prefix


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--python", "/absent"], "/absent is not a Python interpreter"),
        (["--python", "/etc/os-release"], "is not a Python interpreter"),
        (["/etc/os-release"], "it is not an ELF binary"),
        (["/etc"], "is a folder with no Python environment"),
        (["--pid", "77"], "no process has the id 77"),
        (["--pid", "2"], "process 2 has nothing loaded"),
    ],
)
def test_a_subject_that_cannot_be_examined(machine, arguments, message):
    machine.write("/proc/2/maps", "")
    outcome = machine.run("doctor", "--json", *arguments)
    assert outcome.status == 2
    assert message in outcome.json["error"]["message"]


def test_a_server_that_rewrote_its_command_line(machine):
    venv = Venv(machine).torch()
    machine.link(f"{venv.prefix}/bin/python", "python3")
    files = [f"{venv.site}/torch/lib/libc10.so", "/opt/gone.so (deleted)", "/tmp/a.socket"]
    machine.write("/opt/gone.so", library())
    machine.write("/proc/9/maps", "".join(f"7f-80 r-xp 0 08:01 5  {file}\n" for file in files))
    machine.write("/proc/9/cmdline", "VLLM::EngineCore\0")
    machine.write("/proc/9/environ", "PATH=/usr/bin\0")
    machine.link("/proc/9/exe", "/usr/bin/python3.12")
    assert python_of(machine, "--pid", "9")["prefix"] == venv.prefix
    evidence = machine.doctor("--pid", "9").evidence("input-unreadable")
    assert evidence == "/opt/gone.so was replaced or removed after the process loaded it"
