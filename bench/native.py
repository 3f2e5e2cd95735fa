"""Executions for each CPU-second: the fork-server executor beside afl-fuzz, the in-process one
beside libFuzzer, and a composed fuzzer beside its loop written out.

Each figure is the median of short campaigns that take turns on one core, so a busy machine does
little harm. The CPU time is that of the whole process tree, start-up included.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ROOT, Word, cpu_clock, print_table, progress

SOURCES = ROOT / "bench/native"
BUILD = ROOT / "build/bench-native"
LIBRARY = ROOT / "build/lib/libbraid_fuzzer.a"
AFL_SETTINGS = {name: "1" for name in (
    "AFL_QUIET", "AFL_SKIP_CPUFREQ", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "AFL_NO_AFFINITY",
    "AFL_NO_UI")}
# The other stages spend their time on comparisons and formats, which says little of the executor.
HAVOC_ONLY = ("--disable", "survey,input-to-state,grey-concolic,hot-bytes,bypass,structure,text")


@dataclass(frozen=True)
class Harness:
    source: str
    seed: bytes
    execs: int  # Of a campaign in process.

    @property
    def name(self) -> str:
        return Path(self.source).stem


HARNESSES = (
    Harness("records.c", b'n\x02\x01\x02s\x05"abc"x\x06uvwxyz', 2_000_000),
    Harness("json.cpp", b'{"id": 7, "tags": ["a", "\\u00e9"], "at": [1.5e3, -2], "ok": true}',
            300_000),
)

# Given the seeds, the output directory and the trial's number, it returns executions a CPU-second.
Contender = Callable[[Path, Path, int], float]


def execute(command: Sequence[Word], env: Mapping[str, str] = {}) -> tuple[str, float]:
    """Returns what a command printed, and the CPU-seconds of all the processes that it led to."""
    spent = cpu_clock()
    before = spent()
    result = subprocess.run(command, env={**os.environ, **AFL_SETTINGS, **env}, text=True,
                            errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != 0:
        sys.exit(f"{command} exited with {result.returncode}:\n{result.stdout[-2000:]}")
    return result.stdout, spent() - before


def built(name: str, command: Sequence[Word]) -> Path:
    """Objects are kept from run to run. Programs are linked again, since Braid may have changed."""
    output = BUILD / name
    inputs = [word for word in command if isinstance(word, Path)]
    newest = max(path.stat().st_mtime for path in inputs)
    if output.suffix != ".o" or not output.exists() or output.stat().st_mtime < newest:
        progress(f"building {name}")
        BUILD.mkdir(exist_ok=True)
        execute([*command, "-o", output])
    return output


def instrumented(harness: Harness, sanitizers: str) -> Path:
    return built(f"{harness.name}-{sanitizers}.o",
                 ["clang", "-O2", "-c", f"-fsanitize={sanitizers}", SOURCES / harness.source])


def braid(start: Sequence[Word], execs: int, target: Sequence[Word] = ()) -> Contender:
    def contend(seeds: Path, out: Path, trial: int) -> float:
        _, seconds = execute([*start, "-i", seeds, "-o", out, "--seed", str(trial),
                              "--execs", str(execs), *target])
        return float(json.loads(next(out.rglob("stats.json")).read_text())["execs"]) / seconds
    return contend


def afl_fuzz(execs: int, target: Sequence[Word]) -> Contender:
    def contend(seeds: Path, out: Path, trial: int) -> float:
        _, seconds = execute(["afl-fuzz", "-i", seeds, "-o", out, "-s", str(trial),
                              "-E", str(execs), *target])
        stats = (out / "default/fuzzer_stats").read_text()
        return int(re.findall(r"execs_done +: (\d+)", stats)[0]) / seconds
    return contend


def libfuzzer(program: Path, execs: int) -> Contender:
    def contend(seeds: Path, out: Path, trial: int) -> float:
        out.mkdir()
        said, seconds = execute([program, out, seeds, f"-seed={trial}", f"-runs={execs}",
                                 "-detect_leaks=0", "-verbosity=0", "-print_final_stats=1"])
        return int(re.findall(r"number_of_executed_units: (\d+)", said)[0]) / seconds
    return contend


def fork_server(harness: Harness) -> dict[str, tuple[Contender, Contender]]:
    code = built(f"{harness.name}-afl.o", ["afl-clang-fast", "-O2", "-c", SOURCES / harness.source])
    pairs = {}
    for mode, macro, execs in (("plain", "-DPLAIN", 5_000), ("persistent", "-DSHARED", 100_000)):
        program = built(f"{harness.name}-{mode}", [
            "afl-clang-fast", "-O2", "-w", macro,
            ROOT / "tests/executors/native/targets/afl_main.c", code,
            "-Wl,--as-needed", "-lstdc++"])
        target: list[Word] = ["--", program, *(["@@"] if mode == "plain" else [])]
        pairs[f"Fork server, {mode} | afl-fuzz"] = (
            braid([ROOT / "build/bin/braid", "fuzz"], execs, target), afl_fuzz(execs, target))
    return pairs


def in_process(harness: Harness) -> dict[str, tuple[Contender, Contender]]:
    pairs = {}
    for title, extra in (("In process", ""), ("In process, ASan", ",address")):
        code = instrumented(harness, f"fuzzer-no-link{extra}")
        ours = built(f"{code.stem}-braid",
                     ["clang++", f"-fsanitize=fuzzer-no-link{extra}", code, LIBRARY])
        theirs = built(f"{code.stem}-libfuzzer", ["clang++", f"-fsanitize=fuzzer{extra}", code])
        peer = libfuzzer(theirs, harness.execs)
        pairs[f"{title} | libFuzzer"] = braid([ours, *HAVOC_ONLY], harness.execs), peer
        if not extra:
            pairs[f"{title}, all stages | libFuzzer"] = braid([ours], harness.execs), peer
    return pairs


def loop(harness: Harness) -> dict[str, tuple[Contender, Contender]]:
    driver = BUILD / "loop.o"
    if harness == HARNESSES[0]:
        driver.unlink(missing_ok=True)  # Braid's headers may have changed.
    built(driver.name,
          ["g++", "-std=c++20", "-O3", "-c", "-I", ROOT / "build/include", SOURCES / "loop.cpp"])
    program = built(f"{harness.name}-loop",
                    ["g++", driver, instrumented(harness, "fuzzer-no-link"), LIBRARY])
    corpora = set()

    def version(name: str) -> Contender:
        def contend(seeds: Path, out: Path, _: int) -> float:
            seconds = execute([program, name, seeds / "seed", out, str(harness.execs)])[1]
            corpora.add(frozenset(entry.read_bytes() for entry in (out / "queue").iterdir()))
            if len(corpora) > 1:
                sys.exit("the two loops have found different inputs, so they are not the same")
            return harness.execs / seconds
        return contend

    return {"Composed loop | Written out": (version("composed"), version("written"))}


def compare(harness: Harness, pair: tuple[Contender, Contender], trials: int) -> list[str]:
    speeds: tuple[list[float], list[float]] = [], []
    with TemporaryDirectory(prefix="braid-bench-") as folder:
        seeds, out = Path(folder, "seeds"), Path(folder, "out")
        seeds.mkdir()
        (seeds / "seed").write_bytes(harness.seed)
        for trial in range(1, trials + 1):
            for side in (0, 1) if trial % 2 else (1, 0):
                speeds[side].append(pair[side](seeds, out, trial))
                shutil.rmtree(out)
    ratios = [ours / theirs for ours, theirs in zip(*speeds)]
    return [*(f"{statistics.median(each):,.0f}" for each in speeds),
            f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]


def main() -> None:
    kinds = {"fork-server": fork_server, "in-process": in_process, "loop": loop}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=kinds, help="one of the three comparisons")
    parser.add_argument("--trials", type=int, default=5, help="campaigns of each fuzzer")
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rows = []
    for kind in [args.only] if args.only else kinds:
        for harness in HARNESSES:
            for title, pair in kinds[kind](harness).items():
                figures = compare(harness, pair, args.trials)
                rows.append([harness.name, *title.split(" | "), *figures])
                progress(" | ".join(rows[-1]))
    print_table(["Harness", "Braid's", "Peer", "Braid", "Peer", "Ratio (range)"], rows)


if __name__ == "__main__":
    main()
