"""Which line or module sets a variable that is at fault, and whether the fix can be pasted."""

import random

import pytest

from support.advice import commands, paste, sole
from support.machine import HOME

OLD = "/opt/old/lib"
BASHRC = f"{HOME}/.bashrc"
FISH = f"{HOME}/.config/fish/config.fish"


def blame(machine, folder=OLD):
    """A finding whose cause is a folder in LD_LIBRARY_PATH."""
    machine.working_gpu().driver_libraries("535.54.03", folder)
    machine.env["LD_LIBRARY_PATH"] = f"/usr/lib:{folder}"
    return sole(machine.doctor(), "driver-library-mismatch")


def places(finding):
    return [(step["file"], step["line"]) for step in finding["fix"] if step["kind"] == "edit_line"]


@pytest.mark.parametrize(
    ("file", "last_lines"),
    [
        (BASHRC, f"export LD_LIBRARY_PATH={OLD}:$LD_LIBRARY_PATH"),
        (BASHRC, f'export LD_LIBRARY_PATH="{OLD}/${{LD_LIBRARY_PATH:+:${{LD_LIBRARY_PATH}}}}" # x'),
        (BASHRC, f"export LD_LIBRARY_PATH=${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}{OLD}"),
        (BASHRC, f"LD_LIBRARY_PATH+=:{OLD}; export LD_LIBRARY_PATH"),
        (BASHRC, f"[ -d {OLD} ] && export LD_LIBRARY_PATH={OLD}"),
        (BASHRC, f"if true; then declare -x LD_LIBRARY_PATH='{OLD}'; fi"),
        (BASHRC, "export CUDA_HOME=/opt/old\nexport LD_LIBRARY_PATH=$CUDA_HOME/lib"),
        (BASHRC, "TOP=/opt\nexport LD_LIBRARY_PATH=${CUDA_DIR:-$TOP/old}/lib"),
        (BASHRC, f'export LD_LIBRARY_PATH=$(python -c "print(1); f()")/lib:`pwd -P`:{OLD}'),
        (f"{HOME}/.bashrc.d/cuda", f"export LD_LIBRARY_PATH={OLD}"),
        (f"{HOME}/.zshrc", f"typeset -gx LD_LIBRARY_PATH={OLD}"),
        (FISH, f"set -gx LD_LIBRARY_PATH /usr/lib {OLD} $LD_LIBRARY_PATH"),
        (f"{HOME}/.cshrc", f"setenv LD_LIBRARY_PATH ${{LD_LIBRARY_PATH}}:{OLD}"),
        (f"{HOME}/.tcshrc", "set top = /opt/old\nif ( -d $top ) setenv LD_LIBRARY_PATH $top/lib"),
        ("/etc/profile.d/cuda.sh", f"export LD_LIBRARY_PATH={OLD}"),
        ("/etc/environment", f'LD_LIBRARY_PATH="/usr/lib:{OLD}"'),
    ],
)
def test_the_line_that_sets_it(machine, file, last_lines):
    text = f"# export LD_LIBRARY_PATH={OLD}\n\n{last_lines}"
    machine.write(file, text + "\necho done\n")
    assert places(blame(machine)) == [(file, text.count("\n") + 1)]


@pytest.mark.parametrize(
    "line",
    [
        f"LD_LIBRARY_PATH={OLD} ./server",
        f"alias old='export LD_LIBRARY_PATH={OLD}'",
        f"echo export LD_LIBRARY_PATH={OLD}",
        f"export LD_LIBRARY_PATH={OLD}64 # was {OLD}",
        f"export MY_LD_LIBRARY_PATH={OLD}",
        f"export LD_LIBRARY_PATH=$(pwd){OLD}",
        "TOP=/opt; export LD_LIBRARY_PATH='$TOP/old/lib'",
    ],
)
def test_a_line_that_does_not_set_it_is_not_blamed(machine, line):
    machine.write(BASHRC, line + "\n")
    finding = blame(machine)
    assert places(finding) == []
    assert commands(finding) == ["export LD_LIBRARY_PATH=/usr/lib"]


def test_sourced_files_that_source_each_other(machine):
    machine.write(BASHRC, '[ -f ~/env.sh ] && . "$HOME/env.sh"\n')
    machine.write(f"{HOME}/env.sh", f"source ~/.bashrc\nexport LD_LIBRARY_PATH=/a:\\\n{OLD}\n")
    machine.write("/etc/profile", f"export LD_LIBRARY_PATH={OLD}\n")
    assert places(blame(machine)) == [(f"{HOME}/env.sh", 2), ("/etc/profile", 1)]


def test_a_conda_activation_script_with_a_computed_folder(machine):
    machine.env |= {"CONDA_PREFIX": "/envs/ml", "CUDNN_PATH": "/opt/old"}
    script = machine.write(
        "/envs/ml/etc/conda/activate.d/env_vars.sh",
        'export CUDNN_PATH=$(dirname $(python -c "import cudnn;print(cudnn.__file__)"))\n'
        "export LD_LIBRARY_PATH=$CONDA_PREFIX/lib/:$CUDNN_PATH/lib:$LD_LIBRARY_PATH\n",
    )
    assert places(blame(machine)) == [(script, 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk"])
def test_encodings_and_windows_line_ends(machine, encoding):
    # In GBK the comment's last byte is a backslash.
    text = f"A=1 # 配置乗\nexport LD_LIBRARY_PATH={OLD}\r\n# 显卡\r\n"
    machine.write(BASHRC, text.encode(encoding))
    assert places(blame(machine)) == [(BASHRC, 2)]


@pytest.mark.parametrize("spelling", ['"$HOME/我的 库/it\'s"', r"~/我的\ 库/it\'s"])
def test_spaces_quotes_and_chinese_in_a_folder(machine, spelling):
    machine.write(BASHRC, f"export LD_LIBRARY_PATH={spelling}\n")
    assert places(blame(machine, f"{HOME}/我的 库/it's")) == [(BASHRC, 1)]


@pytest.mark.parametrize(
    ("text", "value"), [("export CUDA_VISIBLE_DEVICES=3", "3"), ('CUDA_VISIBLE_DEVICES=""', "")]
)
def test_the_line_that_hides_the_gpu(machine, text, value):
    machine.working_gpu().write(BASHRC, f"export CUDA_VISIBLE_DEVICES=0\n{text}\n")
    machine.write(FISH, "set -e CUDA_VISIBLE_DEVICES\n")
    machine.env["CUDA_VISIBLE_DEVICES"] = value
    assert places(sole(machine.doctor(), "visible-devices-hides-gpu")) == [(BASHRC, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "#%Module1.0\nset root /opt/old\nprepend-path LD_LIBRARY_PATH $root/lib\n",
        'local root = "/opt/old"\nprepend_path("LD_LIBRARY_PATH", pathJoin(root, "lib"))\n',
    ],
)
def test_the_module_that_sets_it(machine, text):
    other = f"-- not {OLD}\n# not {OLD}\nprepend-path LD_LIBRARY_PATH /opt/gcc/lib\n"
    files = [machine.write("/modules/gcc/12", other), machine.write("/modules/cuda/12.2", text)]
    machine.env |= {"LOADEDMODULES": "gcc/12:cuda/12.2", "_LMFILES_": ":".join(files)}
    assert commands(blame(machine)) == ["module unload cuda/12.2"]


def test_a_module_with_a_like_name_does_not_take_the_blame_from_a_line(machine):
    machine.env["LOADEDMODULES"] = "old"
    machine.write(BASHRC, f"export LD_LIBRARY_PATH={OLD}\n")
    assert places(blame(machine)) == [(BASHRC, 1)]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_hostile_text_in_a_pasted_fix_stays_text(machine, tmp_path, shell):
    kept = "/a b/$(touch one)/`touch two`/'&touch three&'/\"\\/*/!!/\ntouch four\n/库"
    blame(machine)
    machine.env["LD_LIBRARY_PATH"] = f"{kept}:{OLD}"
    finding = sole(machine.doctor(), "driver-library-mismatch")
    (tmp_path / "work").mkdir()
    assert paste(machine, finding, shell, tmp_path / "work").env["LD_LIBRARY_PATH"] == kept
    assert list((tmp_path / "work").iterdir()) == []
    assert machine.doctor().findings == []


def test_garbage_in_a_shell_file_does_not_hide_a_later_line(machine):
    pieces = ["A=", "$", "{", "}", "(", ")", "${A:-", "$(", "`", '"', "'", "\\", " ", ";", "$A$A"]
    pieces += ["set", "setenv", ". ", "if", "~", "\0", "#", "LD_PRELOAD="]
    rng = random.Random(1)
    lines = ["".join(rng.choices(pieces, k=rng.randrange(20))) for _ in range(3000)]
    machine.write(BASHRC, "\n".join(["true", *lines, "", f"export LD_LIBRARY_PATH={OLD}"]))
    assert places(blame(machine)) == [(BASHRC, 3003)]
