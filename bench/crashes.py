"""Time to save every crash of a program that has thousands of distinct shallow ones."""

import argparse
import json
import signal
import subprocess
import time
from pathlib import Path

from common import Workspace, finish, print_table, workspace

PATIENCE = 300  # Seconds.


def build_target(work: Workspace, bugs: int) -> Path:
    """Half of all inputs crash, each at the place that its first two bytes choose."""
    cases = "".join(f"case {n}: *(volatile int*){8 * n} = {n}; break;\n" for n in range(bugs))
    source = f"""#include <stdio.h>
        int main(int argc, char** argv) {{
          unsigned char input[3] = {{0}};
          fread(input, 1, sizeof input, fopen(argv[1], "rb"));
          if (input[2] & 1) switch ((input[0] | input[1] << 8) % {bugs}) {{ {cases} }}
        }}"""
    target = work.path / "shallow"
    subprocess.run(["cc", "-O1", "-s", "-w", "-x", "c", "-", "-o", target], input=source, text=True,
                   check=True)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bugs", type=int, default=2000)
    args = parser.parse_args()

    with workspace() as work:
        target = build_target(work, args.bugs)
        out = work.path / "out"
        start = time.monotonic()
        fuzzer = work.start([work.bin / "braid", "fuzz", "-o", out, "--seed", "1",
                             "--time", str(PATIENCE), "--", target, "@@"])
        assert fuzzer.stderr is not None
        saved = 0
        while saved < args.bugs and (line := fuzzer.stderr.readline()):
            saved += line.startswith("crash (")
        seconds = time.monotonic() - start
        fuzzer.send_signal(signal.SIGINT)
        finish(fuzzer)
        stats = json.loads((out / "default/stats.json").read_text())
    print_table(["Bugs", "Groups saved", "Time", "Executions"],
                [[f"{args.bugs:,}", f"{len(stats['crash_groups']):,}", f"{seconds:.1f} s",
                  f"{stats['execs']:,}"]])


if __name__ == "__main__":
    main()
