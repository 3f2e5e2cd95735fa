// How input is followed through a process: see tests/targets/programs/traced.c.
#include <doctest/doctest.h>

#include "support/tracing.hpp"

namespace braid::test {
namespace {

const Bytes zeros(64);

Words way(const std::string& name) { return {"--", target("traced"), name, "@@"}; }

TEST_CASE("input stays symbolic however it is read, moved or interrupted") {
  for (const std::string name : {"vectored", "past_the_end", "moved", "interrupted", "sized_stack",
                                 "forks", "in_child", "changing_table", "table_of_lanes"}) {
    for (const std::string mode : {"auto", "fork"}) {
      CAPTURE(name);
      CAPTURE(mode);
      Tracing tracing(Words{"--executor-mode", mode} + way(name));
      for (int round = 0; round < 2; ++round) {
        CHECK(tracing.trace(zeros).outcome == Outcome::exit);
        CHECK(tracing.mismatches() == 0);
        CHECK(tracing.last_branch_leads_to_abort());
      }
    }
  }
}

TEST_CASE("a fuzzed argument is symbolic") {
  Tracing tracing({"--fuzz-args", "12", "--", target("traced"), "argument"});
  tracing.trace(zeros);
  CHECK(tracing.last_branch_leads_to_abort());
}

TEST_CASE("each optional argument is a branch, although the program never sees an empty one") {
  Tracing tracing({"--fuzz-args", "4,4,4", "--optional-args", "--", target("arguments")});
  CHECK(tracing.trace(zeros).code == 2);
  CHECK(tracing.branches() == 3);
  CHECK(tracing.mismatches() == 0);
}

TEST_CASE("what the kernel or an unmodelled helper overwrites is concrete, even with equal bytes") {
  Tracing tracing(way("overwritten"));
  tracing.trace(zeros);
  CHECK(tracing.pools().counts.input_bytes == 64);
  CHECK(tracing.branches() == 0);
  CHECK(tracing.mismatches() == 0);
  CHECK(read_concretised(tracing.pools()) == std::map<std::string, std::uint64_t>{{"mulss", 1}});
}

TEST_CASE("pushed flags and an allocation's size are counted as concretised") {
  Tracing tracing(way("lost"));
  tracing.trace(zeros);
  CHECK(read_concretised(tracing.pools()) ==
        std::map<std::string, std::uint64_t>{{"allocation size", 1}, {"read_eflags", 1}});
}

TEST_CASE("a vector operation is one record, which is checked against what the program computed") {
  Tracing tracing(way("table_of_lanes"));
  tracing.trace(zeros);
  REQUIRE(count_vectors(tracing.pools()) == 3);
  CHECK(tracing.mismatches() == 0);
  const_cast<trace::Pools&>(tracing.pools()).vectors.items[1].value[15] ^= 1;
  CHECK(tracing.mismatches() == 1);
}

TEST_CASE("a crash, a time-out or a full pool ends the trace and keeps its queries") {
  const auto keeps_queries = [](const Words& words, const Words& disabled, Outcome outcome) {
    Tracing tracing(words, disabled);
    CHECK(tracing.trace(zeros).outcome == outcome);
    CHECK((tracing.pools().overflowed != 0) == (outcome == Outcome::stopped));
    CHECK(tracing.last_branch_leads_to_abort());
  };
  keeps_queries(way("then_crashes"), {}, Outcome::crash);
  keeps_queries(Words{"--timeout", "50"} + way("then_spins"), {}, Outcome::timeout);
  keeps_queries(Words{"--timeout", "50"} + way("then_blocks"), {}, Outcome::timeout);
  keeps_queries(Words{"--timeout", "10000"} + way("then_spins"), {"back-off"}, Outcome::stopped);
}

TEST_CASE("a query can be read while the trace goes on") {
  // The target blocks after its query, so only the exception ends the trace.
  struct QueryRead {};
  Tracing tracing(Words{"--timeout", "600000"} + way("then_blocks"));
  std::size_t bytes_in_query = 0;
  const auto read_first_query = [&](const trace::Pools& pools) {
    if (count_queries(pools) == 0) return;
    solvers::ExprPool expressions;
    const auto query = TraceReader(pools, expressions, 64).expression(read_query(pools, 0).node);
    bytes_in_query = static_cast<std::size_t>(std::popcount(query.filter()));
    throw QueryRead{};
  };
  CHECK_THROWS_AS(tracing.trace(zeros, {read_first_query}), QueryRead);
  CHECK(bytes_in_query == 4);
}

TEST_CASE("a hot block backs off, so a 1 MiB input makes a small trace") {
  Tracing tracing(way("long_scan"));
  CHECK(tracing.trace(Bytes(1 << 20)).outcome == Outcome::exit);
  CHECK(tracing.pools().counts.input_bytes == 1 << 20);
  CHECK(tracing.branches() > 1024);
  CHECK(tracing.branches() < 2048);
  CHECK(tracing.last_branch_leads_to_abort());
}

TEST_CASE("a function or a module that is named as uninteresting makes no queries") {
  const auto branches = [](const Words& flags, const Words& disabled = {}) {
    Tracing tracing(flags + way("as_number"), disabled);
    Bytes input = zeros;
    input[0] = '7';
    tracing.trace(input);
    CHECK(contains(tracing.notices, "matches no") == (flags == Words{"--uninteresting", "typo"}));
    return tracing.branches();
  };
  const std::size_t all = branches({});
  CHECK(all > 1);
  // The program's own branch is left, and it depends on what the function computed.
  CHECK(branches({"--uninteresting", "strtoul"}) == 1);
  CHECK(branches({"--uninteresting", "libc"}) == 1);
  CHECK(branches({"--uninteresting", "strtoul"}, {"modes"}) == all);
  CHECK(branches({"--uninteresting", "typo"}) == all);
}

TEST_CASE("a model finds its IFUNC in a stripped program, and makes the trace small") {
  const Words command = Words{"--"} + challenge("str_strcmp").command;
  Tracing modelled(command);
  Tracing unmodelled(command, {"models"});
  modelled.trace(zeros);
  unmodelled.trace(zeros);
  CHECK(modelled.pools().counts.operations < unmodelled.pools().counts.operations / 4);
  CHECK(modelled.branches() < unmodelled.branches());
}

}  // namespace
}  // namespace braid::test
