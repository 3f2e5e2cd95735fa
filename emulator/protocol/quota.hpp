// How much of the machine a contained run may take (docs/guides/containment.md).
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

namespace braid::protocol {

struct Quota {
  static constexpr std::uint32_t tasks = 256;  // Processes and threads, at one time.
  static constexpr std::uint32_t files = 16'384;

  std::uint64_t memory = 0;  // 0 for no limit.
  std::uint64_t disk = 0;

  // For a program that has yet to reach its snapshot.
  [[nodiscard]] std::uint64_t start_up_memory() const;

  // Both are for all the processes of a run. `inherited` is the memory that is not the run's.
  [[nodiscard]] static bool exceeds_tasks(std::span<const pid_t> processes);
  [[nodiscard]] bool exceeds_memory(std::span<const pid_t> processes,
                                    std::uint64_t inherited) const;

  enum class Excess : std::uint8_t { none, tasks, memory };

  [[nodiscard]] Excess excess_of(std::span<const pid_t> processes, std::uint64_t inherited) const;
};

}  // namespace braid::protocol
