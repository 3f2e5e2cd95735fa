"""Debian's servers, fuzzed with no options, against native ones restarted for each input.

The native server listens on loopback. It is asked as soon as its port is open, and killed as soon
as it has answered, so no time goes to the fixed pauses that such fuzzers usually need. Both sides
are measured in CPU time. Braid's includes its start-up and the fuzzer's own work, and the native
server's leaves out its client.
"""

import argparse
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import NOBODY, Program, Workspace, cpu_clock, print_table, progress, workspace

PORT = 18399
NATIVE_RUNS = 300


@dataclass(frozen=True)
class Server:
    program: Program
    configuration: str
    kind: socket.SocketKind
    seed: bytes


SERVERS = (
    Server(Program("/usr/sbin/lighttpd", ("-D", "-f", "server.conf")),
           f'server.document-root = var.CWD\nserver.bind = "127.0.0.1"\nserver.port = {PORT}\n',
           socket.SOCK_STREAM,
           b"GET /server.conf HTTP/1.1\r\nHost: a\r\nRange: bytes=0-3\r\n"
           b"Connection: close\r\n\r\n"),
    Server(Program("/usr/sbin/mosquitto", ("-c", "server.conf")),
           f"listener {PORT} 127.0.0.1\nallow_anonymous true\n",
           socket.SOCK_STREAM,
           b"\x10\x0e\0\x04MQTT\x04\x02\0\x3c\0\x02id" b"\x30\x06\0\x01tabc" b"\xe0\0"),
    Server(Program("/usr/sbin/dnsmasq", ("-d", "-C", "server.conf")),
           f"no-resolv\nno-hosts\nbind-interfaces\nlisten-address=127.0.0.1\nport={PORT}\n"
           "address=/a.test/127.0.0.1\n",
           socket.SOCK_DGRAM,
           b"\x12\x34\x01\0\0\x01\0\0\0\0\0\0\x01a\x04test\0\0\x01\0\x01"),
)


def is_answered(server: Server) -> bool:
    with socket.socket(socket.AF_INET, server.kind) as client:
        client.settimeout(5)
        try:
            client.connect(("127.0.0.1", PORT))
            client.send(server.seed)
            return len(client.recv(4096)) > 0
        except ConnectionRefusedError:
            return False


@contextmanager
def as_ordinary_user() -> Iterator[None]:
    """Changing the user in each child instead would add a fork of Python to the server's time."""
    if os.geteuid() != 0:
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def native_speed(work: Workspace, server: Server) -> float:
    command, clock = server.program.command, cpu_clock()
    started = clock()
    with as_ordinary_user():
        for _ in range(NATIVE_RUNS):
            process = subprocess.Popen(command, cwd=work.path, env={"LANG": "C.UTF-8"},
                                       stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
            while not is_answered(server):
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} has exited: {process.communicate()[1]!r}")
                time.sleep(0.0001)
            process.kill()
            process.communicate()
    return NATIVE_RUNS / (clock() - started)


def measure(work: Workspace, server: Server, seconds: int) -> list[str]:
    name = Path(server.program.name).name
    progress(name)
    (work.path / "server.conf").write_text(server.configuration)
    seed = work.path / "seed"
    seed.write_bytes(server.seed)
    clock = cpu_clock()
    started = clock()
    work.run([work.bin / "braid", "fuzz", "-i", seed, "-o", name, "--time", str(seconds), "--",
              *server.program.command])
    used = clock() - started
    stats = json.loads((work.path / name / "default/stats.json").read_text())
    speed, native = stats["execs"] / used, native_speed(work, server)
    forked = stats["parts"]["qemu"]["forked_runs"] / stats["execs"]
    at_first = work.replay(seed, server.program.command)["edges"]
    return [name, f"{speed:,.0f}", f"{native:,.0f}", f"{speed / native:.1f}",
            f"{stats['stability']:.1f}%", f"{forked:.1%}", f"{at_first:,}", f"{stats['edges']:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    args = parser.parse_args()
    with workspace() as work:
        rows = [measure(work, server, args.seconds) for server in SERVERS]
    print_table(["Server", "Runs a CPU-second", "Native restarts", "Ratio", "Stable", "Forked",
                 "Seed's edges", "Edges"], rows)


if __name__ == "__main__":
    main()
