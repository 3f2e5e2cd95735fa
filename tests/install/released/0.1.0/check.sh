#!/usr/bin/env bash
# Usage: check.sh PREFIX, in a copy of this folder. See ../README.md.
set -euxo pipefail
readonly prefix=$1
tar --no-same-owner -xf sources.tar.xz
readonly examples=fuzzers/examples

# block PAGE LANGUAGE N prints a page's Nth block of code in that language.
block() {
  awk -v fence="\`\`\`$2" -v n="$3" \
    '/^```/ { inside = $0 == fence && ++seen == n; next } inside' "docs/$1.md" | grep ''
}

# build FOLDER [OPTION...]: with no build type, and so without optimisation.
build() {
  cmake -G Ninja -S "$1" -B "$1/build" -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
  cmake --build "$1/build" --parallel 2
}

mkdir installation tutorial blocks
block installation cmake 1 >installation/CMakeLists.txt
cp $examples/smallest.cpp installation
build installation

block architecture cpp 1 >blocks/poke_stage.inc
block hybrid cpp 1 >blocks/default_stages.inc
block kinds cpp 1 >blocks/mend_checksums.inc
block solvers cpp 1 >blocks/explore.inc
block solvers cpp 2 >blocks/squares.inc
block stages cpp 1 | grep -v ^HavocStage >blocks/reverse.inc
block stages cpp 1 | sed -n '/^HavocStage/s|  *//.*|,|p' >blocks/havoc_stages.inc
block tutorial cpp 2 >blocks/nest.inc
block tutorial cpp 3 >blocks/nest_stages.inc
block tutorial cpp 4 >blocks/reseal.inc
block tutorial cpp 5 >blocks/reseal_stages.inc

# The tutorial's project also builds all the rest, so that they share a precompiled header.
{ block tutorial cmake 1 && echo 'include(../rest.cmake)'; } >tutorial/CMakeLists.txt
block tutorial cpp 1 >tutorial/mine.cpp
cp $examples/practice.c tutorial
build tutorial
readonly bin=$PWD/tutorial/build

# finds FUZZER BUG SEED [FLAG...]: the saved input must abort the practice program natively.
finds() {
  rm -rf out
  printf '%b' "$3" >seed
  "$1" -i seed -o out --seed 1 --until-crash --execs 1000000 --timeout 30000 "${@:4}" -- \
    "$bin/practice" "$2" @@
  local status=0
  prlimit --core=0 "$bin/practice" "$2" out/crashes/id:000000* || status=$?
  ((status == 134))
}

finds installation/build/mine letters bu.
finds "$bin/mine" letters bu.
finds "$bin/custom_mutator" brackets x
finds "$bin/custom_stage" checksum ..bu..... --header 2
grep accepted out/stats.json
finds "$bin/custom_observer" memory '\x1e\x69\x00\x00' --max-len 4
finds "$bin/structured_input" commands 'open 1\n'
finds "$bin/solver_phase" keyword 12345678

finds "$bin/parts" letters ......... --header 2 --reach 2
for part in nest poke reseal reverse; do
  "$bin/parts" --list-parts | grep -w $part
done

"$bin/solvers"

# The native executors.
afl-clang-fast -w $examples/practice.c -o practice_afl
printf bu. >seed
flags=(-i seed --seed 1 --until-crash --execs 1000000 --timeout 30000)
"$bin/fork_server" "${flags[@]}" -o out-afl -- ./practice_afl letters @@
"$bin/in_process" "${flags[@]}" -o out-linked || (($? == 77))
"$bin/harness" "${flags[@]}" -o out-harness || (($? == 77))
for out in out-afl out-linked out-harness; do
  [[ $(head -c 3 $out/crashes/id:000000*) == bug ]]
done
