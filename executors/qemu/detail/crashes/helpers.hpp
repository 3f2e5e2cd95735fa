// A helper is a function of the program's that never returns and has several callers, such as its
// `fatal` or its assert handler. The bug is in the caller. A function with one caller counts too if
// it lies between a helper and the end.
#pragma once

#include <braid/executors/qemu/detail/crashes/control_flow.hpp>
#include <braid/executors/qemu/detail/crashes/unwinder.hpp>

namespace braid::detail {

// What it learns of a file is kept, so the files must outlast it.
class Helpers {
 public:
  struct Chain {
    std::size_t length = 0;  // In frames.
    CodeLocation location = 0;
    // A hash of the way through the helpers, or 0. With it, a function that is wrongly taken for
    // one does not merge the bugs within it.
    std::uint64_t variant = 0;
  };

  // The helpers that these frames start with. The first is the program's innermost.
  [[nodiscard]] Chain chain(std::span<const UnwoundFrame> frames, bool is_rust_panic);

  // How many innermost frames of a Rust panic are those that raise its exception, or abort.
  [[nodiscard]] std::size_t frames_that_raise(std::span<const UnwoundFrame> frames);

  [[nodiscard]] bool is_trap(const UnwoundFrame& frame);

 private:
  // A function that never returns, as its caller reached it.
  struct Callee {
    unsigned callers = 0;
    unsigned ends_in_own_code = 0;
    // It was called through a pointer or from another file, and is more than a trap.
    bool may_be_handler = false;
    bool is_certain = false;  // The call cannot lead to anything that returns.
    CodeLocation caller = 0;  // The call, or the start of the function that it reached a jump by.
  };

  // A frame, its caller, and the call between them.
  struct Link {
    const UnwoundFrame& frame;
    const UnwoundFrame& caller;
    Instruction call;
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
  [[nodiscard]] ControlFlow& flow_of(const UnwoundFrame& frame);
  [[nodiscard]] std::optional<Instruction> instruction_of(const UnwoundFrame& frame);

  std::map<const CodeFile*, ControlFlow> flows_;
};

}  // namespace braid::detail
