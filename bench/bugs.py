"""Distinct real bugs, and the time to each, for this build, for it without a part, and for another.

The programs are built outside the project. Each has a folder NAME with these files:

  NAME        the program, as it would be shipped
  arguments   its arguments, with @@ for the input
  seeds/
  NAME.asan   a build with AddressSanitizer and -g, which judges the saved crashes; a bug is the
              function of the program's own in which it reports an error
  pattern     in place of that, as for LAVA-M: a regular expression whose group names a bug in the
              program's output
  listed      optionally, the only names that count
"""

import argparse
import re
import shlex
import subprocess
from pathlib import Path
from statistics import median

from common import ROOT, Program, Workspace, print_table, workspace
from trials import Fuzzer, Trial, Trials, number_in

# Running out of memory is no bug here.
SANITIZER = {"ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:handle_abort=1:"
                             "max_allocation_size_mb=1024:hard_rss_limit_mb=2048:"
                             "stack_trace_format='frame %m %f'"}
PATIENCE = 10  # Seconds.


def program_in(folder: Path) -> Program:
    arguments = shlex.split((folder / "arguments").read_text())
    return Program(str(folder / folder.name), tuple(arguments))


def bugs_of(work: Workspace, folder: Path, crash: Path) -> set[str]:
    pattern = folder / "pattern"
    judge = folder / (folder.name if pattern.exists() else f"{folder.name}.asan")
    arguments = [word.replace("@@", str(crash)) for word in program_in(folder).arguments]
    process = work.start([judge, *arguments], SANITIZER)
    try:
        out, err = process.communicate(timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
        out, err = process.communicate()
    if pattern.exists():
        return set(re.findall(pattern.read_text().strip(), out + err))
    report = err.partition("ERROR: AddressSanitizer")[2].partition("\n\n")[0]
    return set(re.findall(rf"frame {re.escape(str(judge))} (\S+)", report)[:1])


def times_to_bugs(work: Workspace, folder: Path, campaign: Path) -> dict[str, float]:
    crashes = work.bring(campaign / "crashes")
    times: dict[str, float] = {}
    # As in the campaign, the program sees the seeds' extension.
    named = crashes / f"input{min((folder / 'seeds').iterdir()).suffix}"
    for crash in sorted(crashes.glob("id:*")):
        for bug in bugs_of(work, folder, crash.replace(named)):
            times.setdefault(bug, number_in(crash.name, "time") / 1000)
    subprocess.run(["rm", "-r", crashes], check=True)
    listed = folder / "listed"
    names = set(listed.read_text().split()) if listed.exists() else times.keys()
    return {bug: seconds for bug, seconds in times.items() if bug in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, nargs="+", help="their folders")
    parser.add_argument("--other", type=Path, help="another build's folder, which has bin/")
    parser.add_argument("--without", action="append", default=[], metavar="PARTS")
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench/bugs")
    parser.add_argument("--seconds", type=int, default=300, help="of each campaign")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--times", action="store_true", help="list the seconds to each bug")
    args = parser.parse_args()

    variants: dict[str, tuple[Path, list[str]]] = {"other": (args.other, [])} if args.other else {}
    variants["braid"] = (ROOT / "build", [])
    variants |= {f"no {parts}": (ROOT / "build", ["--disable", parts]) for parts in args.without}
    counts: dict[str, list[float]] = {folder.name: [] for folder in args.programs}
    for name, (build, flags) in variants.items():
        with workspace(build) as work:
            planned = {folder: [Trial(name, program_in(folder), number, args.seconds,
                                      str(folder / "seeds"))
                                for number in range(1, args.trials + 1)]
                       for folder in map(work.bring, args.programs)}
            fuzzer = Fuzzer([work.bin / "braid", "fuzz", *flags])
            runner = Trials(work, {name: fuzzer}, args.results)
            runner.run([trial for trials in planned.values() for trial in trials])
            for folder, trials in planned.items():
                found = [times_to_bugs(work, folder, args.results / str(each)) for each in trials]
                counts[folder.name].append(median(map(len, found)))
                for trial, times in zip(trials, found if args.times else []):
                    print(f"{trial}:", ", ".join(f"{bug} {times[bug]:.0f}" for bug in times))
    counts["All"] = [sum(column) for column in zip(*counts.values())]
    print_table(["Program", *variants],
                [[name, *(f"{count:,g}" for count in row)] for name, row in counts.items()])


if __name__ == "__main__":
    main()
