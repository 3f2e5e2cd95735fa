"""The concolic tracer's cost and accuracy, and the edges that `fuzzolic` reaches by solver."""

import argparse
import json
import random
import shutil
import time
from pathlib import Path
from typing import Any

from common import PROGRAMS, Program, Word, Workspace, finish, geometric_mean
from common import print_table, progress, workspace
from usage import usage_of

TRACES_FOR_A_MEDIAN = 200
SOLVING_MS_FOR_AN_ENTRY = 50
SOLVERS = ("fuzzy", "z3", "cascade")


def trace(work: Workspace, program: Program, inputs: Path, *flags: str) -> dict[str, Any]:
    command: list[Word] = [work.bin / "braid", "trace", "--json", "-i", inputs, *flags]
    report: dict[str, Any] = json.loads(work.run([*command, "--", *program.command]))
    return report


def campaign(work: Workspace, program: Program, fuzzer: list[Word], name: str) -> Path:
    out = work.path / f"{name}-{program.name}"
    progress(f"{program.name}: {name}")
    work.run([*fuzzer, "-i", work.seeds / program.name, "-o", out, "--seed", "1",
              "--", *program.command])
    return out


def cost(work: Workspace) -> None:
    rows, gains = [], []
    for program in PROGRAMS:
        flags = ("--repeat", str(TRACES_FOR_A_MEDIAN))
        seeds = work.seeds / program.name
        report = trace(work, program, seeds, *flags)
        without = trace(work, program, seeds, *flags, "--disable", "modes,models")
        seconds = report["seconds_per_trace"]
        gains.append(without["seconds_per_trace"] / seconds)
        rows.append([program.name, f"{report['expressions']:,}", f"{report['queries']:,}",
                     f"{1e3 * report['seconds_per_run']:.3f}", f"{1e3 * seconds:.3f}",
                     f"{seconds / report['seconds_per_run']:.1f}", f"{gains[-1]:.1f}"])
    print_table(["Program", "Expressions", "Queries", "Run, ms", "Trace, ms", "Runs a trace",
                 "Gain from modes"], rows)
    print(f"\nThe modes gain {geometric_mean(gains):.1f} times (geometric mean).\n")


def accuracy(work: Workspace, entries: int) -> None:
    """On entries that are spread evenly over the queue of a short campaign of `braid fuzz`."""
    rows = []
    for program in PROGRAMS:
        out = campaign(work, program, [work.bin / "braid", "fuzz", "--execs", "30000"], "corpus")
        queue = sorted((out / "default/queue").glob("id:*"))
        sample = work.path / f"sample-{program.name}"
        sample.mkdir()
        count = min(entries, len(queue))
        for index in range(count):
            shutil.copy(queue[index * len(queue) // count], sample)
        report = trace(work, program, sample, "--check", "--solve", "--solver", "fuzzy",
                       "--solve-time", str(SOLVING_MS_FOR_AN_ENTRY))
        operations = report["operations"]
        rows.append([program.name, str(count), f"{report['expressions']:,}",
                     str(report["mismatches"]),
                     f"{sum(report['concretised'].values()) / operations:.2%}",
                     f"{report['backed_off'] / operations:.1%}", f"{report['answers']:,}",
                     f"{report['flipped'] / report['answers']:.1%}"])
    print_table(["Program", "Entries", "Expressions", "Mismatches", "Concretised", "Backed off",
                 "Answers", "Flip their branch"], rows)
    print()


def solvers(work: Workspace, seconds: int) -> None:
    rows = []
    for program in PROGRAMS:
        edges = [work.replay(work.seeds / program.name, program.command)["edges"]]
        for solver in SOLVERS:
            fuzzer: list[Word] = [work.bin / "fuzzolic", "--solver", solver, "--time", str(seconds)]
            out = campaign(work, program, fuzzer, solver)
            edges.append(json.loads((out / "stats.json").read_text())["edges"])
        rows.append([program.name, *(f"{count:,}" for count in edges)])
    print_table(["Program", "Seed", *SOLVERS], rows)
    print(f"\nEdges after {seconds} s.\n")


def memory(work: Workspace) -> None:
    """djpeg decodes noise as the image's data, so every byte is read and computed on."""
    seed = next((work.seeds / "djpeg").iterdir()).read_bytes()
    size_field = seed.index(b"\xff\xc0") + 5
    header = seed[:size_field] + (4096).to_bytes(2, "big") * 2 + seed[size_field + 4:-2]
    noise = random.Random(1).randbytes((1 << 20) - len(header)).replace(b"\xff", b"\x7f")
    large = work.path / "large.jpg"
    large.write_bytes(header + noise)
    process = work.start([work.bin / "braid", "trace", "--check", "-i", large,
                          "--", *PROGRAMS[1].command])
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, usage_of(process.pid).megabytes)
        time.sleep(0.02)
    print(finish(process))
    print(f"A 1 MiB image is traced and checked within {peak:.0f} MiB, in all processes together.")


def main() -> None:
    parts = ("cost", "accuracy", "solvers", "memory")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="one of the measurements")
    parser.add_argument("--entries", type=int, default=200, help="of each corpus, for accuracy")
    parser.add_argument("--seconds", type=int, default=30, help="of each campaign of fuzzolic")
    args = parser.parse_args()
    with workspace() as work:
        if args.only in (None, "cost"):
            cost(work)
        if args.only in (None, "accuracy"):
            accuracy(work, args.entries)
        if args.only in (None, "solvers"):
            solvers(work, args.seconds)
        if args.only in (None, "memory"):
            memory(work)


if __name__ == "__main__":
    main()
