// How and where a run crashed, and which crashes have the same cause (docs/guides/crashes.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <braid/base/records/comparison.hpp>
#include <braid/base/records/finding.hpp>

namespace braid {

enum class CrashKind : std::uint8_t {
  signal,  // Any other signal, such as one that was sent, or a trap.
  read,
  write,
  execute,
  abort,
  division,
  illegal_instruction,
  stack_overflow,
  // The rest are found by --check-heap.
  heap_overflow_read,  // Past either end of a block.
  heap_overflow_write,
  read_after_free,
  write_after_free,
  double_free,
  invalid_free,
};

[[nodiscard]] constexpr bool is_heap_error(CrashKind kind) {
  return kind >= CrashKind::heap_overflow_read;
}

// "write", "heap overflow (read)".
[[nodiscard]] std::string_view name_of(CrashKind kind);

struct Frame {
  CodeLocation location = 0;  // Of the instruction that faulted, or of a call.
  bool in_runtime = false;    // In the runtime of a language or a sanitizer, or in the loader.
  bool guessed = false;       // It was found by a search of the stack, so it may be stale.
  bool thumb = false;
  bool is_helper = false;  // It only ends the program for its callers, as a `fatal` does.

  friend bool operator==(const Frame&, const Frame&) = default;
};

// Innermost first.
using Stack = std::vector<Frame>;

// The block that a heap error concerns.
struct HeapBlock {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Stack allocated;
  Stack freed;  // Empty if the block has not been freed.
};

struct Crash {
  FindingKind cause = FindingKind::signal;
  int signal = 0;  // The first, if a handler or a parent went on to raise another. 0 if none.
  int status = 0;  // If the cause is the exit status.
  bool in_child = false;
  CrashKind kind = CrashKind::signal;
  std::optional<std::uint64_t> address;  // The address that was accessed, jumped to or freed.

  // The innermost frame outside the runtime and the helpers; for a stack overflow, a function of
  // the recursion. 0 if there is no stack, as after SIGKILL.
  CodeLocation location = 0;
  // Tells apart bugs that have one location: a hash of the way through the helpers, and of the line
  // that a Rust panic names. 0 if there is neither.
  std::uint64_t variant = 0;
  Stack stack;
  std::optional<HeapBlock> block;

  // Equal for crashes with one cause, signal, kind, location and variant, in any process and on
  // any machine.
  [[nodiscard]] std::uint64_t group() const;

  [[nodiscard]] Finding finding() const { return {cause, signal, status, in_child, group()}; }
};

}  // namespace braid
