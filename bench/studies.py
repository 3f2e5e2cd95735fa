"""Runs studies with `braid ablate`, and stores their figures for the page of benchmarks.

A study is a file of bench/studies, or one of bench/templates with the targets that this adds:

  coreutils, grey   Debian's coreutils, judged on a gcov build of Debian's source, which is fetched
  lava, bugs        programs that were built outside the project, whose folders --programs names

The folder of a program NAME has these files:

  NAME        the program, as it would be shipped
  arguments   its arguments, with @@ for the input
  seeds/
  NAME.asan   optionally, a build with AddressSanitizer and -g, which judges the saved crashes
  pattern     optionally, a regular expression whose group names a bug in the program's output
  listed      optionally, the only names that count

For afl and lava, AFL_QEMU names a folder with AFL++'s afl-fuzz and afl-qemu-trace. A second call
resumes a study. Arguments after -- go to `braid ablate`.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import coreutils
from common import ROOT
from results import store

CURVE_POINTS = 50
AFL_SETTINGS = ("NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES")


def program_target(folder: Path) -> dict[str, Any]:
    program = folder.resolve() / folder.name
    target: dict[str, Any] = {
        "command": [str(program), *shlex.split((folder / "arguments").read_text())],
        "seeds": str(program.with_name("seeds"))}
    for key, file in {"judge": f"{program.name}.asan", "listed": "listed"}.items():
        if (folder / file).exists():
            target[f"bugs.{key}"] = str(program.with_name(file))
    if (folder / "pattern").exists():
        target["bugs.pattern"] = (folder / "pattern").read_text().strip()
    return target


def file_of(name: str, args: argparse.Namespace) -> Path:
    template = ROOT / f"bench/templates/{name}.toml"
    if not template.exists():
        return ROOT / f"bench/studies/{name}.toml"
    if name in ("coreutils", "grey"):
        targets = coreutils.targets(args.results / "gcov", only_sample=name == "grey")
    else:
        targets = list(map(program_target, args.programs))
    if not targets:
        sys.exit(f"{name} needs --programs; see --help")
    file: Path = args.results / template.name
    # These JSON values are TOML too.
    file.write_text(template.read_text() + "".join(
        "\n[[target]]\n" + "".join(f"{key} = {json.dumps(target[key])}\n" for key in target)
        for target in targets))
    return file


def digest(results: dict[str, Any], keeps_curves: bool) -> dict[str, Any]:
    """What the page needs, without the paths of this machine."""
    cells = []
    for summary in results["summary"]:
        cell = {key: summary[key] for key in ("target", "variant")}
        trials, curve = ([row for row in results[table] if cell.items() <= row.items()]
                         for table in ("trials", "curves"))
        for measure in ("edges", "bugs", "lines", "lines_total", "execs", "cpu_seconds"):
            if values := [round(row[measure]) for row in trials if row.get(measure) is not None]:
                cell[measure] = values
        if keeps_curves:
            cell["curve"] = [curve[step * (len(curve) - 1) // CURVE_POINTS]["edges"]
                             for step in range(CURVE_POINTS + 1)]
        cells.append(cell)
    return {"braid": results["braid"], "budget": results["budget"], "cells": cells}


def main() -> None:
    names = sorted(file.stem for kind in ("studies", "templates")
                   for file in (ROOT / "bench" / kind).iterdir())
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=names)
    parser.add_argument("--programs", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench/studies")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--scale", help="a [scale.NAME] of the study, such as paper")
    args = parser.parse_args(sys.argv[1:own])
    args.results = args.results.resolve()
    args.results.mkdir(parents=True, exist_ok=True)

    path = [str(args.build.resolve() / "bin"), os.environ["PATH"]]
    if args.name in ("afl", "lava"):
        afl = Path(os.environ.get("AFL_QEMU", "")).resolve()
        if not (afl / "afl-qemu-trace").exists():
            parser.error("set AFL_QEMU to a folder with AFL++'s afl-fuzz and afl-qemu-trace")
        path.insert(0, str(afl))
        os.environ.update({f"AFL_{name}": "1" for name in AFL_SETTINGS}, AFL_PATH=str(afl))
    os.environ["PATH"] = os.pathsep.join(path)

    out = args.results / (f"{args.name}-{args.scale}" if args.scale else args.name)
    ablate = subprocess.run(["braid", "ablate", file_of(args.name, args), "-o", out,
                             *(["--scale", args.scale] if args.scale else []), *sys.argv[own + 1:]])
    if ablate.returncode != 0 or "--check" in sys.argv[own:]:
        sys.exit(ablate.returncode)
    store(args.name, digest(json.loads((out / "results.json").read_text()), args.name == "afl"))


if __name__ == "__main__":
    main()
