"""What grey-box concolic testing adds to havoc: the paper's Figure 1, coreutils, and real parsers.

The two fuzzers of a comparison run side by side, so that the machine's load hits both alike.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from common import PROGRAMS, ROOT, Program, Word, Workspace, finish
from common import print_table, progress, workspace

FIGURE_1 = ROOT / "tests/targets/challenges/logic/line_then_string.c"
FIGURE_1_TRIALS = 21

# These only read and print, whatever their arguments.
COREUTILS = ("cat", "cut", "fmt", "fold", "head", "ls", "nl", "od", "paste", "wc")
ARGUMENT_SIZES = (24, 24, 24)

HAVOC_ALONE = ("fuzz", "--disable", "grey-concolic,input-to-state,tracer,solver")


def figure_1(work: Workspace, _: argparse.Namespace) -> None:
    program = work.path / "figure1"
    subprocess.run(["cc", "-O2", "-s", FIGURE_1, "-o", program], check=True)
    program.chmod(0o755)
    variants: dict[str, list[str]] = {
        "eclipser": [], "grey-box stage alone": ["--disable", "havoc,input-to-state"]}
    rows: list[list[str]] = []
    for label, disabled in variants.items():
        seconds = []
        for seed in range(FIGURE_1_TRIALS):
            out = work.path / f"figure1-{len(rows)}-{seed}"
            started = time.monotonic()
            work.run([work.bin / "eclipser", "-o", out, "--seed", str(seed), "--until-crash",
                      "--time", "10", *disabled, "--", program, "@@"])
            seconds.append(time.monotonic() - started)
            if not any((out / "crashes").iterdir()):
                sys.exit(f"{label} did not crash Figure 1 with --seed {seed}")
        rows.append([label, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"])
    print_table(["Figure 1, from zeros", "Median s", "Slowest s"], rows)


def race(work: Workspace, program: Program, seconds: int, seed: int,
         flags: Sequence[str] = ()) -> tuple[Path, Path]:
    """Runs eclipser and havoc alone, without seeds. Returns their queues."""
    progress(f"{program.name}: two campaigns of {seconds} s")
    ours, theirs = (work.path / f"{fuzzer}-{program.name}" for fuzzer in ("eclipser", "havoc"))
    rest: list[Word] = ["--time", str(seconds), "--seed", str(seed), *flags, "--", *program.command]
    for process in [work.start([work.bin / "eclipser", "-o", ours, *rest]),
                    work.start([work.bin / "braid", *HAVOC_ALONE, "-o", theirs, *rest])]:
        finish(process)
    return ours / "queue", theirs / "default/queue"


def edges(work: Workspace, program: Program, queue: Path, flags: Sequence[str] = ()) -> str:
    return f"{work.replay(queue, program.command, *flags)['edges']:,}"


def long_options(work: Workspace, program: Program) -> set[bytes]:
    text = work.run([*program.command, "--help"]).encode()
    return set(re.findall(rb"--[a-z][a-z0-9-]+", text)) - {b"--help", b"--version"}


def arguments_in(queue: Path) -> set[bytes]:
    """Without the value of an option."""
    found = set()
    for entry in queue.iterdir():
        data = entry.read_bytes()
        for size in ARGUMENT_SIZES:
            found.add(re.split(rb"[\0=]", data[:size])[0])
            data = data[size:]
    return found


def coreutils(work: Workspace, args: argparse.Namespace) -> None:
    flags = ["--fuzz-args", ",".join(map(str, ARGUMENT_SIZES))]
    rows = []
    for program in (Program(name, ()) for name in COREUTILS):
        queues = race(work, program, args.coreutils_seconds, args.seed, flags)
        options = long_options(work, program)
        rows.append([program.name, str(len(options)),
                     *(str(len(options & arguments_in(queue))) for queue in queues),
                     *(edges(work, program, queue, flags) for queue in queues)])
    print_table(["Program", "Long options", "Spelt by eclipser", "Spelt by havoc",
                 "Edges, eclipser", "Edges, havoc"], rows)


def parsers(work: Workspace, args: argparse.Namespace) -> None:
    rows = []
    for program in PROGRAMS:
        queues = race(work, program, args.seconds, args.seed)
        rows.append([program.name, *(edges(work, program, queue) for queue in queues)])
    print_table(["From 16 zero bytes", "Edges, eclipser", "Edges, havoc"], rows)


def main() -> None:
    experiments = {"figure1": figure_1, "coreutils": coreutils, "parsers": parsers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=experiments, help="run just this experiment")
    parser.add_argument("--seconds", type=int, default=120, help="of each campaign on a parser")
    parser.add_argument("--coreutils-seconds", type=int, default=15, help="likewise, on coreutils")
    parser.add_argument("--seed", type=int, default=1, help="of each campaign")
    args = parser.parse_args()
    with workspace() as work:
        for name, experiment in experiments.items():
            if args.only in (None, name):
                experiment(work, args)
                print(flush=True)


if __name__ == "__main__":
    main()
