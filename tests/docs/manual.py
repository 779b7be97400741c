"""The manual's pages, and a shell to type their commands into."""

import os
import pty
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

from server import PATIENCE, PROGRAM, ROOT, environment, eventually

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
    return [(language, text) for language, text in found if language in languages]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Shell(ExitStack):
    """In a folder that looks like a built checkout. The manual's ports stand for free ones."""

    def __init__(self, folder, server):
        super().__init__()
        self.folder, self.ports = folder, {"7400": server.port}
        for name in ("bin", "scripts"):
            (folder / name).mkdir()
        (folder / "examples").symlink_to(ROOT / "examples")
        for name, command in {
            "scripts/cluster": [ROOT / "scripts/cluster"],
            "scripts/run": [PROGRAM],
            "bin/deltamatch": [PROGRAM],
            "bin/deltamatch-sink": [sys.executable, "-B", "-m", "deltamatch.sinks.command"],
            "bin/deltamatch-parquet": [sys.executable, "-B", "-m", "deltamatch.parquet_command"],
        }.items():
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
            (folder / name).chmod(0o755)
        modules = f"{ROOT}/python:{ROOT}/build/bindings"
        self.env = environment({"PATH": f"{folder}/bin:{os.environ['PATH']}", "PYTHONPATH": modules})

    def on_our_ports(self, text):
        return re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda port: str(self.ports.setdefault(port[0], free_port())), text)

    def start(self, line, output):
        command = ["bash", "-c", self.on_our_ports(line)]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=output, stderr=output)

    def type(self, line):
        """What a terminal shows. A server is left running."""
        line = re.sub(r"\s+# .*", "", line)
        if re.match(r"\S+ serve (?!--help)", line):
            return self.serve(line.removesuffix("&"))
        if assigned := re.fullmatch(r"export (\w+)=\$\(scripts/cluster start (\S+)\)", line):
            self.callback(self.type, f"scripts/cluster stop {assigned[2]}")
            self.env[assigned[1]] = self.type(f'{line}; echo "${assigned[1]}"').strip()
            return ""
        if " show " in line and " --url " in line:
            # A person types more slowly than workers book.
            eventually(lambda: self.start(line, subprocess.DEVNULL).wait(PATIENCE) == 0)
        screen, terminal = pty.openpty()
        process = self.start(line.replace("curl ", "curl --fail-with-body --noproxy '*' "), terminal)
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):
            while piece := reader.read(1 << 16):
                shown += piece
        text = shown.decode().replace("\r\n", "\n")
        assert process.wait(PATIENCE) == int(" reconcile examples" in line and "|" not in line), f"{line}\n{text}"
        return text

    def serve(self, line):
        log = self.folder / "serve.log"
        with open(log, "w") as output:
            process = self.start(f"exec {line} {'' if '--listen' in line else '--listen 127.0.0.1:0'}", output)
        self.callback(process.wait)
        self.callback(process.terminate)
        eventually(lambda: "listening on" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        log.unlink()
        return ""
