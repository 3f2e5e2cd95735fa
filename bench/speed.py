"""Executions a second on the corpus of a campaign: Braid, its fork mode, and AFL++'s QEMU mode.

AFL_QEMU names a directory with AFL++'s afl-qemu-trace and, unless Debian's will do, afl-showmap.
"""

import argparse
import os
import shutil
import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from common import PROGRAMS, Clock, Program, Workspace, finish, geometric_mean
from common import print_table, progress, workspace
from usage import usage_of

SECONDS_FOR_EACH_MEASUREMENT = 3


@dataclass
class Result:
    entries: int
    megabytes: float
    campaign: float
    auto: float
    fork: float
    afl: float | None


def run_campaign(work: Workspace, program: Program, seconds: int) -> tuple[Path, float]:
    """Returns the instance's directory, and the most memory that its processes held together."""
    out = work.path / f"out-{program.name}"
    fuzzer = work.start([work.bin / "braid", "fuzz", "-i", work.seeds / program.name, "-o", out,
                         "--time", str(seconds), "--seed", "1", "--", *program.command])
    peak = 0.0
    while fuzzer.poll() is None:
        peak = max(peak, usage_of(fuzzer.pid).megabytes)
        time.sleep(0.25)
    finish(fuzzer)
    return out / "default", peak


def braid_speed(work: Workspace, program: Program, corpus: Path, mode: str, rounds: int) -> float:
    report = work.replay(corpus, program.command, "--executor-mode", mode, "--repeat", str(rounds))
    return float(report["execs_per_sec"])


class Afl:
    """Replays a corpus through AFL++'s fork server, bound to one core as afl-fuzz is."""

    def __init__(self, work: Workspace, folder: Path, settings: Mapping[str, str] = {},
                 clock: Clock = time.monotonic) -> None:
        self.work = work
        self.clock = clock
        self.environment = {"AFL_PATH": str(work.path), **settings}
        work.bring(folder / "afl-qemu-trace")
        own = folder / "afl-showmap"
        self.showmap = work.bring(own) if own.exists() else Path("afl-showmap")

    def seconds(self, program: Program, inputs: Path) -> float:
        core = str(max(os.sched_getaffinity(0)))
        started = self.clock()
        self.work.run(["taskset", "-c", core, self.showmap, "-Q", "-C", "-q", "-t", "1000",
                       "-i", inputs, "-o", "map", "--", *program.command], self.environment)
        return self.clock() - started

    def edges(self, program: Program, corpus: Path) -> int:
        self.seconds(program, corpus)
        return len((self.work.path / "map").read_text().splitlines())

    def speed(self, program: Program, corpus: Path) -> float:
        """The time of one input is taken off, so that start-up is left out here too."""
        files = sorted(corpus.iterdir())
        single = self.work.path / "single"
        single.mkdir(exist_ok=True)
        shutil.copy(files[0], single / "input")
        return (len(files) - 1) / (self.seconds(program, corpus) - self.seconds(program, single))


def measure(work: Workspace, program: Program, afl: Afl | None, args: argparse.Namespace) -> Result:
    progress(f"{program.name}: a campaign of {args.seconds} s")
    instance, megabytes = run_campaign(work, program, args.seconds)
    corpus = instance / "queue"
    entries = len(list(corpus.iterdir()))
    campaign = float((instance / "fuzzer_stats").read_text().split("execs_per_sec")[1].split()[1])

    progress(f"{program.name}: replaying {entries} entries")
    first = braid_speed(work, program, corpus, "auto", 1)
    rounds = max(1, round(SECONDS_FOR_EACH_MEASUREMENT * first / entries))
    auto, fork, peer = [], [], []
    for _ in range(args.trials):  # In turns, so that a change in the machine's load hits all three.
        auto.append(braid_speed(work, program, corpus, "auto", rounds))
        fork.append(braid_speed(work, program, corpus, "fork", 1))
        if afl:
            peer.append(afl.speed(program, corpus))
    return Result(entries, megabytes, campaign, statistics.median(auto), statistics.median(fork),
                  statistics.median(peer) if peer else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    parser.add_argument("--trials", type=int, default=3, help="replays, of which the median counts")
    args = parser.parse_args()
    folder = os.environ.get("AFL_QEMU")
    if folder and not (Path(folder) / "afl-qemu-trace").exists():
        parser.error(f"AFL_QEMU is {folder}, which has no afl-qemu-trace")

    with workspace() as work:
        afl = Afl(work, Path(folder)) if folder else None
        results = {program.name: measure(work, program, afl, args) for program in PROGRAMS}

    print_table(
        ["Program", "Entries", "Braid", "Fork mode", "AFL++", "Ratio", "Campaign", "Peak MB"],
        [[name, f"{r.entries:,}", f"{r.auto:,.0f}", f"{r.fork:,.0f}",
          f"{r.afl:,.0f}" if r.afl else "-", f"{r.auto / r.afl:.1f}" if r.afl else "-",
          f"{r.campaign:,.0f}", f"{r.megabytes:.0f}"] for name, r in results.items()])
    ratios = [r.auto / r.afl for r in results.values() if r.afl]
    print(f"\nBraid is {geometric_mean(ratios):.1f} times as fast as AFL++ (geometric mean)."
          if ratios else "\nTo measure AFL++ too, set AFL_QEMU to its directory.")


if __name__ == "__main__":
    main()
