"""Checks that each file compiles alone. Usage: compile_alone.py FILE..., after a build in build/.

The build compiles a folder's files as one unit (Unity.cmake), so a file that lacks an include can
get it from its neighbour. This parses each source file by itself, with its unit's flags, and each
header that has no source file to include it first. Ninja runs the checks, and repeats one only if
the file, its flags or something that it includes has changed.
"""

import json
import os
import re
import sys
from pathlib import Path

RULE = """rule check
  command = $compiler -fsyntax-only -O0 -I../include -MD -MF $out.d $arguments && touch $out
  depfile = $out.d
  deps = gcc
  description = Compiling $in alone
"""


def read_build() -> tuple[dict[Path, str], set[Path]]:
    """Returns the compiler and flags of each source file, and the files that are built alone."""
    compilers: dict[Path, str] = {}
    built_alone = set()
    for unit in json.loads(Path("build/compile_commands.json").read_text()):
        file = Path(unit["file"])
        if file.parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]
        else:
            sources = [file]
        if len(sources) == 1:
            built_alone.update(sources)
        for source in sources:
            compilers.setdefault(source, re.sub(r" -o \S+ -c .*", "", unit["command"]))
    return compilers, built_alone


def nearest_source(header: Path, sources: list[Path]) -> Path:
    """The source file whose flags suit this header: the closest, and of its language if it can."""
    language = ".c" if header.suffix == ".h" else ".cpp"
    return max(
        sources,
        key=lambda source: (
            len(Path(os.path.commonpath([header, source])).parts),
            source.parent == header.parent,
            source.suffix == language,
        ),
    )


def includes_first(source: Path, header: Path) -> bool:
    first = re.search(r'^#include [<"](.*)[>"]', source.read_text(), re.MULTILINE)
    return first is not None and Path(first[1]).name == header.name


def main() -> None:
    compilers, built_alone = read_build()
    script = RULE
    for name in sys.argv[1:]:
        file = Path(name).resolve()
        if "targets" in Path(os.path.relpath(file)).parts:  # Programs under test are built alone.
            continue
        if file.suffix in (".h", ".hpp"):
            own = file.with_suffix(".c" if file.suffix == ".h" else ".cpp")
            if own in compilers and includes_first(own, file):
                continue
            source = nearest_source(file, list(compilers))
            # C only warns of a function that has not been declared.
            is_c = (file.suffix, source.suffix) == (".h", ".c")
            language = "-Werror=implicit -x c" if is_c else "-w -x c++"
            arguments = f"-include {file} {language} /dev/null"
        elif file in compilers and file not in built_alone:
            source, arguments = file, f"-w {file}"
        else:
            continue
        script += (
            f"build {os.path.relpath(file)}.passed: check {file}\n"
            f"  compiler = {compilers[source].replace('$', '$$')}\n"
            f"  arguments = {arguments}\n"
        )

    folder = Path("build/alone")
    folder.mkdir(exist_ok=True)
    (folder / "build.ninja").write_text(script)
    cores = len(os.sched_getaffinity(0))
    os.execvp("ninja", ["ninja", "--quiet", "-C", str(folder), "-k", "0", "-j", str(cores)])


if __name__ == "__main__":
    main()
