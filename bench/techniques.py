"""Edges in one minute: the hybrid of `braid fuzz`, against each of its techniques alone."""

import argparse
from pathlib import Path

from common import MORE_PROGRAMS, PROGRAMS, print_table, workspace
from trials import Fuzzer, Trial, Trials, median_at

# What `--disable` takes to switch each one off.
TECHNIQUES = {
    "havoc": ["havoc"],
    "input-to-state": ["input-to-state"],
    "grey-box": ["grey-concolic"],
    "concolic": ["tracer", "solver"],
}


def flags_for_only(technique: str) -> list[str]:
    others = [part for name, parts in TECHNIQUES.items() if name != technique for part in parts]
    return ["--disable", ",".join(others)]


def main() -> None:
    known = {program.name: program for program in (*PROGRAMS, *MORE_PROGRAMS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    parser.add_argument("--trials", type=int, default=3, help="of which the median counts")
    parser.add_argument("--programs", nargs="+", choices=known,
                        default=[program.name for program in PROGRAMS])
    parser.add_argument("--techniques", nargs="+", choices=TECHNIQUES, default=list(TECHNIQUES))
    parser.add_argument("--results", type=Path, help="keep campaigns here, and skip those that are")
    args = parser.parse_args()

    rows = []
    with workspace() as work:
        flags: dict[str, list[str]] = {"hybrid": []}
        flags.update((name, flags_for_only(name)) for name in args.techniques)
        fuzzers = {name: Fuzzer([work.bin / "braid", "fuzz", *flags[name]]) for name in flags}
        trials = Trials(work, fuzzers, args.results or work.path / "results")
        for program in (known[name] for name in args.programs):
            planned = {name: [Trial(name, program, number, args.seconds)
                              for number in range(1, args.trials + 1)] for name in fuzzers}
            trials.run([trial for name in fuzzers for trial in planned[name]])
            hybrid, *alone = (median_at(list(map(trials.curve, planned[name])), args.seconds)
                              for name in fuzzers)
            rows.append([program.name, *(f"{edges:,.0f}" for edges in (hybrid, *alone)),
                         f"{hybrid / max(alone):.2f}"])
    print_table(["Program", *map(str.capitalize, fuzzers), "Hybrid over the best"], rows)


if __name__ == "__main__":
    main()
