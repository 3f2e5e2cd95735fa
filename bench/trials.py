"""Campaigns on one core each, and the one measure of edges that all their corpora go through."""

import bisect
import os
import queue
import re
import shutil
import statistics
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from common import Program, Word, Workspace, finish, progress


@dataclass(frozen=True)
class Trial:
    fuzzer: str
    program: Program
    number: int  # Also the random seed.
    seconds: int
    seeds: str = ""  # A path in the workspace, unless they are the program's own in bench/seeds.

    def __str__(self) -> str:
        name = Path(self.program.name).name + Path(self.seeds).suffix
        return f"{self.fuzzer}-{name}-{self.seconds}s-{self.number}"


@dataclass(frozen=True)
class Fuzzer:
    """A command that takes afl-fuzz's -i, -o, -V and -s, and leaves its corpus in default/queue."""

    command: Sequence[Word]
    environment: Callable[[Program], Mapping[str, str]] = lambda program: {}


@dataclass
class Curve:
    """The edges that a corpus had after each of its entries."""

    seconds: list[float] = field(default_factory=list)
    executions: list[int] = field(default_factory=list)
    edges: list[int] = field(default_factory=list)

    def after(self, executions: float) -> int:
        return self.edges[max(0, bisect.bisect_right(self.executions, executions) - 1)]

    def at(self, second: float) -> int:
        return self.edges[max(0, bisect.bisect_right(self.seconds, second) - 1)]

    def time_to(self, edges: float) -> float:
        entry = bisect.bisect_left(self.edges, edges)
        return self.seconds[entry] if entry < len(self.edges) else float("inf")


def number_in(name: str, key: str) -> int:
    """A field of an entry's or a finding's file name. A seed has none."""
    found = re.search(rf",{key}:(\d+)", name)
    return int(found[1]) if found else 0


def median_at(curves: Sequence[Curve], second: float) -> float:
    return statistics.median(curve.at(second) for curve in curves)


class Trials:
    """Keeps each finished campaign in `results`, and does not run it again."""

    def __init__(self, work: Workspace, fuzzers: Mapping[str, Fuzzer], results: Path) -> None:
        self.work = work
        self.fuzzers = fuzzers
        self.results = results
        results.mkdir(parents=True, exist_ok=True)

    def run(self, trials: Sequence[Trial]) -> None:
        """As many at once as this process has cores."""
        cores: queue.Queue[int] = queue.Queue()
        for core in os.sched_getaffinity(0):
            cores.put(core)

        def run_on_a_free_core(trial: Trial) -> None:
            core = cores.get()
            try:
                self.run_one(trial, core)
            finally:
                cores.put(core)

        with ThreadPoolExecutor(cores.qsize()) as pool:
            list(pool.map(run_on_a_free_core, trials))

    def run_one(self, trial: Trial, core: int) -> None:
        if (self.results / str(trial)).exists():
            return
        progress(f"{trial}, on core {core}")
        fuzzer, out = self.fuzzers[trial.fuzzer], self.work.path / str(trial)
        finish(self.work.start(
            ["taskset", "-c", str(core), *fuzzer.command,
             "-i", trial.seeds or self.work.seeds / trial.program.name, "-o", out,
             "-V", str(trial.seconds), "-s", str(trial.number),
             "--", *trial.program.command], fuzzer.environment(trial.program)))
        shutil.move(out / "default", self.results / str(trial))

    def curve(self, trial: Trial) -> Curve:
        """Counts the edges in the program and the libraries that hold its parser."""
        corpus = self.work.bring(self.results / str(trial) / "queue")
        modules = (trial.program.name, *trial.program.libraries)
        report = self.work.replay(corpus, trial.program.command,
                                  *(f"--cover={module}" for module in modules))
        shutil.rmtree(corpus)
        curve, total = Curve(), 0
        for entry in report["inputs"]:
            total += entry["new_edges"]
            curve.seconds.append(number_in(entry["name"], "time") / 1000)
            curve.executions.append(number_in(entry["name"], "execs"))
            curve.edges.append(total)
        return curve

    def executions(self, trial: Trial) -> int:
        stats = (self.results / str(trial) / "fuzzer_stats").read_text()
        return int(stats.split("execs_done")[1].split()[1])
