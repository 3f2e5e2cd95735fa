#include <doctest/doctest.h>

#include <braid/binary/flow/no_return.hpp>
#include <braid/binary/flow/unseen_code.hpp>

#include "support/targets.hpp"

namespace braid::binary {
namespace {

const std::array builds_of_paths = {"O0",  "O2",      "i386", "thumb",
                                    "arm", "aarch64", "mips", "mips16"};

std::string paths_program(const std::string& build) {
  return test::target("report/paths_" + build);
}

std::uint32_t start_of(const ModuleFile& file, std::string_view name) {
  const Function* function = file.function_named(name);
  REQUIRE(function != nullptr);
  return function->begin;
}

TEST_CASE("a block ends at each call and branch, and starts at each target") {
  for (const std::string build : builds_of_paths) {
    CAPTURE(build);
    const ModuleFile file(paths_program(build));
    FlowGraph graph(file);
    std::set<std::string> callees;
    for (const auto& [begin, block] : graph.blocks_around(start_of(file, "main"))) {
      CHECK(graph.block_at(block.end - 1) == &block);
      if (block.flow == Flow::call) {
        callees.insert(file.callee_of(*file.instruction_at(block.last)));
      } else if (block.conditional && block.target) {
        CHECK(graph.blocks().contains(*block.target));
      }
    }
    for (const char* name : {"never_called", "prepare", "comes_back", "choose"}) {
      CHECK(callees.contains(name));
    }
    // Position-independent code for MIPS has no PLT.
    CHECK(callees.contains(build == "mips" ? "qsort" : "qsort@plt"));
  }
}

TEST_CASE("unseen code goes through calls, and stops at what has been executed") {
  for (const std::string build : builds_of_paths) {
    CAPTURE(build);
    const ModuleFile file(paths_program(build));
    FlowGraph graph(file);
    const std::uint32_t caller = start_of(file, "comes_back");
    const std::uint32_t callee = start_of(file, "leave_if");
    const UnseenCode before = unseen_code_from(graph, caller);
    CHECK(std::ranges::count(before.callees, "leave_if") == 1);
    CHECK(std::ranges::count(before.blocks, callee) == 1);
    CHECK(std::ranges::count(before.blocks, start_of(file, "never_called")) == 0);

    CHECK(!graph.executed(callee));
    graph.mark_executed(callee);
    CHECK(graph.executed(callee));
    CHECK(unseen_code_from(graph, callee).bytes == 0);
    const UnseenCode after = unseen_code_from(graph, caller);
    CHECK(after.bytes > 0);
    CHECK(after.bytes < before.bytes);
    CHECK(std::ranges::count(after.callees, "leave_if") == 0);
    for (const std::uint32_t block : after.blocks) {
      CHECK(file.function_at(block) != file.function_at(callee));
    }
  }
}

TEST_CASE("unseen code includes every case of a switch") {
  const ModuleFile file(paths_program("O2"));
  FlowGraph graph(file);
  const UnseenCode unseen = unseen_code_from(graph, start_of(file, "choose"));
  const auto blocks = graph.blocks_around(start_of(file, "choose"));
  REQUIRE(std::ranges::distance(blocks) > 5);
  for (const auto& [begin, block] : blocks) CHECK(std::ranges::count(unseen.blocks, begin) == 1);
}

TEST_CASE("a function can return if any of its paths does") {
  CodeFile file(paths_program("O0"), Machine::x86_64, false);
  NoReturnAnalysis analysis(file);
  const auto can_return = [&](std::string_view name) {
    return analysis.paths_from(*file.address_of(start_of(file, name)), false, {}).can_return;
  };
  CHECK(can_return("leave_if"));
  CHECK(!can_return("_start"));
}

}  // namespace
}  // namespace braid::binary
