"""Edges in five minutes on two interpreters: `braid fuzz` with its grammar, and without."""

import argparse
import shutil
from pathlib import Path

from common import ROOT, Program, print_table, workspace
from trials import Fuzzer, Trial, Trials, median_at

# By the name of the grammar, which is also the extension of the seed that both campaigns get.
INTERPRETERS = {
    "lua": Program("lua5.4", ("@@",)),
    "sql": Program("sqlite3", ("-safe", ":memory:"), ("libsqlite3",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="of each campaign")
    parser.add_argument("--trials", type=int, default=3, help="of which the median counts")
    parser.add_argument("--results", type=Path, help="keep campaigns here, and skip those that are")
    args = parser.parse_args()

    rows = []
    with workspace() as work:
        for grammar, program in INTERPRETERS.items():
            seeds = work.seeds / program.name
            shutil.rmtree(seeds, ignore_errors=True)
            work.bring(ROOT / f"bench/distribution/seed.{grammar}").rename(seeds)
            plain = [str(work.bin / "braid"), "fuzz"]
            fuzzers = {"grammar": Fuzzer([*plain, "--grammar", grammar]), "bytes": Fuzzer(plain)}
            trials = Trials(work, fuzzers, args.results or work.path / "results")
            pairs = [[Trial(name, program, number, args.seconds) for name in fuzzers]
                     for number in range(1, args.trials + 1)]
            trials.run([trial for pair in pairs for trial in pair])
            ours, without = (median_at(list(map(trials.curve, each)), args.seconds)
                             for each in zip(*pairs))
            rows.append([program.name, f"{ours:,.0f}", f"{without:,.0f}", f"{ours / without:.2f}"])
    print_table(["Program", "With the grammar", "Without", "Ratio"], rows)


if __name__ == "__main__":
    main()
