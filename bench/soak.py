"""Long campaigns on all the programs at once: do edges keep coming, and does usage stay flat?"""

import argparse
import json
import time

from common import PROGRAMS, finish, print_table, progress, workspace
from usage import usage_of

SAMPLES = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    period = seconds / SAMPLES

    with workspace() as work:
        fuzzers = {
            program.name: work.start([work.bin / "braid", "fuzz", "-i", work.seeds / program.name,
                                      "-o", program.name, "--", *program.command])
            for program in PROGRAMS
        }
        rows = {name: [name] for name in fuzzers}
        try:
            for sample in range(SAMPLES):
                time.sleep(period)
                progress(f"{(sample + 1) * period:.0f} s of {seconds}")
                for name, fuzzer in fuzzers.items():
                    stats = json.loads((work.path / name / "default/stats.json").read_text())
                    usage = usage_of(fuzzer.pid)
                    rows[name].append(
                        f"{stats['edges']:,} / {usage.megabytes:.0f} / {usage.descriptors}")
        finally:
            for fuzzer in fuzzers.values():
                fuzzer.terminate()
            for fuzzer in fuzzers.values():
                finish(fuzzer)

    print("Edges / megabytes / descriptors:\n")
    moments = [f"{(sample + 1) * period:.0f} s" for sample in range(SAMPLES)]
    print_table(["Program", *moments], [*rows.values()])


if __name__ == "__main__":
    main()
