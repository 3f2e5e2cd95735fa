// Finds the fatal helpers on a stack. A fatal helper is a function of the program that never
// returns and has several callers, such as its `fatal` or its assert handler, so the bug is in its
// caller. A function with one caller counts too if it lies between a helper and the crash.
#pragma once

#include <braid/base/records/crash.hpp>
#include <braid/binary/flow/no_return.hpp>
#include <braid/binary/unwinding/unwinder.hpp>

namespace braid::detail {

// It caches what it learns of each file, so the files must outlive it.
class FatalHelpers {
 public:
  struct Chain {
    std::size_t length = 0;  // In frames.
    CodeLocation location = 0;
    // A hash of the path through the helpers, or 0. It keeps the bugs apart within a function that
    // is wrongly taken for a helper.
    std::uint64_t variant = 0;
  };

  // The helpers at the start of `frames`, whose first is the innermost frame of the program's own.
  [[nodiscard]] Chain chain(std::span<const binary::UnwoundFrame> frames, bool is_rust_panic);

  // How many innermost frames of a Rust panic are those that raise its exception, or abort.
  [[nodiscard]] std::size_t frames_that_raise(std::span<const binary::UnwoundFrame> frames);

  [[nodiscard]] bool is_trap(const binary::UnwoundFrame& frame);

 private:
  using UnwoundFrame = binary::UnwoundFrame;

  // A function that never returns, as its caller reached it.
  struct Callee {
    unsigned callers = 0;
    unsigned ends_in_own_code = 0;
    // It was called through a pointer or from another file, and is more than a trap.
    bool may_be_handler = false;
    bool is_certain = false;  // The call cannot lead to anything that returns.
    CodeLocation caller = 0;  // The call, or the start of a function that made a tail call.
  };

  // A frame, its caller, and the call between them.
  struct Link {
    const UnwoundFrame& frame;
    const UnwoundFrame& caller;
    binary::Instruction call;
    std::string_view import;  // The name that is called, if it is another file's.
    bool calls_helper;        // The frame's own call is known not to return.

    [[nodiscard]] bool is_direct() const { return call.target && import.empty(); }
  };

  [[nodiscard]] std::optional<Callee> entered_at(const Link& link, std::uint64_t entry,
                                                 unsigned least_calls_of_handler = 1);
  [[nodiscard]] std::optional<Callee> function_called(const Link& link);
  [[nodiscard]] std::optional<Callee> function_around(const Link& link);
  [[nodiscard]] std::optional<Callee> fatal_callee(const UnwoundFrame& frame,
                                                   const UnwoundFrame& caller, bool calls_helper);
  [[nodiscard]] std::optional<Callee> fatal_rust_callee(const UnwoundFrame& frame,
                                                        const UnwoundFrame& caller);

  std::map<const binary::CodeFile*, binary::NoReturnAnalysis> analyses_;
};

}  // namespace braid::detail
