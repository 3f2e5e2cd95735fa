#include <braid/executors/qemu/detail/crashes/blame.hpp>

#include <csignal>
#include <set>
#include <utility>

namespace braid::detail {
namespace {

using namespace binary;

CodeLocation start_of_function(const UnwoundFrame& frame) {
  const CodeLocation location = frame.place.location;
  const Function* function = frame.place.function();
  return function != nullptr ? location - offset_of(location) + function->begin : location;
}

bool all_in_runtime(std::span<const UnwoundFrame> frames) {
  return std::ranges::all_of(frames, [](const auto& each) { return each.site->in_runtime; });
}

// Whether the first frame that seems to be the program's is a piece of the runtime that was linked
// in without a name.
bool is_nameless_helper(std::span<const UnwoundFrame> frames, std::size_t index, CrashKind kind,
                        Machine machine) {
  const UnwoundFrame& frame = frames[index];
  const auto callees = frames.first(index);
  const auto callers = frames.subspan(index + 1);
  if (callees.empty() || all_in_runtime(callers)) return false;
  if (kind == CrashKind::division) {
    return machine == Machine::arm && calls_arm_division_trap(frame.site->code);
  }
  if (kind != CrashKind::abort) return false;
  // `abort` itself, or the end of a function of the C library that calls it.
  if (frame.site->maybe_in_runtime) return all_in_runtime(callees) || callers[0].site->in_runtime;
  // Position-independent i386 code calls __stack_chk_fail through a small local function.
  if (machine != Machine::x86_32 || !frame.place.file->elf().is_position_independent())
    return false;
  const Function* called = callees.back().place.function();
  return called != nullptr && called->name == "__stack_chk_fail";
}

// Chooses the function that stands for a stack overflow. Any function may be the one to reach the
// end of the stack, but the outer frames are all within the recursion. Inputs can take different
// cycles, as through a parser's lists and maps, and the function that is called from the most
// places is the likeliest to be on all of them.
std::optional<CodeLocation> function_of_recursion(std::span<const UnwoundFrame> frames,
                                                  const Stack& stack) {
  std::set<CodeLocation> seen;
  std::set<std::pair<unsigned, CodeLocation>> recurring;
  for (std::size_t index = frames.size() / 2; index < frames.size(); ++index) {
    if (stack[index].in_runtime) continue;
    const CodePlace& place = frames[index].place;
    const CodeLocation function = start_of_function(frames[index]);
    if (seen.insert(function).second) continue;
    recurring.emplace(place.file->direct_calls_of(offset_of(function), place.thumb), function);
  }
  return recurring.empty() ? std::nullopt : std::optional(recurring.rbegin()->second);
}

// A deferred function runs on top of a panic, and may panic in its turn. The first is the bug.
std::size_t first_go_panic(std::span<const UnwoundFrame> frames) {
  std::size_t first = 0;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].site->go_function == "runtime.gopanic") first = index;
  }
  return first;
}

// The frame to blame for a fatal error on a stack of Go's runtime, such as a deadlock.
std::size_t caller_of_go_throw(std::span<const UnwoundFrame> frames) {
  return std::min<std::size_t>(2, frames.size() - 1);
}

// Whether the program chose to end, and so may have done it through a helper.
bool is_deliberate(const Crash& crash, const UnwoundFrame& innermost, FatalHelpers& helpers) {
  if (crash.cause != FindingKind::signal) return crash.cause != FindingKind::sanitizer;
  if (crash.signal == SIGILL || crash.signal == SIGTRAP) {
    if (helpers.is_trap(innermost)) return true;
  }
  // Any signal that was raised has the kind `signal`, but so has one that came from elsewhere.
  const bool raised = crash.signal == SIGSEGV || crash.signal == SIGILL || crash.signal == SIGTRAP;
  return crash.kind == CrashKind::abort || (crash.kind == CrashKind::signal && raised);
}

// Many bugs of a program end at one place in a standard library, so the call of the library is
// blamed. One call can also lead to several bugs, so that place stays a part of the group.
void leave_standard_library(Crash& crash, std::span<const UnwoundFrame> frames,
                            std::size_t blamed) {
  const auto is_standard = [&](std::size_t index) {
    return frames[index].place.file->in_standard_library(frames[index].place.offset());
  };
  if (!is_standard(blamed)) return;
  std::size_t own = blamed + 1;
  while (own < frames.size() && (crash.stack[own].in_runtime || is_standard(own))) ++own;
  if (own == frames.size()) return;
  for (std::size_t index = 0; index < own; ++index) {
    if (!crash.stack[index].in_runtime) crash.stack[index].in_runtime = is_standard(index);
  }
  crash.stack[blamed].is_helper = true;
  crash.variant += std::exchange(crash.location, frames[own].place.location);
}

}  // namespace

Stack stack_of(std::span<const UnwoundFrame> frames, CrashKind kind, Machine machine) {
  Stack stack;
  stack.reserve(frames.size());
  bool left_runtime = false;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const UnwoundFrame& frame = frames[index];
    const bool in_runtime = frame.site->in_runtime ||
                            (!left_runtime && is_nameless_helper(frames, index, kind, machine));
    left_runtime = left_runtime || !in_runtime;
    stack.push_back({frame.place.location, in_runtime, frame.guessed, frame.place.thumb});
  }
  return stack;
}

void blame(Crash& crash, std::span<const UnwoundFrame> frames, std::size_t reporting,
           Machine machine, FatalHelpers& helpers) {
  crash.stack = stack_of(frames, crash.kind, machine);
  if (frames.empty()) return;
  const bool is_go = !frames[0].site->go_function.empty();
  const bool is_rust_panic = crash.cause == FindingKind::panic && !is_go;
  for (Frame& frame : std::span(crash.stack)
                          .first(is_rust_panic ? helpers.frames_that_raise(frames) : reporting)) {
    frame.in_runtime = true;
  }

  const std::size_t first = is_go ? first_go_panic(frames) : 0;
  const auto own =
      std::ranges::find(std::span(crash.stack).subspan(first), false, &Frame::in_runtime);
  const auto index = static_cast<std::size_t>(std::to_address(own) - crash.stack.data());
  const bool has_own = index < frames.size();
  const UnwoundFrame& frame = frames[has_own ? index : is_go ? caller_of_go_throw(frames) : 0];
  if (crash.kind == CrashKind::stack_overflow) {
    crash.location = function_of_recursion(frames, crash.stack).value_or(start_of_function(frame));
  } else if (has_own && is_deliberate(crash, frames[0], helpers)) {
    const FatalHelpers::Chain chain = helpers.chain(frames.subspan(index), is_rust_panic);
    for (Frame& helper : std::span(crash.stack).subspan(index, chain.length))
      helper.is_helper = true;
    crash.location = chain.location;
    crash.variant += chain.variant;
    leave_standard_library(crash, frames, index + chain.length);
  } else {
    crash.location = frame.place.location;
    if (has_own) leave_standard_library(crash, frames, index);
  }
}

}  // namespace braid::detail
