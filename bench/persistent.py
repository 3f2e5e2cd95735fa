"""Executions a second on readelf: Braid with no options, against AFL++'s persistent mode.

AFL_QEMU names a directory with AFL++'s afl-qemu-trace and afl-showmap. AFL++ is given the address
of `main`, and restores registers and memory there: readelf keeps its state in globals.
"""

import argparse
import os
import re
import statistics
import subprocess
from pathlib import Path

from common import PROGRAMS, print_table, workspace
from speed import Afl, braid_speed, run_campaign

PIE_BASE = 0x4000000000  # Where AFL++'s emulator loads a program.


def address_of_main(path: str) -> int:
    """The first argument that the entry point passes to the C library."""
    entry = int.from_bytes(Path(path).read_bytes()[24:32], "little")
    code = subprocess.run(
        ["objdump", "-d", f"--start-address={entry}", f"--stop-address={entry + 64}", path],
        check=True, capture_output=True, text=True).stdout
    return PIE_BASE + int(re.findall(r",%rdi\s+# ([0-9a-f]+)", code)[0], 16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of the campaign")
    parser.add_argument("--trials", type=int, default=3, help="replays, of which the median counts")
    args = parser.parse_args()
    folder = Path(os.environ.get("AFL_QEMU", ""))
    if not (folder / "afl-qemu-trace").exists():
        parser.error("set AFL_QEMU to a directory with AFL++'s afl-qemu-trace")

    readelf = PROGRAMS[0]
    persistent = {"AFL_QEMU_PERSISTENT_ADDR": hex(address_of_main(readelf.command[0])),
                  **{f"AFL_QEMU_PERSISTENT_{what}": "1" for what in ("GPR", "MEM", "EXITS")}}
    with workspace() as work:
        peers = {"AFL++": Afl(work, folder), "AFL++, persistent": Afl(work, folder, persistent)}
        corpus = run_campaign(work, readelf, args.seconds)[0] / "queue"
        speeds: dict[str, list[float]] = {name: [] for name in ("Braid", *peers)}
        for _ in range(args.trials):
            speeds["Braid"].append(braid_speed(work, readelf, corpus, "auto", 1))
            for name, peer in peers.items():
                speeds[name].append(peer.speed(readelf, corpus))
        # With wrong addresses a run can be fast only because it does not parse its input.
        edges = {name: f"{peer.edges(readelf, corpus):,}" for name, peer in peers.items()}
    print_table(["Executor", "Runs a second", "Edges in AFL++'s map"],
                [[name, f"{statistics.median(trials):,.0f}", edges.get(name, "")]
                 for name, trials in speeds.items()])


if __name__ == "__main__":
    main()
