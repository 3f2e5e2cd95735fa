"""Fuzzy-SAT against Z3, query by query, on queries that `braid trace` makes from each seed.

The solvers run one after another on one core, on the same fixed sample of each program's queries.
Z3's verdict sorts a query as satisfiable or unsatisfiable; one that it cannot decide in its ten
seconds is counted apart.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from common import MORE_PROGRAMS, PROGRAMS, ROOT, Program, Workspace, progress, workspace
from page import solver_table
from results import store

SOLVERS: dict[str, list[str]] = {
    "z3": ["--solver", "z3"],
    "published": ["--as-published"],
    "fuzzy": [],
    "cascade": ["--solver", "cascade"],
}


def rows_of(work: Workspace, program: Program, sample: int) -> list[dict[str, Any]]:
    progress(program.name)
    seed, queries = min((work.seeds / program.name).iterdir()), f"{program.name}.smt2"
    work.run([work.bin / "braid", "trace", "-i", seed, "--smt2", queries, "--", *program.command])
    answers = {
        name: json.loads(work.run([work.bin / "fuzzy-sat", "-q", queries, "-s", seed, "--json",
                                   "--sample", str(sample), *flags]))["results"]
        for name, flags in SOLVERS.items()}

    rows = []
    for name, own in answers.items():
        for verdict in ("sat", "unsat", "unknown"):
            chosen = [ours for ours, exact in zip(own, answers["z3"]) if exact["result"] == verdict]
            results = [answer["result"] for answer in chosen]
            if {"sat", "unsat"} <= {verdict, *results} and verdict != "unknown":
                sys.exit(f"{name} contradicts Z3 on {program.name}")
            rows.append({"program": program.name, "solver": name, "z3": verdict,
                         "queries": len(chosen), "decided": results.count(verdict),
                         "seconds": round(sum(answer["seconds"] for answer in chosen), 6)})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=200, help="queries of each program")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    args = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with workspace(args.build) as work:
        rows = [row for program in (*PROGRAMS, *MORE_PROGRAMS)
                for row in rows_of(work, program, args.sample)]
    store("queries", {"sample": args.sample, "rows": rows})
    print(solver_table())


if __name__ == "__main__":
    main()
