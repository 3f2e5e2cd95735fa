"""Edges over time: `braid fuzz` with no options, against AFL++'s QEMU mode with CmpLog.

AFL_QEMU names a directory with AFL++'s afl-fuzz and afl-qemu-trace. All of it takes four hours of
one core, shared between the cores that it may use.
"""

import argparse
import os
import statistics
from pathlib import Path

from common import MORE_PROGRAMS, PROGRAMS, Program, Workspace, print_table, workspace
from plot import picture
from trials import Fuzzer, Trial, Trials, median_at

NAMES = {"braid": "Braid", "afl": "AFL++"}
PLOT_STEPS = 100


def afl(work: Workspace, folder: Path) -> Fuzzer:
    def environment(program: Program) -> dict[str, str]:
        libraries = {"AFL_QEMU_INST_RANGES": ",".join(program.libraries)}
        return {"AFL_PATH": str(work.path), "AFL_NO_UI": "1", "AFL_NO_AFFINITY": "1",
                "AFL_SKIP_CPUFREQ": "1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
                **(libraries if program.libraries else {})}

    work.bring(folder / "afl-qemu-trace")
    return Fuzzer([work.bring(folder / "afl-fuzz"), "-Q", "-c", "0"], environment)


def report(trials: Trials, programs: list[Program], args: argparse.Namespace) -> None:
    rows, charts, shares, wins = [], {}, [], 0
    for program in programs:
        done = {name: [Trial(name, program, number, args.seconds)
                       for number in range(1, args.trials + 1)] for name in NAMES}
        curves = {name: [trials.curve(trial) for trial in done[name]] for name in NAMES}
        ours, theirs = (median_at(curves[name], args.seconds) for name in NAMES)
        caught_up = statistics.median(curve.time_to(theirs) for curve in curves["braid"])
        shares.append(caught_up / args.seconds)
        wins += ours > theirs
        speeds = [statistics.median(map(trials.executions, done[name])) / args.seconds
                  for name in NAMES]
        rows.append([program.name, f"{median_at(curves['braid'], 0):,.0f}", f"{ours:,.0f}",
                     f"{theirs:,.0f}", f"{ours / theirs:.2f}",
                     f"{caught_up:.1f}" if ours >= theirs else "never",
                     *(f"{speed:,.0f}" for speed in speeds)])
        charts[program.name] = {
            label: [median_at(curves[name], args.seconds * step / PLOT_STEPS)
                    for step in range(PLOT_STEPS + 1)] for name, label in NAMES.items()}

    print_table(["Program", "Seed", "Braid", "AFL++", "Ratio", "Seconds to AFL++'s edges",
                 "Braid, runs a second", "AFL++, runs a second"], rows)
    print(f"\nBraid is ahead on {wins} of {len(programs)}, and reaches AFL++'s final edges in "
          f"{statistics.median(shares):.1%} of the time (median).")
    if args.plot:
        args.plot.write_text(picture("Edges over time, on one core", charts, f"{args.seconds} s"))


def main() -> None:
    known = {program.name: program for program in (*PROGRAMS, *MORE_PROGRAMS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="of each campaign")
    parser.add_argument("--trials", type=int, default=3, help="of which the median counts")
    parser.add_argument("--programs", nargs="+", choices=known, default=list(known))
    parser.add_argument("--only", choices=NAMES, help="run this fuzzer's campaigns, and no report")
    parser.add_argument("--results", type=Path, help="keep campaigns here, and skip those that are")
    parser.add_argument("--plot", type=Path, help="write the curves to this SVG file")
    args = parser.parse_args()
    folder = Path(os.environ.get("AFL_QEMU", ""))
    if not all((folder / name).exists() for name in ("afl-fuzz", "afl-qemu-trace")):
        parser.error("set AFL_QEMU to a directory with AFL++'s afl-fuzz and afl-qemu-trace")

    programs = [known[name] for name in args.programs]
    with workspace() as work:
        fuzzers = {"braid": Fuzzer([work.bin / "braid", "fuzz"]), "afl": afl(work, folder)}
        trials = Trials(work, fuzzers, args.results or work.path / "results")
        # The two fuzzers' campaigns are neighbours, so a change in the machine's load hits both.
        trials.run([Trial(name, program, number, args.seconds)
                    for number in range(1, args.trials + 1) for program in programs
                    for name in ([args.only] if args.only else NAMES)])
        if not args.only:
            report(trials, programs, args)


if __name__ == "__main__":
    main()
