"""Debian's programs that have threads, children or a large start-up, fuzzed with no options.

Each campaign's runs a second are compared with starting the program natively on its seed.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

from common import ROOT, Program, Workspace, geometric_mean, print_table, progress, workspace

# Each program comes with the extension of its seed in bench/distribution.
GROUPS = {
    "threads": (
        (Program("zstd", ("-dc", "@@")), "zst"),
        (Program("xz", ("-T2", "-dc", "@@")), "xz"),
        (Program("dav1d", ("-q", "-i", "@@", "--muxer", "null")), "ivf"),
        (Program("gojq", (".", "@@")), "json"),
        (Program("tshark", ("-nVr", "@@")), "pcap"),
    ),
    "children": (
        (Program("7z", ("t", "@@")), "7z"),
        (Program("zgrep", ("hello", "@@")), "gz"),
        (Program("tar", ("-tzf", "@@")), "tgz"),
        (Program("gcc", ("-fsyntax-only", "-x", "c", "@@")), "i"),
        (Program("exiftool", ("@@",)), "jpg"),
    ),
    "large": (
        (Program("file", ("@@",)), "pdf"),
        (Program("openssl", ("x509", "-inform", "DER", "-text", "-noout", "-in", "@@")), "der"),
        (Program("ffprobe", ("@@",)), "mkv"),
        (Program("pdftotext", ("@@", "-")), "pdf"),
        (Program("/usr/bin/convert", ("@@", "null:")), "gif"),
        (Program("php", ("@@",)), "php"),
        (Program("/usr/bin/python3", ("@@",)), "pyw"),
    ),
}


def native_speed(program: Program, seed: Path) -> float:
    command = [word.replace("@@", str(seed)) for word in program.command]
    started, runs = time.monotonic(), 0
    while runs < 3 or time.monotonic() - started < 0.5:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        runs += 1
    return runs / (time.monotonic() - started)


def measure(work: Workspace, program: Program, seed: Path, seconds: int) -> tuple[float, list[str]]:
    """The ratio to native starts, and the program's row."""
    name = Path(program.name).name
    progress(name)
    work.run([work.bin / "braid", "fuzz", "-i", seed, "-o", name, "--time", str(seconds), "--",
              *program.command])
    stats = json.loads((work.path / name / "default/stats.json").read_text())
    speed, native = stats["execs"] / stats["seconds"], native_speed(program, seed)
    forked = stats["parts"]["qemu"]["forked_runs"] / stats["execs"]
    return speed / native, [name, f"{speed:,.1f}", f"{native:,.1f}", f"{speed / native:.2f}",
                            f"{stats['stability']:.1f}%", f"{forked:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="of each campaign")
    parser.add_argument("--group", action="append", choices=GROUPS, help="all by default")
    args = parser.parse_args()

    rows = []
    with workspace() as work:
        seeds = work.bring(ROOT / "bench/distribution")
        for group in args.group or GROUPS:
            results = [measure(work, program, seeds / f"seed.{extension}", args.seconds)
                       for program, extension in GROUPS[group]]
            mean = geometric_mean([ratio for ratio, _ in results])
            rows += [row for _, row in results]
            rows.append([f"Geometric mean of {group}", "", "", f"{mean:.2f}", "", ""])
    print_table(["Program", "Runs a second", "Native starts", "Ratio", "Stable", "Forked"], rows)


if __name__ == "__main__":
    main()
