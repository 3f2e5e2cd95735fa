"""What the benchmarks share: the programs, a scratch directory, and running as an ordinary user."""

import ctypes
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOBODY = 65534
PR_SET_CHILD_SUBREAPER = 36

Word = str | Path
Clock = Callable[[], float]  # In seconds.


@dataclass(frozen=True)
class Program:
    name: str
    arguments: tuple[str, ...]
    libraries: tuple[str, ...] = ()  # Those that hold its parser.

    @property
    def command(self) -> list[str]:
        path = shutil.which(self.name)
        if path is None:
            sys.exit(f"{self.name} is missing; ./dev bench installs it")
        return [path, *self.arguments]


PROGRAMS = (
    Program("readelf", ("-a", "@@")),
    Program("djpeg", ("@@",), ("libjpeg",)),
    Program("bsdtar", ("-tf", "@@"), ("libarchive",)),
    Program("tcpdump", ("-nn", "-vv", "-e", "-r", "@@"), ("libpcap",)),
)
MORE_PROGRAMS = (
    Program("xmllint", ("--nonet", "@@"), ("libxml2",)),
    Program("pngtopam", ("@@",), ("libpng16", "libz.so")),
    Program("ftlint", ("16", "@@"), ("libfreetype",)),
    Program("sqlite3", ("-safe", "-readonly", "@@", ".dump"), ("libsqlite3",)),
)


class Workspace:
    """A directory with Braid's programs and the seeds, in which commands run as an ordinary user.

    As root, tcpdump would look up a user and drop its privileges in every run.
    """

    def __init__(self, path: Path, build: Path) -> None:
        self.path = path
        path.chmod(0o777)
        self.bin = self.bring(build / "bin")
        self.seeds = self.bring(ROOT / "bench/seeds")

    def bring(self, source: Path) -> Path:
        """Copies a file or folder to where that user can reach it."""
        copy = self.path / source.name
        if source.is_dir():
            shutil.copytree(source, copy)
        else:
            shutil.copy(source, copy)
        subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
        return copy

    def start(self, command: Sequence[Word], env: Mapping[str, str] = {}) -> subprocess.Popen[str]:
        user = NOBODY if os.geteuid() == 0 else None
        return subprocess.Popen(
            command, cwd=self.path, env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **env},
            user=user, group=user, extra_groups=[] if user else None, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
        )

    def run(self, command: Sequence[Word], env: Mapping[str, str] = {}) -> str:
        return finish(self.start(command, env))

    def replay(self, inputs: Path, target: Sequence[Word], *flags: str) -> dict[str, Any]:
        """The report of `braid run`."""
        command: list[Word] = [self.bin / "braid", "run", "--json", "-i", inputs, *flags]
        report: dict[str, Any] = json.loads(self.run([*command, "--", *target]))
        return report


def finish(process: subprocess.Popen[str]) -> str:
    """Waits for a command, and returns its output. Ends the benchmark if it failed."""
    out, err = process.communicate()
    if process.returncode != 0:
        sys.exit(f"{process.args!r} exited with {process.returncode}:\n{out[-2000:]}{err[-2000:]}")
    return out


@contextmanager
def workspace(build: Path = ROOT / "build") -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="braid-bench-") as path:
        yield Workspace(Path(path), build)


def cpu_clock() -> Clock:
    """Counts the CPU time of all that this process starts. Reading it waits for them to end."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)

    def read() -> float:
        with suppress(ChildProcessError):
            while True:
                os.wait()  # An orphan's time counts only once it has been reaped.
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    return read


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In Markdown, so that it can be pasted into docs/benchmarks.md."""
    widths = [max(len(row[column]) for row in (header, *rows)) for column in range(len(header))]
    for row in (header, ["-" * width for width in widths], *rows):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
