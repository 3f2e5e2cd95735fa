"""Rewrites the tables of docs/benchmarks.md, and its figure, from the results in bench/results.

A table stands between the comments <!-- NAME --> and <!-- end -->.
"""

import re
from collections.abc import Callable, Sequence
from statistics import mean, median
from typing import Any

from common import ROOT, geometric_mean
from plot import picture
from results import load

PAGE = ROOT / "docs/benchmarks.md"
FIGURE = ROOT / "docs/images/coverage.svg"

Values = Sequence[float]


class Study:
    def __init__(self, name: str) -> None:
        stored = load(name)
        self.cells = {(cell["target"], cell["variant"]): cell for cell in stored["cells"]}
        self.targets = list(dict.fromkeys(target for target, _ in self.cells))
        self.variants = list(dict.fromkeys(variant for _, variant in self.cells))
        (unit, amount), = stored["budget"].items()
        self.budget = f"{amount:,} {'runs' if unit == 'execs' else 's'}"
        self.trials = min(len(cell["edges"]) for cell in stored["cells"])

    def values(self, target: str, variant: str, measure: str) -> Values:
        values: Values = self.cells[target, variant][measure]
        return values

    def totals(self, variant: str, measure: str) -> Values:
        """For each trial, the sum over the targets."""
        return list(map(sum, zip(*(self.values(each, variant, measure) for each in self.targets))))

    def table(self, measure: str, last: dict[str, Callable[[str], str]] = {}) -> str:
        return table([f"{self.trials}×{self.budget}", *self.variants, *last], [
            [target, *(spread(self.values(target, each, measure)) for each in self.variants),
             *(cell(target) for cell in last.values())] for target in self.targets])


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
             for row in (header, *rows)]
    return "\n".join(["```", *lines, "```"])


def spread(values: Values) -> str:
    least, most = min(values), max(values)
    return f"{median(values):,.0f}" + (f"[{least:,}–{most:,}]" if least < most else "")


def ratio(values: Values, others: Values) -> str:
    """With a star if it is not 1.00, and no trial of one lies among those of the other."""
    figure = f"{median(values) / median(others):.2f}"
    apart = min(values) > max(others) or max(values) < min(others)
    return figure + ("*" if apart and figure != "1.00" else " ")


def afl_table() -> str:
    study = Study("afl")
    return study.table("edges", {"Ratio": lambda target: ratio(
        study.values(target, "Braid", "edges"), study.values(target, "AFL++", "edges"))})


def lava_table() -> str:
    return Study("lava").table("bugs")


def campaign_table() -> str:
    study = Study("solvers")
    baseline, *others = study.variants

    def row(target: str) -> list[str]:
        base = study.values(target, baseline, "edges")
        return [target, spread(base),
                *(ratio(study.values(target, other, "edges"), base) for other in others)]
    return table([f"{study.trials}×{study.budget}", *study.variants], list(map(row, study.targets)))


def grey_table() -> str:
    study = Study("grey")
    forms = (" as-published=true", " as-published=false")
    names = dict.fromkeys(variant.split()[0] for variant in study.variants)

    def cell(name: str, form: str) -> str:
        lines, both = (study.totals(each + form, "lines") for each in (name, "both"))
        return spread(lines) + " " if name == "both" else ratio(lines, both)
    return table([f"{study.trials}×{study.budget}", "Published", "Improved"],
                 [[name, *(cell(name, form) for form in forms)] for name in names])


def parts_table(measure: str, *names: str) -> str:
    rows = []
    for study in map(Study, names):
        whole, *others = (study.totals(variant, measure) for variant in study.variants)
        rows += [[part.removeprefix("no "), spread(whole), spread(without), ratio(whole, without)]
                 for part, without in zip(study.variants[1:], others)]
    return table([f"{study.trials}×{study.budget}", "With", "Without", "Ratio"], rows)


def coreutils_line() -> str:
    study = Study("coreutils")
    lines, total = (median(study.totals("eclipser", key)) for key in ("lines", "lines_total"))
    cells = study.cells.values()
    share = mean(median(cell["lines"]) / cell["lines_total"][0] for cell in cells)
    return (f"In {study.budget} on each of {len(cells)} programs, `eclipser` covers "
            f"**{lines / total:.1%}** of {total:,.0f} lines,\n"
            f"or {share:.1%} of the average program.")


def solver_table() -> str:
    rows: list[dict[str, Any]] = load("queries")["rows"]

    def cells(solver: str, verdict: str) -> list[str]:
        ours, exact = ([row for row in rows if (row["solver"], row["z3"]) == (name, verdict)
                        and row["queries"]] for name in (solver, "z3"))
        speed = geometric_mean([z3["seconds"] / own["seconds"] for own, z3 in zip(ours, exact)])
        return [f"{sum(row['decided'] for row in ours):,}", f"{speed:,.0f}×"]
    names = {"z3": "Z3", "published": "Published", "fuzzy": "Improved", "cascade": "Cascade"}
    return table(["", "Sat", "Speed", "Unsat", "Speed"],
                 [[names[name], *cells(name, "sat"), *cells(name, "unsat")] for name in names])


def debian_line() -> str:
    programs = load("debian")["programs"]
    ran = [program for program in programs if program["ran"]]
    groups, silent, native = (sum(row[key] for row in ran)
                              for key in ("groups", "silent", "native"))
    return (f"Of {len(programs)} programs, {len(ran)} ran, and "
            f"{sum(row['groups'] > 0 for row in ran)} gave {groups} crash groups. "
            f"Of those, {native} repeat natively, and heap checking found {silent}.")


BLOCKS: dict[str, Callable[[], str]] = {
    "afl": afl_table, "lava": lava_table, "campaigns": campaign_table, "grey": grey_table,
    "coreutils": coreutils_line, "queries": solver_table, "debian": debian_line,
    "parts": lambda: parts_table("edges", "parsers", "structure", "text"),
    "bugs": lambda: parts_table("bugs", "bugs")}


def main() -> None:
    PAGE.write_text(re.sub(r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
                           lambda found: f"{found[1]}{BLOCKS[found[2]]()}\n{found[3]}",
                           PAGE.read_text(), flags=re.DOTALL))
    study = Study("afl")
    charts = {target: {name: study.values(target, name, "curve") for name in ("Braid", "AFL++")}
              for target in study.targets}
    FIGURE.write_text(picture(f"Edges on one core, the median of {study.trials} trials", charts,
                              study.budget))


if __name__ == "__main__":
    main()
