#!/usr/bin/env python3
"""Compares Fuzzy-SAT, Z3 and the cascade on a folder of NAME.smt2 and NAME.seed pairs.

The three solvers run one after another on one core, on the same fixed sample of each file. Then
Fuzzy-SAT solves each whole file, and ten copies of it, to show how time and memory grow.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parent.parent
COPIES = 10
# Fuzzy-SAT takes milliseconds, so it is timed this many times and the median is taken.
REPEATS = 3


@dataclass
class Run:
    results: list[str]
    seconds: float
    parse_seconds: float
    peak_mib: float
    sat_by_part: dict[str, int]

    @property
    def sat(self) -> int:
        return self.results.count("sat")


def solve(program: Path, queries: Path, *flags: str) -> Run:
    command = [str(program), "-q", str(queries), "-s", str(queries.with_suffix(".seed")), "--json"]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*command, *flags], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"fuzzy-sat failed on {queries} with status {process.returncode}")
        output.seek(0)
        report = json.load(output)
    return Run(results=[entry["result"] for entry in report["results"]],
               seconds=report["solve_seconds"], parse_seconds=report["parse_seconds"],
               peak_mib=usage.ru_maxrss / 1024,
               sat_by_part={name: part["sat"] for name, part in report["parts"].items()})


def median_run(program: Path, queries: Path, *flags: str) -> Run:
    runs = [solve(program, queries, *flags) for _ in range(REPEATS)]
    return sorted(runs, key=lambda run: run.seconds)[REPEATS // 2]


def row(*cells: object) -> None:
    print(f"{cells[0]!s:<18}" + "".join(f"{cell!s:>12}" for cell in cells[1:]), flush=True)


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


def compare(program: Path, files: Sequence[Path], sample: int) -> None:
    row("file, solver", "queries", "sat", "unsat", "missed", "seconds", "speed")
    speeds: dict[str, list[float]] = {"z3": [], "fuzzy": [], "cascade": []}
    solved: Counter[str] = Counter()
    for file in files:
        runs = {name: (median_run if name == "fuzzy" else solve)(
                    program, file, "--solver", name, "--sample", str(sample)) for name in speeds}
        for name, run in runs.items():
            pairs = list(zip(runs["z3"].results, run.results))
            if ("sat", "unsat") in pairs or ("unsat", "sat") in pairs:
                sys.exit(f"{name} contradicts Z3 on {file}")
            missed = sum(exact == "sat" and own != "sat" for exact, own in pairs)
            speeds[name].append(ratio(runs["z3"].seconds, run.seconds))
            solved[name] += run.sat
            row(f"{file.stem} {name}", len(pairs), run.sat, run.results.count("unsat"), missed,
                f"{run.seconds:.3f}", f"{speeds[name][-1]:.0f}x")
    print()
    for name in ("fuzzy", "cascade"):
        print(f"{name}: {statistics.geometric_mean(speeds[name]):.0f} times as fast as Z3 "
              f"(geometric mean); solves {ratio(solved[name], solved['z3']):.1%} as many "
              f"({solved[name]} to {solved['z3']})")


def multiply(file: Path, folder: Path) -> Path:
    """Writes copies of a file's queries, each over its own bytes, so that none is a repeat."""
    seed = file.with_suffix(".seed").read_bytes()
    text = file.read_text(encoding="utf-8-sig")
    defined = set(re.findall(r"\(define-fun\s+([^\s()]+)", text))

    def renamed(word: str, copy: int) -> str:
        if word.startswith("k!"):
            return f"k!{int(word[2:]) + copy * len(seed)}"
        return f"{word}.{copy}" if word in defined else word

    larger = folder / file.name
    larger.with_suffix(".seed").write_bytes(seed * COPIES)
    with larger.open("w", encoding="utf-8") as out:
        for copy in range(COPIES):
            for line in text.splitlines(keepends=True):
                out.write(re.sub(r"[^\s()]+", lambda word: renamed(word[0], copy), line))
    return larger


def growth(program: Path, files: Sequence[Path]) -> None:
    print(f"\nFuzzy-SAT on whole files, and the growth with {COPIES} times the queries")
    row("file", "queries", "sat", "seconds", "MiB", "solving", "parsing", "memory")
    parts: Counter[str] = Counter()
    for file in files:
        once = median_run(program, file)
        with tempfile.TemporaryDirectory() as folder:
            more = median_run(program, multiply(file, Path(folder)))
        parts.update(once.sat_by_part)
        row(file.stem, len(once.results), once.sat, f"{once.seconds:.3f}", f"{once.peak_mib:.0f}",
            f"{ratio(more.seconds, once.seconds):.1f}x",
            f"{ratio(more.parse_seconds, once.parse_seconds):.1f}x",
            f"{ratio(more.peak_mib, once.peak_mib):.1f}x")
    print()
    row("part", "sat", "share")
    for name, count in parts.items():
        row(name, count, f"{ratio(count, sum(parts.values())):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT.parent / "shared" / "queries")
    parser.add_argument("--sample", type=int, default=200, help="queries of each file (200)")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "bin" / "fuzzy-sat")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.smt2"))
    if not files:
        parser.error(f"there are no queries in {options.folder}; "
                     "name a folder of NAME.smt2 files, each with its NAME.seed")
    if not options.program.exists():
        parser.error(f"{options.program} is missing; run ./dev build")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    compare(options.program, files, options.sample)
    growth(options.program, files)


if __name__ == "__main__":
    main()
