"""How near Braid comes to the limit: the same library, uninstrumented, called in a native loop.

Each of Debian's libraries gets a driver from bench/limit and one campaign, whose corpus is kept.
The corpus is then replayed in turns by the loop, by Braid and by its peers. Figures are
microseconds for each run, without the start-up and the first, cold round. It exits with 1 if the
two translators disagree about an input.

With AFL_QEMU set to its directory, AFL++'s QEMU mode takes part too.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, Clock, Program, Word, Workspace, cpu_clock, geometric_mean
from common import print_table, progress, workspace
from speed import Afl

SOURCES = ROOT / "bench/limit"
MAIN = ROOT / "tests/executors/native/targets/afl_main.c"
GRANTED_MICROSECONDS = 3  # To the loop, for reading the input, exiting and restoring.
WITHOUT_FAST_TRANSLATION = ("--disable", "fast-translation")
NATIVE, BRAID, TCG, PERSISTENT, AFL_QEMU = "Native", "Braid", "TCG", "afl-clang-fast", "AFL++ -Q"


@dataclass(frozen=True)
class Library:
    driver: str  # Its stem names the library, the seeds and Debian's source package.
    kind: str
    max_len: int = 4096
    sources: str = ""  # Matches the package's files that afl-clang-fast compiles.

    @property
    def name(self) -> str:
        return Path(self.driver).stem


LIBRARIES = (
    Library("webp.c", "vectors"),
    Library("jpeg.c", "vectors"),
    Library("opus.c", "floats"),
    Library("zstd.c", "bits"),
    Library("expat.c", "branches", sources=r"/lib/xml(parse|role|tok)\.c$"),
    Library("re2.cpp", "C++", max_len=256),
    Library("tinyxml2.cpp", "C++, short", max_len=256),
    Library("cjson.c", "short", max_len=256, sources=r"/cJSON\.c$"),
)


class Store:
    """The folder that keeps one library's programs and corpus from one benchmark to the next."""

    def __init__(self, folder: Path, library: Library) -> None:
        self.library = library
        self.path = folder.resolve() / library.name
        self.path.mkdir(parents=True, exist_ok=True)

    def compile(self, name: str, command: Sequence[Word]) -> None:
        program = self.path / name
        words = [*command, SOURCES / self.library.driver]
        newest = max(word.stat().st_mtime for word in words if isinstance(word, Path))
        if program.exists() and program.stat().st_mtime > newest:
            return
        progress(f"{self.library.name}: building {name}")
        subprocess.run([*words, "-O2", "-w", "-s", "-o", program, "-Wl,--as-needed",
                        f"-l{self.library.name}", "-lstdc++", "-lm"],
                       env={**os.environ, "AFL_QUIET": "1"}, check=True)

    def debian_sources(self) -> list[Path]:
        folder = self.path.parent / "sources"
        pattern = f"{self.library.name}-*/**/*.c"
        if not any(folder.glob(pattern)):
            folder.mkdir(exist_ok=True)
            subprocess.run([SOURCES / "fetch-source.sh", self.library.name], cwd=folder,
                           stdout=sys.stderr, check=True)
        return [path for path in sorted(folder.glob(pattern))
                if re.search(self.library.sources, str(path)) and ".pc" not in path.parts]

    def build(self, with_peers: bool) -> None:
        self.compile("loop", ["cc", SOURCES / "loop.c"])
        self.compile("driver", ["cc", MAIN])
        if with_peers and self.library.sources:
            self.compile("persistent", ["afl-clang-fast", "-DSHARED", MAIN, *self.debian_sources()])

    def fuzz(self, work: Workspace, seconds: int) -> None:
        if (self.path / "corpus").exists():
            return
        name = self.library.name
        progress(f"{name}: a campaign of {seconds} s")
        seeds, out = work.bring(SOURCES / "seeds" / name), work.path / f"out-{name}"
        work.run([work.bin / "braid", "fuzz", "-i", seeds, "-o", out, "--seed", "1",
                  "--time", str(seconds), "--max-len", str(self.library.max_len),
                  "--", work.bring(self.path / "driver"), "@@"])
        shutil.rmtree(seeds)
        shutil.copytree(out / "default/queue", self.path / "corpus",
                        ignore=shutil.ignore_patterns(".*"))


class Replays:
    """The ways to replay one library's corpus."""

    def __init__(self, work: Workspace, store: Store, args: argparse.Namespace) -> None:
        self.work = work
        self.folder = work.bring(store.path)
        self.corpus = self.folder / "corpus"
        self.inputs = sorted(self.corpus.iterdir())
        self.target: list[Word] = [self.folder / "driver", "@@"]
        self.clock: Clock = args.clock
        self.seconds_each: float = args.replay_seconds

    def seconds(self, command: Sequence[Word]) -> float:
        started = self.clock()
        self.work.run(command)
        return self.clock() - started

    def timer(self, command: Callable[[int], Sequence[Word]]) -> Callable[[], float]:
        """Given the command for a number of rounds, returns what measures the seconds of a run."""
        rounds = 1

        def measure() -> float:
            nonlocal rounds
            cold = self.seconds(command(1))
            while (warm := self.seconds(command(1 + rounds)) - cold) < self.seconds_each / 2:
                rounds = round(rounds * self.seconds_each / max(warm, self.seconds_each / 20))
            return warm / rounds / len(self.inputs)
        return measure

    def native(self) -> Callable[[], float]:
        return self.timer(lambda rounds: [self.folder / "loop", str(rounds), *self.inputs])

    def braid(self, *words: Word) -> Callable[[], float]:
        return self.timer(lambda rounds: [self.work.bin / "braid", "run", "-i", self.corpus,
                                          "--repeat", str(rounds), *words])

    def afl(self, afl: Afl) -> Callable[[], float]:
        return lambda: 1 / afl.speed(Program(str(self.target[0]), ("@@",)), self.corpus)

    def disagreements(self) -> list[str]:
        """`path` is a hash of an input's edges and their hit counts."""
        fast, reference = (self.work.replay(self.corpus, self.target, *flags)["inputs"]
                           for flags in ((), WITHOUT_FAST_TRANSLATION))
        return [f"{self.folder.name}/corpus/{ours['name']}: {key} is {ours[key]}, "
                f"and under TCG {theirs[key]}"
                for ours, theirs in zip(fast, reference, strict=True)
                for key in ("outcome", "code", "edges", "path", "work") if ours[key] != theirs[key]]


@dataclass
class Result:
    library: Library
    inputs: int
    microseconds: dict[str, float]
    disagreements: list[str]

    @property
    def over_limit(self) -> float:
        return self.microseconds[BRAID] / (self.microseconds[NATIVE] + GRANTED_MICROSECONDS)


def measure(work: Workspace, library: Library, afl: Afl | None, has_two_translators: bool,
            args: argparse.Namespace) -> Result:
    store = Store(args.folder, library)
    store.build(with_peers=not args.no_peers)
    store.fuzz(work, args.seconds)
    replays = Replays(work, store, args)
    progress(f"{library.name}: replaying {len(replays.inputs)} inputs")

    timers = {NATIVE: replays.native(), BRAID: replays.braid("--", *replays.target)}
    if not args.no_peers:
        if has_two_translators:
            timers[TCG] = replays.braid(*WITHOUT_FAST_TRANSLATION, "--", *replays.target)
        if library.sources:  # `braid run` drives its fork server, since afl-fuzz cannot replay.
            timers[PERSISTENT] = replays.braid("--", replays.folder / "persistent")
        if afl:
            timers[AFL_QEMU] = replays.afl(afl)
    trials = [[timer() for timer in timers.values()] for _ in range(args.trials)]
    medians = (1e6 * statistics.median(column) for column in zip(*trials))
    return Result(library, len(replays.inputs), dict(zip(timers, medians)),
                  replays.disagreements() if has_two_translators else [])


def print_results(results: Sequence[Result]) -> None:
    peers = [peer for peer in (TCG, PERSISTENT, AFL_QEMU)
             if any(peer in result.microseconds for result in results)]

    def speed_up(result: Result, peer: str) -> float:
        return result.microseconds[peer] / result.microseconds[BRAID]

    print_table(
        ["Library", "Kind", "Inputs", NATIVE, BRAID, "Over the limit", *peers],
        [[r.library.name, r.library.kind, f"{r.inputs:,}", f"{r.microseconds[NATIVE]:.1f}",
          f"{r.microseconds[BRAID]:.1f}", f"{r.over_limit:.2f}",
          *(f"{r.microseconds[peer]:.1f} ({speed_up(r, peer):.2f})" if peer in r.microseconds
            else "-" for peer in peers)] for r in results])
    print(f"\nBy the geometric mean, Braid takes "
          f"{geometric_mean([r.over_limit for r in results]):.2f} times the time of the native "
          f"loop, which is granted {GRANTED_MICROSECONDS} µs a run.")
    for peer in peers:
        mean = geometric_mean([speed_up(r, peer) for r in results if peer in r.microseconds])
        print(f"It is {mean:.2f} times as fast as {peer}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", action="append", choices=[each.name for each in LIBRARIES],
                        help="all by default")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench-limit",
                        help="keeps the drivers and corpora")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the Braid to measure")
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    parser.add_argument("--replay-seconds", type=float, default=1, help="of each replay, roughly")
    parser.add_argument("--trials", type=int, default=3, help="replays, of which the median counts")
    parser.add_argument("--cpu-time", dest="clock", action="store_const", const=cpu_clock(),
                        default=time.monotonic, help="count CPU time, for a busy machine")
    parser.add_argument("--no-peers", action="store_true", help="time only the loop and Braid")
    args = parser.parse_args()
    folder = os.environ.get("AFL_QEMU")
    if folder and not (Path(folder) / "afl-qemu-trace").exists():
        parser.error(f"AFL_QEMU is {folder}, which has no afl-qemu-trace")

    with workspace(args.build) as work:
        afl = Afl(work, Path(folder), {"AFL_INST_LIBS": "1"}, args.clock) if folder else None
        parts = work.run([work.bin / "braid", "fuzz", "--list-parts"])
        has_two_translators = WITHOUT_FAST_TRANSLATION[1] in parts
        results = [measure(work, library, afl, has_two_translators, args) for library in LIBRARIES
                   if not args.library or library.name in args.library]
    print_results(results)
    if disagreements := [line for result in results for line in result.disagreements]:
        sys.exit("\n".join([f"The translators disagree in {len(disagreements)} places, such as:",
                            *disagreements[:20]]))
    print("Both translators agree on the outcome, edges and work of every input."
          if has_two_translators else "This build has only one translator.")


if __name__ == "__main__":
    main()
