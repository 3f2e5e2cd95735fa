"""Whole campaigns of this build and of another, such as the last release's: speed and memory.

The two fuzz each program at the same time, on a core each, with no options.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path

from common import MORE_PROGRAMS, PROGRAMS, ROOT, Program, Workspace, finish, geometric_mean
from common import print_table, progress, workspace
from programs import GROUPS
from usage import usage_of

TEXT = (
    (Program("lua5.4", ("@@",)), "lua"),
    (Program("mujs", ("@@",)), "js"),
    (Program("sqlite3", ("-safe", ":memory:"), ("libsqlite3",)), "sql"),
    (Program("yasm", ("-f", "elf64", "-o", "/dev/null", "@@")), "nasm"),
)
# Each program comes with its seeds, as a path under bench/.
TARGETS = {
    "parsers": [(program, f"seeds/{program.name}") for program in PROGRAMS + MORE_PROGRAMS],
    "large": [(program, f"distribution/seed.{kind}") for program, kind in GROUPS["large"]],
    "text": [(program, f"distribution/seed.{kind}") for program, kind in TEXT],
}


@dataclass
class Campaign:
    speed: float = 0
    edges: int = 0
    megabytes: float = 0


def race(builds: list[Workspace], program: Program, seeds: str, seconds: int) -> list[Campaign]:
    out = f"out-{Path(seeds).name}"
    fuzzers = [work.start([work.bin / "braid", "fuzz", "-i", seeds, "-o", out, "--seed", "1",
                           "--time", str(seconds), "--", *program.command]) for work in builds]
    campaigns = [Campaign() for _ in builds]
    while any(fuzzer.poll() is None for fuzzer in fuzzers):
        for fuzzer, campaign in zip(fuzzers, campaigns):
            campaign.megabytes = max(campaign.megabytes, usage_of(fuzzer.pid).megabytes)
        time.sleep(1)
    for work, fuzzer, campaign in zip(builds, fuzzers, campaigns):
        finish(fuzzer)
        stats = json.loads((work.path / out / "default/stats.json").read_text())
        campaign.speed, campaign.edges = stats["execs"] / stats["seconds"], stats["edges"]
    return campaigns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other build's folder, which has bin/")
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    parser.add_argument("--group", action="append", choices=TARGETS, help="all by default")
    args = parser.parse_args()

    rows = []
    with workspace() as ours, workspace(args.other) as theirs:
        for work in (ours, theirs):
            work.bring(ROOT / "bench/distribution")
        for group in args.group or TARGETS:
            ratios = []
            for program, seeds in TARGETS[group]:
                progress(program.name)
                new, old = race([ours, theirs], program, seeds, args.seconds)
                ratios.append((new.speed / old.speed, new.edges / old.edges,
                               new.megabytes / old.megabytes))
                rows.append([Path(program.name).name, f"{new.speed:,.0f}", f"{old.speed:,.0f}",
                             *(f"{ratio:.2f}" for ratio in ratios[-1])])
            rows.append([f"Geometric mean of {group}", "", "",
                         *(f"{geometric_mean(column):.2f}" for column in zip(*ratios))])
    print_table(["Program", "Runs a second", "The other's", "Ratio", "Edges", "Memory"], rows)


if __name__ == "__main__":
    main()
