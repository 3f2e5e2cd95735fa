#include "triage/corruption.hpp"

#include <stdexcept>

namespace braid {
namespace {

constexpr int most_misses = 4;
constexpr std::uint8_t most_errors = 16;

bool fails_in_runtime(const Crash& crash) {
  const bool has_kind = crash.kind == CrashKind::abort || crash.kind == CrashKind::read ||
                        crash.kind == CrashKind::write;
  return has_kind && crash.cause == FindingKind::signal && !crash.stack.empty() &&
         crash.stack.front().in_runtime;
}

bool is_bad_write(const Crash& crash) {
  return crash.block && (crash.kind == CrashKind::heap_overflow_write ||
                         crash.kind == CrashKind::write_after_free);
}

}  // namespace

CorruptionFinder::CorruptionFinder(Examiner& examiner, const Target& target)
    : examiner_(examiner),
      // A second instance of a server would compete for its ports.
      can_check_(!target.check_heap && !(target.has_real_network() && examiner.socket())) {}

std::optional<Crash> CorruptionFinder::cause_of(const Examination& run, ByteView input) try {
  if (!can_check_ || run.is_silent || !run.crash || !fails_in_runtime(*run.crash)) return {};
  int& misses = misses_[run.crash->group()];
  if (misses == most_misses) return {};
  std::optional<Crash> cause = only_bad_write(input, run.crash->location);
  misses = cause ? 0 : misses + 1;
  return cause;
} catch (const std::runtime_error&) {
  can_check_ = false;  // As for a stripped static program. Its crashes stay where they happen.
  return {};
}

std::optional<Crash> CorruptionFinder::only_bad_write(ByteView input, CodeLocation crash_site) {
  std::optional<Crash> write;
  for (std::uint8_t passed = 0; passed < most_errors; ++passed) {
    const Examination run = examiner_.examine(input, WithHeapCheck{passed});
    if (!run.crash || run.execution.passed_heap_errors < passed) return write;
    const Crash& error = *run.crash;
    if (error.kind == CrashKind::heap_overflow_read && error.location != crash_site) continue;
    if (!is_bad_write(error)) return {};
    if (write && write->block->address != error.block->address) return {};
    if (!write) write = error;
    if (error.location == crash_site) return write;  // The write itself has faulted.
  }
  return {};
}

}  // namespace braid
