#!/usr/bin/env bash
# Usage: lint.sh [FILE...], from the project's root, after a build of everything in build/.
#
# Checks format and style, and that each file compiles alone. It leaves out the challenges, because
# other fuzzers are measured on them too, and the code that is written for past releases.
set -euo pipefail

# tidy SOURCE OBJECT: skips a unit that has passed since it, or anything it includes, last changed.
tidy() {
  local passed=$2.tidy output
  [[ $passed -nt $2 && $passed -nt .clang-tidy ]] && return
  if ! output=$(clang-tidy-22 -p build --quiet --extra-arg=-w "$1" 2>&1); then
    echo "$output"
    return 1
  fi
  touch "$passed"
}
export -f tidy

if (($# > 0)); then
  files=("$@")
else
  mapfile -t files < <(git ls-files --cached --others --exclude-standard \
    ':!tests/targets/challenges' ':!tests/install/released/*.cpp')
fi

# check PATTERN COMMAND...: runs the command on the files that match, if there are any.
check() {
  printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs --no-run-if-empty "${@:2}"
}

check '\.(c|cpp|h|hpp)$' clang-format-19 --dry-run -Werror
check '\.sh$|^dev$|^\.ci/run$' shellcheck --external-sources
check '\.py$' flake8 --max-line-length 100
check '\.py$' mypy --strict --no-error-summary --cache-dir build/mypy
check '\.(cpp|h|hpp)$' python3 cmake/compile_alone.py

python3 - "${files[@]}" <<'END' | xargs --no-run-if-empty -n 2 -P "$(nproc)" bash -c 'tidy "$@"' _
import json, os, re, sys

def sources(unit):
    path = unit["file"]
    paths = re.findall(r'#include "(.*)"', open(path).read()) if "/Unity/" in path else [path]
    return {os.path.relpath(path) for path in paths}

# Each file once, in the largest unit that has it. The slow units start first.
waiting = set(sys.argv)
for unit in sorted(json.load(open("build/compile_commands.json")), key=lambda unit: -len(sources(unit))):
    if waiting & sources(unit):
        waiting -= sources(unit)
        print(os.path.relpath(unit["file"]),
              os.path.relpath(os.path.join(unit["directory"], re.search(r" -o (\S+)", unit["command"])[1])))
END
echo "Lint is clean."
