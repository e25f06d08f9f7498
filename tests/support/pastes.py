"""Tools' output, and the forms that it takes on its way into a bug report."""

import html
import re

from support.cli import PROJECT, Report, accelup

SAMPLES = PROJECT / "tests/samples/pastes"


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text()


def each_line(pattern):
    return lambda text: "".join(pattern.format(line) for line in text.splitlines()).encode()


def between(opening, closing):
    return lambda text: (opening + text.rstrip("\n") + closing).encode()


def coloured(text):
    words = re.sub(r"\S+", lambda word: f"\x1b[1;32m{word[0]}\x1b[0m", text)
    return f"\x1b]0;li@box: ~\x07{words}\x1b[K".encode()


def from_powershell(text):
    return f"PS C:\\Users\\李雷> .\\report\n{text}\nPS C:\\Users\\李雷> ".replace("\n", "\r\n")


def everything(text):
    spaced = re.sub(" +", "\u00a0", text)
    reply = each_line("> {}\r\n")(f"你好：\n```text\n$ report\n{spaced}\n```\nThanks")
    return reply.decode().encode("utf-16")


PROSE = """Training fails since Tuesday. I ran pip install torch==1.4.0 once, but
torch 1.4 is gone now, and nvidia-smi works.
 - OS: Windows 7
 - Python version: 2.7
GPU 0: out of memory
"""

FORMS = {
    "clean": str.encode,
    "quoted": each_line("> {}\n"),
    "quoted twice": each_line(">> > {}\n"),
    "in quotation marks": between('"', '"'),
    "in backticks": between("`", "`"),
    "fenced": between("```console\n", "\n```\n"),
    "fenced on one line": between("```", "```"),
    "indented": each_line("    {}\n"),
    "prompts": between("(base) li@box:~/工作$ ./report\n", "\n(base) li@box:~/工作$ "),
    "amid prose": between(PROSE + "\n", "\n\n" + PROSE),
    "colours": coloured,
    "colours without escapes": lambda text: each_line("[37m{}[0m\n")(text),
    "crlf": each_line("{}\r\n"),
    "cr": each_line("{}\r"),
    "double spaced": each_line("{}\n\n"),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: from_powershell(text).encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16 unmarked": lambda text: from_powershell(text).encode("utf-16-le"),
    "gbk": lambda text: from_powershell(text.replace("\u00a0", " ")).encode("gbk"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "collapsed spaces": lambda text: re.sub("[ \t]+", " ", text).encode(),
    "html": lambda text: f"<pre>{html.escape(text, False).replace('  ', ' &nbsp;')}</pre>".encode(),
    "an editor's dots": lambda text: text.replace("...", "\u2026").encode(),
    "everything": everything,
}


def run_on(paste, command, *arguments):
    data = paste.encode() if isinstance(paste, str) else paste
    return accelup(command, *arguments, "--from", "-", stdin=data)


def devices_in(paste):
    outcome = run_on(paste, "devices", "--json")
    assert outcome.status == 0, outcome.out
    return outcome.json["devices"]


def doctor_on(*pastes, options=()):
    return Report(run_on("\n$ next\n".join(pastes), "doctor", "--json", *options))


def forms_that_differ(text):
    """A snapshot holds all that any command knows of a machine."""
    clean = run_on(text, "snapshot")
    assert clean.status == 0, clean.err
    return [name for name, form in FORMS.items() if run_on(form(text), "snapshot") != clean]


def npu_smi_with(health):
    """The sample, with that health for its second chip."""
    return health.join(sample("npu-smi").rsplit("OK", 1))
