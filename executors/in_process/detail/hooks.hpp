// The worker's view of the functions that instrumented code calls.
//
// The sanitizers have weak versions of those hooks, so the linker would not look for ours. It links
// each file of hooks only because the worker calls one of the functions below.
#pragma once

#include <braid/executors/in_process/detail/channel.hpp>

namespace braid::detail::harness {

[[nodiscard]] std::uint32_t counter_count();

// See drain_counters. It leaves out the modules for which `hits` has no room.
Drained drain_all_counters(std::span<EdgeHit> hits);

// Counts comparisons, and logs those that the channel asks for. `exhausted` must not return.
void begin_comparisons(Channel& channel, void (*exhausted)());

// Returns the number of comparisons since begin_comparisons.
Work end_comparisons();

// Logs memcmp and its relatives, until it is called with null.
void log_calls_to(Channel* channel);

}  // namespace braid::detail::harness
