// Runs inputs through the harness in this very process, where a debugger or a sanitizer sees them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <braid/executors/in_process/exit_statuses.hpp>

namespace braid {

// The defaults are libFuzzer's.
struct Replay {
  bool with_empty_input = false;
  std::uint64_t rounds = 1;   // For each input.
  std::uint64_t max_len = 0;  // A longer input is cut. 0 is no limit.
  std::uint64_t timeout_ms = 1'200'000;
  std::uint64_t memory_mb = 2048;  // 0 is no limit.
  bool check_leaks = true;
  ExitStatuses statuses;
  std::optional<int> sanitizer_status{};  // In place of the sanitizer's own.
};

// Returns the exit status for `main`. The first finding ends the process instead.
int replay_in_place(int argc, char** argv, std::span<const std::string> files,
                    const Replay& replay = {});

}  // namespace braid
