"""Debian's coreutils as targets, each with a gcov build of Debian's source to judge it."""

import os
import shlex
import shutil
import string
import subprocess
from pathlib import Path
from typing import Any

from common import ROOT, progress

ARGUMENTS = "--fuzz-args 24,16,10,10 --optional-args"
SAMPLE = ("cut", "expr", "od", "printf")
# `yes` never ends, and the others run whichever program an argument names.
LEFT_OUT = {"yes", "env", "nice", "nohup", "runcon", "stdbuf", "timeout"}


def build(folder: Path) -> Path:
    """Returns the folder of the programs and their sources."""
    if not (folder / "built").exists():
        progress("Building coreutils for gcov")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        subprocess.run([ROOT / "bench/limit/fetch-source.sh", "coreutils"], cwd=folder, check=True)
        source = next(path for path in folder.iterdir() if path.is_dir())
        for command in (
            ["./configure", "--quiet", "--disable-nls", "CFLAGS=-O0", "FORCE_UNSAFE_CONFIGURE=1"],
            ["make", "--quiet", f"-j{os.cpu_count()}", "--eval=src/%.o: CFLAGS += --coverage",
             "LDFLAGS=--coverage", "MAKEINFO=true"],
        ):
            subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)
        (folder / "built").symlink_to(source.name)
    return (folder / "built/src").resolve()


def working_directory(folder: Path) -> Path:
    """Gives arguments something to name, as the paper's set-up does with a symbolic file."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for letter in string.ascii_lowercase:
        (folder / letter).write_text(f"{letter} 1\n{letter * 2}\t20\n")
        (folder / letter.upper()).mkdir()
        (folder / letter.upper() / letter).write_text(letter)
    for digit, name in zip(string.digits, [*"aAbBcC0.", "missing", "A/a"]):
        (folder / digit).symlink_to(name)
    return folder


def targets(folder: Path, only_sample: bool) -> list[dict[str, Any]]:
    built = build(folder)
    files_to_name = shlex.quote(str(working_directory(folder / "files")))
    files = subprocess.check_output(["dpkg-query", "--listfiles", "coreutils"], text=True).split()
    chosen = []
    for program in sorted(map(Path, files), key=lambda path: path.name):
        name = program.name
        judge = built / ("ginstall" if name == "install" else name)
        if program.parent.name == "bin" and judge.exists() and name not in LEFT_OUT:
            # The paper's tool instruments libraries too, and options are parsed in the C library.
            flags = f"{ARGUMENTS} --cwd {files_to_name} --cover {name} --cover libc"
            chosen.append({"name": name, "command": [str(program)], "flags": flags,
                           "coverage": str(judge), "sources": "src/*.c"})
    return [target for target in chosen if target["name"] in SAMPLE or not only_sample]
