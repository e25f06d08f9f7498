"""`fleet` and `serve` on Windows."""

import subprocess

from support import wine
from support.fleet import Fleet
from support.serving import Server


def test_a_folder_of_linux_nodes(windows, folder):
    folder.add(folder.machine(), "节点1", "节点2")
    folder.add(folder.machine(driver="550.54.14"), "节点3")
    report = Fleet(windows("fleet", "--json", "--from", folder.path))
    assert (report.groups, report.odd) == ([["节点1", "节点2"], ["节点3"]], ["节点3"])
    assert "all of 3 nodes" in windows.ok("plan", "cuda", "--from", folder.path).out


def test_serve(windows):
    command = ["wine", wine.EXE, "serve", "--listen", "0"]
    wine.nvml_double(windows)
    variables = wine.WINE | windows.env
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE) as process:
        try:
            server = Server(process)
            assert server.values("device_utilization_ratio") == [0.37]
            assert server.values("doctor_up") == [1]
            assert server.exchange(b"GET /" + b"x" * 9000).startswith(b"HTTP/1.1 431")
            assert windows("serve", "--listen", str(server.port)).status == 2
        finally:
            process.kill()
