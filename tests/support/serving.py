"""A running `accelup serve`."""

import http.client
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.cli import ACCELUP


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate(timeout=30)


class Server:
    def __init__(self, process):
        self.process = process
        line = process.stderr.readline().decode()
        address = re.search(r"http://\[?([^/\]]+)\]?:(\d+)/metrics", line)
        assert address, line
        self.host, self.port = address[1], int(address[2])

    def connect(self):
        return socket.create_connection((self.host, self.port), timeout=30)

    def exchange(self, request):
        """All that it answers, until it closes."""
        with self.connect() as connection, connection.makefile("rb") as answer:
            connection.sendall(request)
            return answer.read()

    def page(self):
        client = http.client.HTTPConnection(self.host, self.port, timeout=30)
        client.request("GET", "/metrics")
        text = client.getresponse().read().decode()
        client.close()
        return text

    def values(self, name, /, **labels):
        pattern = rf"^accelup_{name}(?:{{(.*)}})? (\S+)$"
        return [
            float(value)
            for present, value in re.findall(pattern, self.page(), re.MULTILINE)
            if all(f'{label}="{text}"' in present for label, text in labels.items())
        ]

    def resident_kb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1])


@contextmanager
def serve(*arguments, env=None, listen="0"):
    command = [ACCELUP, "serve", "--listen", listen, *arguments]
    variables = {"PATH": "/usr/bin:/bin", **(env or {})}
    with running(command, env=variables, cwd="/", stderr=subprocess.PIPE) as process:
        yield Server(process)
