// What the runtime copies out of a process as it crashes. It is part of the shared memory
// (protocol.hpp), so the executor trusts none of it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <braid/base/records/crash.hpp>
#include <braid/base/records/process_state.hpp>
#include <braid/emulator/protocol/error_output.hpp>

namespace braid::protocol {

template <std::size_t Capacity>
struct StackCopy {
  FrameRegisters registers;
  std::uint64_t start;  // Above `sp` if that has left the stack.
  std::uint64_t size;
  std::array<std::uint8_t, Capacity> bytes;
};

// The top of the stack as malloc or free returns. Its `pc` is 0 if there is none.
using StackSample = StackCopy<464>;
using WholeStack = StackCopy<256 << 10>;

struct Jump {
  std::uint64_t from;
  std::uint64_t to;
};

struct Fault {
  std::uint8_t signal;
  CrashKind kind;
  std::uint8_t has_address;
  std::uint8_t has_block;
  FindingKind cause;  // Never `sanitizer`, which takes the stack to tell from an abort.
  std::uint8_t status;
  bool over_quota;       // As the job was when the fault happened.
  std::uint64_t source;  // A hash of the file, line and column that a Rust panic names, or 0.
  std::uint64_t address;
  std::uint64_t jump;  // The instruction that went to a wild address, or 0.
  Jump stray_return;   // One to a place that follows no call, shortly before. Or zeros.
};

struct BlockRecord {
  std::uint64_t address;
  std::uint64_t size;
  StackSample allocated;
  StackSample freed;
};

struct CrashRecord {
  Fault fault;
  std::uint64_t work;  // That of the run by then.
  Machine machine;
  bool has_sanitizer;
  std::uint32_t anonymous_module;
  std::uint32_t mapping_count;
  std::array<CodeMapping, 1024> mappings;
  BlockRecord block;
  StackSample at_exit;       // If the stack is that of an earlier panic. Otherwise its `pc` is 0.
  ErrorOutput error_output;  // Up to an abort.
  WholeStack stack;
};

// A run has one record for its main process, one for the first other that crashes, and one for the
// place where it hangs.
enum class Crasher : std::uint8_t { main, child, hang };
using CrashRecords = std::array<CrashRecord, 3>;

// What a run has done that bears on whether it is a crash.
enum class Milestone : std::uint8_t { touched_input, started_child, cut_off, began_report };

// Which of the records are filled in, and which milestones the run has passed. Zero is none.
class CrashClaims {
 public:
  void clear() { bits_.store(0, std::memory_order_relaxed); }

  // True for the first to ask.
  [[nodiscard]] bool claim(Crasher who) { return (bits_.fetch_or(bit(who)) & bit(who)) == 0; }
  [[nodiscard]] bool claimed(Crasher who) const { return (bits_.load() & bit(who)) != 0; }
  void finish(Crasher who) { bits_.fetch_or(bit(who) << 4); }
  [[nodiscard]] bool finished(Crasher who) const { return (bits_.load() >> 4 & bit(who)) != 0; }

  void pass(Milestone milestone) { bits_.fetch_or(bit(milestone) << 8); }
  [[nodiscard]] bool passed(Milestone milestone) const {
    return (bits_.load() >> 8 & bit(milestone)) != 0;
  }

 private:
  static unsigned bit(auto name) { return 1U << static_cast<unsigned>(name); }

  std::atomic<unsigned> bits_;
};

}  // namespace braid::protocol
