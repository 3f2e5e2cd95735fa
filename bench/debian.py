"""Forty of Debian's programs, fuzzed with no options: how many run, and what Braid finds there.

Each campaign is triaged, which tries every crash group natively. The campaigns stay in --results,
and a second call runs only those that are missing. Their inputs may show bugs that are not yet
fixed, so only counts go to bench/results.
"""

import argparse
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import ROOT, Workspace, print_table, progress, workspace
from results import store

# Each command comes with its seeds, as a path under bench/.
COMMANDS = {
    "seeds/readelf": ("readelf -a @@", "objdump -d -x @@", "nm -C @@", "eu-readelf -a @@"),
    "seeds/djpeg": ("jpegtran -optimize @@", "jhead -v @@", "exiv2 -pa @@"),
    "seeds/bsdtar": ("bsdtar -tf @@", "cpio -itv"),
    "seeds/tcpdump": ("tcpdump -nn -vv -e -r @@",),
    "seeds/xmllint": ("xmllint --nonet @@", "xmlwf @@", "tidy -q @@"),
    "seeds/pngtopam": ("pngtopam @@", "optipng -simulate -o1 @@", "pngcheck -v @@"),
    "seeds/ftlint": ("ftlint 16 @@", "otfinfo -g @@", "fc-scan @@"),
    "limit/seeds/webp": ("dwebp @@",),
    "distribution/seed.7z": ("7z t @@",),
    "distribution/seed.der": ("certtool -i --inder --infile @@", "dumpasn1 @@"),
    "distribution/seed.gif": ("gifsicle -O2 @@", "giftopnm @@", "/usr/bin/convert @@ null:"),
    "distribution/seed.gz": ("gzip -t",),
    "distribution/seed.ivf": ("dav1d -q -i @@ --muxer null",),
    "distribution/seed.js": ("mujs @@",),
    "distribution/seed.json": ("jq . @@",),
    "distribution/seed.lua": ("lua5.4 @@",),
    "distribution/seed.mkv": ("mediainfo @@", "ffprobe @@"),
    "distribution/seed.nasm": ("nasm -f elf64 -o /dev/null @@", "yasm -f elf64 -o /dev/null @@"),
    "distribution/seed.pdf": ("qpdf --check @@", "mutool draw -F txt @@", "pdftotext @@ -"),
    "distribution/seed.sql": ("sqlite3 -safe :memory:",),
    "distribution/seed.zst": ("zstd -dc @@",),
}


def campaign(work: Workspace, command: list[str], seeds: str, seconds: int) -> dict[str, Any]:
    name = Path(command[0]).name
    progress(name)
    fuzzer = work.start([work.bin / "braid", "fuzz", "-i", f"bench/{seeds}", "-o", name,
                         "--time", str(seconds), "--", *command])
    log = fuzzer.communicate()[1]
    (work.path / name).mkdir(exist_ok=True)
    (work.path / name / "log").write_text(log)
    if fuzzer.returncode != 0:
        return {"program": name, "ran": False}
    stats = json.loads((work.path / name / "default/stats.json").read_text())
    # Each hang would take seconds, and they are not counted here.
    for folder in ("hangs", "oom"):
        (work.path / name / "default" / folder).rename(work.path / name / f".{folder}")
    groups = json.loads(work.run([work.bin / "braid", "triage", "--json", name]))["groups"]
    (work.path / name / "groups.json").write_text(json.dumps(groups, indent=1))
    return {"program": name, "ran": True, "seconds": seconds, "execs": stats["execs"],
            "edges": stats["edges"], "stability": round(stats["stability"], 1),
            "groups": len(groups), "silent": sum(group["check_heap"] for group in groups),
            "native": sum(group["repeats_natively"] is True for group in groups)}


def row_in(folder: Path) -> Any:
    return json.loads((folder / "row.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=120, help="of each campaign")
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench/debian")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    args = parser.parse_args()
    args.results /= f"{args.seconds}s"
    args.results.mkdir(parents=True, exist_ok=True)

    with workspace(args.build) as work, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        work.bring(ROOT / "bench")

        def row_of(line: str, seeds: str) -> Any:
            kept = args.results / Path(line.split()[0]).name
            if not kept.exists() or not row_in(kept)["ran"]:
                shutil.rmtree(kept, ignore_errors=True)
                row = campaign(work, line.split(), seeds, args.seconds)
                (work.path / kept.name / "row.json").write_text(json.dumps(row))
                shutil.move(work.path / kept.name, kept)
            return row_in(kept)

        jobs = [pool.submit(row_of, line, seeds) for seeds in COMMANDS for line in COMMANDS[seeds]]
        rows = [job.result() for job in jobs]
    store("debian", {"programs": rows})
    columns = list(dict.fromkeys(column for row in rows for column in row))
    print_table(columns, [[str(row.get(column, "")) for column in columns] for row in rows])


if __name__ == "__main__":
    main()
