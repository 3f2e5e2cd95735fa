// The fuzzers on each CPU.
#include <doctest/doctest.h>

#include "cpus.hpp"

namespace braid::test {
namespace {

void check_solves(std::string_view fuzzer, const Words& names) {
  for (const std::string& cpu : other_cpus) {
    for (const std::string& name : names) {
      INFO(cpu, " ", name);
      CHECK(finds_crash(fuzzer, Words{"--"} + command_on(cpu, challenge(name))));
    }
  }
}

TEST_CASE("eclipser solves comparisons on each CPU") {
  check_solves("eclipser", {"magic32", "line_then_string"});
}

TEST_CASE("fuzzolic solves comparisons, arithmetic and strings on each CPU") {
  check_solves("fuzzolic",
               {"magic32", "line_then_string", "magic64", "linear", "str_strcmp", "str_memcmp"});
}

TEST_CASE("fuzzolic follows input however it arrives, and through tables, on each CPU") {
  check_solves("fuzzolic", {"mmap_input", "seek_trailer", "signal_handler", "static_stripped",
                            "worker_thread", "switch_table", "table_lookup", "vector_loop"});
}

}  // namespace
}  // namespace braid::test
