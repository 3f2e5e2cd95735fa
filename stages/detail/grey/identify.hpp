// Identify (section III-D): finds the comparisons that one byte affects, without taint analysis.
//
// The traces are walked in step, and split into a tree where they diverge. A comparison depends on
// the byte if its operands differ between the traces on one branch of that tree.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/spawn.hpp>
#include <braid/stages/frontier.hpp>

namespace braid::grey {

// Two points fit any line, so it takes three to infer something.
inline constexpr std::size_t fewest_samples = 3;

// The conditions in the order of execution, those on the seed's path first. The first execution is
// the seed's own. Branches of fewer than `smallest_group` traces are dropped, and so is a condition
// whose goal is not `wanted`.
[[nodiscard]] std::vector<Condition> identify(std::span<const Spawned> executions,
                                              std::size_t smallest_group,
                                              const std::function<bool(Goal)>& wanted);

}  // namespace braid::grey
