"""Checks that each file compiles alone. Usage: compile_alone.py FILE..., after a build in build/.

The build compiles a folder's files as one unit (Unity.cmake), so a file that lacks an include can
get it from its neighbour. This parses each header and each source file by itself. Ninja runs the
checks, and repeats one only if the file, its flags or something that it includes has changed.

Most of that work is shared. A C++ header's check leaves a precompiled header, and every C++ check
starts from that of the largest header which the file includes. So a file sees nothing that it has
not included.
"""

import functools
import json
import os
import re
import sys
from pathlib import Path

RULES = """rule c
  command = $compiler -fsyntax-only -O0 -I../include -MD -MF $out.d $arguments && touch $out
  depfile = $out.d
  deps = gcc
  description = Compiling $in alone
rule source
  command = clang++-22 $flags -fsyntax-only $in -MD -MF $out.d && touch $out
  depfile = $out.d
  deps = gcc
  description = Compiling $in alone
rule header
  command = clang++-22 $flags -fpch-instantiate-templates -include $in -x c++-header empty.hpp $
    -MD -MF $out.d -o $out
  depfile = $out.d
  deps = gcc
  description = Compiling $in alone
"""
PREPROCESSOR_FLAGS = re.compile(r""" (?:-isystem |-std=|-[DIU])(?:\\.|"(?:\\.|[^"])*"|\S)+""")
ROOT = Path.cwd()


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
            len(os.path.commonprefix([header.parts, source.parts])),
            source.parent == header.parent,
            source.suffix == language,
        ),
    )


@functools.cache
def includes(file: Path) -> frozenset[Path | str]:
    """All that a file leads to: our headers as paths, and the system's by their names."""
    found: set[Path | str] = set()
    for mark, name in re.findall(r'^#include ([<"])(.*?)[>"]', file.read_text(), re.MULTILINE):
        if mark == '"':
            places = [folder / name for folder in file.parents if folder.is_relative_to(ROOT)]
        else:
            places = [ROOT / name.removeprefix("braid/")] if name.startswith("braid/") else []
        header = next((place.resolve() for place in places if place.is_file()), None)
        found |= {header, *includes(header)} if header else {name}
    return frozenset(found)


def largest_header(file: Path) -> Path | None:
    headers = sorted(each for each in includes(file) if isinstance(each, Path))
    return max((header for header in headers if header.suffix == ".hpp"),
               key=lambda header: len(includes(header)), default=None)


def output_of(file: Path) -> str:
    return f"{file.relative_to(ROOT)}.{'pch' if file.suffix == '.hpp' else 'passed'}"


def check_of(file: Path, compilers: dict[Path, str]) -> str:
    """Ninja's statement for a file."""
    source = file if file in compilers else nearest_source(file, list(compilers))
    compiler = compilers[source].replace("$", "$$")
    if file.suffix == ".h":
        # C only warns of a function that has not been declared.
        language = "-Werror=implicit -x c" if source.suffix == ".c" else "-w -x c++"
        return (f"build {output_of(file)}: c {file}\n  compiler = {compiler}\n"
                f"  arguments = -include {file} {language} /dev/null\n")

    flags = "-w -I../include" + "".join(PREPROCESSOR_FLAGS.findall(compiler))
    inputs = str(file)
    if header := largest_header(file):
        flags += f" -include-pch {output_of(header)}"
        inputs += f" | {output_of(header)}"
    rule = "header" if file.suffix == ".hpp" else "source"
    return f"build {output_of(file)}: {rule} {inputs}\n  flags = {flags}\n"


def main() -> None:
    compilers, built_alone = read_build()
    checks = {}
    for name in sys.argv[1:]:
        file: Path | None = Path(name).resolve()
        if "targets" in Path(os.path.relpath(name)).parts:  # Programs under test are built alone.
            continue
        if file in built_alone or (name.endswith(".cpp") and file not in compilers):
            continue
        while file and file not in checks:
            checks[file] = check_of(file, compilers)
            file = largest_header(file)

    folder = Path("build/alone")
    folder.mkdir(exist_ok=True)
    if not (folder / "empty.hpp").exists():  # A new time would put every header out of date.
        (folder / "empty.hpp").touch()
    (folder / "build.ninja").write_text(RULES + "".join(checks.values()))
    cores = len(os.sched_getaffinity(0))
    os.execvp("ninja", ["ninja", "--quiet", "-C", str(folder), "-k", "0", "-j", str(cores)])


if __name__ == "__main__":
    main()
