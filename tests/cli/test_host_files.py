"""Which hosts a file names, and what ssh is given. tests/clusters has the real ssh."""

import pytest

from support.cli import accelup
from support.fleet import Fleet


@pytest.fixture
def ask(tmp_path):
    """With an ssh that only says what it was given."""
    ssh = tmp_path / "ssh"
    ssh.write_text('#!/bin/sh\necho "$*" >&2\nexit 255\n')
    ssh.chmod(0o755)

    def run(content, *words):
        (tmp_path / "主机 list").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        arguments = ("fleet", "--json", "--ssh", tmp_path / "主机 list", *words)
        return Fleet(accelup(*arguments, env={"PATH": str(tmp_path)})).nodes

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_as_people_save_it(ask, encoding):
    text = "# 训练集群\r\n\r\n  gpu2  # 坏过\r\n\u3000gpu1\t\r\ngpu2"
    assert list(ask(text.encode(encoding))) == ["gpu1", "gpu2"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a slots=8 max_slots=8\nb slots=8", "a b"),
        ("a:8\nb:8:ifhn=b-ib", "a b"),
        ("a 8\nb slots = 8", "a b"),
        ("; no hosts\n[8gpu]\ngpu[01:02]", "gpu01 gpu02"),
        ("[gpus]\na ansible_user=li\n[gpus:vars]\nb\n[more]\nc", "a c"),
        ("n[08-10],x y", "n08 n09 n10 x y"),
        ("r[1-2]n[1,3]", "r1n1 r1n3 r2n1 r2n3"),
    ],
)
def test_other_tools_files(ask, text, names):
    assert list(ask(text)) == names.split()


@pytest.mark.parametrize(
    ("entry", "given"),
    [
        ("li@gpu1", "yes -- li@gpu1 sh"),
        ("gpu1:2222", "-p 2222 -- gpu1 sh"),
        ("ssh://li@gpu1:222", "-p 222 -- li@gpu1 sh"),
        ("::1", "-- ::1 sh"),
        ("[::1]:2222", "-p 2222 -- ::1 sh"),
    ],
)
def test_what_ssh_is_given(ask, entry, given):
    (node,) = ask(entry, "--", "-F", "mine").values()
    assert given in node["problem"]
    assert ": -F mine " in node["problem"]


@pytest.mark.parametrize("name", ["-oProxyCommand=id", "$(id)", "a;id", "`id`", "li@-x", "<b>"])
def test_what_is_no_host_name_never_reaches_ssh(ask, name):
    assert ask(name)[name]["problem"] == "this is no host name, so ssh was not started"
