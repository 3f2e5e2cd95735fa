"""Five of Debian's libraries under --call, against drivers written in C that make the same calls.

Each library is fuzzed briefly with --call. That corpus is then replayed through both, in turns.
"""

import argparse
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, Word, Workspace, cpu_clock, geometric_mean
from common import print_table, progress, workspace


@dataclass(frozen=True)
class Library:
    name: str  # bench/libraries/driver.c has a section of this name.
    file: str
    seeds: str
    calls: str


LIBRARIES = (
    Library("libxml2", "libxml2.so.2", "xmllint",
            "xmlInitParser(); doc = xmlReadMemory(data, size, 0, 0, 0); xmlFreeDoc(doc)"),
    Library("libyaml", "libyaml-0.so.2", "",
            "yaml_parser_initialize(&p); yaml_parser_set_input_string(&p, data, size);"
            "yaml_parser_load(&p, &d)"),
    Library("libfreetype", "libfreetype.so.6", "ftlint",
            "FT_Init_FreeType(&ft); FT_New_Memory_Face(ft, data, size, 0, &face);"
            "FT_Load_Glyph(face, 1, 1); FT_Done_Face(face)"),
    Library("libarchive", "libarchive.so.13", "bsdtar",
            "a = archive_read_new(); archive_read_support_format_all(a);"
            "failed = archive_read_open_memory(a, data, size);"
            "if (!failed) archive_read_next_header(a, &entry)"),
    Library("libpcap", "libpcap.so.0.8", "tcpdump",
            "p = pcap_open_offline(path, &error); pcap_next(p, &header); pcap_close(p)"),
)


def cpu_seconds(work: Workspace, command: list[Word]) -> float:
    so_far = cpu_clock()
    start = so_far()
    work.run(command)
    return so_far() - start


def speed(work: Workspace, corpus: Path, target: list[Word], runs: int) -> float:
    """Runs for each second of CPU time, without the start-up and the first, cold pass."""
    inputs = len(list(corpus.glob("id*")))
    passes = 1 + runs // inputs
    replay: list[Word] = [work.bin / "braid", "run", "-i", corpus, "--repeat"]
    cold, whole = (cpu_seconds(work, [*replay, str(count), *target]) for count in (1, 1 + passes))
    return inputs * passes / (whole - cold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--execs", type=int, default=100_000, help="of each campaign")
    parser.add_argument("--runs", type=int, default=100_000, help="of each replay")
    parser.add_argument("--trials", type=int, default=5, help="replays, of which the median counts")
    args = parser.parse_args()

    rows = []
    ratios = []
    with workspace() as work:
        for library in LIBRARIES:
            progress(library.name)
            driver = work.path / library.name
            subprocess.run(["cc", "-O2", f"-D{library.name.upper()}", "-o", driver,
                            ROOT / "bench/libraries/driver.c", f"-l:{library.file}"], check=True)
            called: list[Word] = ["--call", library.calls, "--", library.file]
            driven: list[Word] = ["--", driver, "@@"]
            seeds: list[Word] = ["-i", work.seeds / library.seeds] if library.seeds else []
            out = work.path / f"out-{library.name}"
            work.run([work.bin / "braid", "fuzz", *seeds, "-o", out, "--seed", "1",
                      "--execs", str(args.execs), *called])
            corpus = out / "default/queue"
            edges = work.replay(corpus, [library.file], "--call", library.calls)["edges"]
            pairs = [[speed(work, corpus, each, args.runs) for each in (called, driven)]
                     for _ in range(args.trials)]
            ratios.append(statistics.median(one / other for one, other in pairs))
            speeds = (f"{statistics.median(column):,.0f}" for column in zip(*pairs))
            rows.append([library.name, f"{edges:,}", *speeds, f"{ratios[-1]:.2f}"])
    rows.append(["Geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}"])
    print_table(["Library", "Edges", "--call", "Driver in C", "Ratio"], rows)


if __name__ == "__main__":
    main()
