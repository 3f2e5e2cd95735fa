// Measures how much code a fuzzer would gain by getting to a place, such as the far side of a
// branch.
#pragma once

#include <vector>

#include <braid/binary/flow/flow_graph.hpp>

namespace braid::binary {

struct UnseenCode {
  std::uint64_t bytes = 0;
  std::vector<std::uint32_t> blocks{};  // Their offsets.
  std::vector<std::string> callees{};   // The first few functions that are newly entered.
};

// The blocks that are not marked as executed, and can be reached from `offset` through such blocks
// alone. Calls through pointers and into other modules are not followed. It stops at 256 KiB.
[[nodiscard]] UnseenCode unseen_code_from(FlowGraph& graph, std::uint32_t offset);

}  // namespace braid::binary
