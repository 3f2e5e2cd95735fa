// What the sanitizers that are linked into this program can tell. Without one, these do nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <braid/executors/target/invocation.hpp>

namespace braid::detail::harness {

[[nodiscard]] bool has_sanitizer();
[[nodiscard]] bool has_leak_sanitizer();

// The defaults with which a worker finds leaks, given the user's own options in `environment`.
[[nodiscard]] std::vector<std::string> leak_options(
    const executor_support::Environment& environment);

// Has `callback` called after a report, before the process ends.
void on_sanitizer_report(void (*callback)());

// Counts allocations from now on, and calls `too_large` for one beyond the limit.
void watch_allocations(void (*too_large)());

// Starts a run's count. The limit is in bytes, and 0 for none.
void begin_allocations(std::uint64_t limit);
[[nodiscard]] bool has_unfreed_allocations();

// Searches all memory, which is slow, and prints the report.
[[nodiscard]] bool has_leaked();

// What `action` allocates is never a leak.
void excusing_leaks(const std::function<void()>& action);

}  // namespace braid::detail::harness
