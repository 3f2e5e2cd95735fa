"""The processor time that it takes to compile each example, as the build does, and its length."""

import json
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path

from common import ROOT, print_table, progress


def seconds_to_compile(command: str, directory: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        words = shlex.split(command)
        words[words.index("-o") + 1] = f"{scratch}/example.o"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(words, cwd=directory, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    rows = []
    for unit in json.loads((ROOT / "build/compile_commands.json").read_text()):
        source = Path(unit["file"])
        if source.match("fuzzers/examples/*.cpp"):
            progress(f"compiling {source.name}")
            seconds = seconds_to_compile(unit["command"], unit["directory"])
            rows.append([source.name, str(len(source.read_text().splitlines())), f"{seconds:.1f}"])
    print_table(["Example", "Lines", "Seconds to compile"], rows)


if __name__ == "__main__":
    main()
