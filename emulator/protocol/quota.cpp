#include <braid/emulator/protocol/quota.hpp>

#include <algorithm>

#include <braid/base/process/processes.hpp>

namespace braid::protocol {
namespace {

// For what is not the target's own: translated code, saved pages, a trace.
constexpr std::uint64_t memory_slack = 256 << 20;

}  // namespace

std::uint64_t Quota::start_up_memory() const {
  return memory == 0 ? UINT64_MAX : 4 * std::max<std::uint64_t>(memory, 1 << 30);
}

bool Quota::exceeds_tasks(std::span<const pid_t> processes) {
  std::uint64_t threads = 0;
  for (const pid_t process : processes) {
    const ProcessUsage usage = usage_of(process);
    // An orphan that has ended only waits for init to collect it.
    const bool is_gone =
        usage.mapped == 0 && usage.threads == 1 && std::ranges::count(processes, usage.parent) == 0;
    if (!is_gone) threads += usage.threads;
  }
  return threads > 2 * (std::uint64_t{tasks} + 2);  // Each emulator has a thread of its own.
}

bool Quota::exceeds_memory(std::span<const pid_t> processes, std::uint64_t inherited) const {
  const std::uint64_t allowed = inherited + memory + memory_slack;
  std::uint64_t resident = 0;
  for (const pid_t process : processes) resident += usage_of(process).resident;
  if (memory == 0 || resident <= allowed) return false;
  std::uint64_t shares = 0;
  for (const pid_t process : processes) shares += memory_share_of(process);
  return shares > allowed;
}

Quota::Excess Quota::excess_of(std::span<const pid_t> processes, std::uint64_t inherited) const {
  if (exceeds_tasks(processes)) return Excess::tasks;
  return exceeds_memory(processes, inherited) ? Excess::memory : Excess::none;
}

}  // namespace braid::protocol
