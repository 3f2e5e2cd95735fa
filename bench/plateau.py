"""How soon this build has the edges with which another, such as the last release's, ends.

Both corpora are replayed by this build. The other's campaigns come first, and all are kept in
--results, so a second call measures only what is missing there.
"""

import argparse
from pathlib import Path
from statistics import median

from against import TARGETS
from common import ROOT, print_table, workspace
from trials import Fuzzer, Trial, Trials, median_at

EARLY_SECONDS = 30


def row(ours: Trials, new: list[Trial], old: list[Trial]) -> list[str]:
    now, before = ([ours.curve(trial) for trial in trials] for trials in (new, old))
    goal = median_at(before, old[0].seconds)
    executions = min(ours.executions(trial) for trial in new + old)
    equal = [median(curve.after(executions) for curve in curves) for curves in (now, before)]
    return [str(new[0]).split("-")[1], f"{goal:,.0f}",
            f"{median_at(now, EARLY_SECONDS) / goal:.2f}",
            f"{median_at(now, new[0].seconds) / goal:.2f}",
            f"{median(curve.time_to(goal) for curve in now):.0f}", f"{equal[0] / equal[1]:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other build's folder, which has bin/")
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench/plateau")
    parser.add_argument("--seconds", type=int, default=300, help="of each campaign of this build")
    parser.add_argument("--other-seconds", type=int, default=300, help="of the other's")
    parser.add_argument("--trials", type=int, default=3)
    args = parser.parse_args()

    def trials(fuzzer: str, seconds: int) -> list[list[Trial]]:
        return [[Trial(fuzzer, program, number, seconds, seeds)
                 for number in range(1, args.trials + 1)]
                for program, seeds in TARGETS["parsers"] + TARGETS["text"]]

    old, new = trials("other", args.other_seconds), trials("braid", args.seconds)
    for name, build, planned in (("other", args.other, old), ("braid", ROOT / "build", new)):
        with workspace(build) as work:
            work.bring(ROOT / "bench/distribution")
            runner = Trials(work, {name: Fuzzer([work.bin / "braid", "fuzz"])}, args.results)
            runner.run([trial for each in planned for trial in each])
    with workspace() as work:
        ours = Trials(work, {}, args.results)
        print_table(["Program", "The other's edges", f"Ratio at {EARLY_SECONDS} s", "At the end",
                     "Seconds to reach them", "At equal executions"],
                    [row(ours, now, before) for now, before in zip(new, old)])


if __name__ == "__main__":
    main()
