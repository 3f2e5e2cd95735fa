#include <braid/executors/qemu/detail/crashes/fatal_helpers.hpp>

namespace braid::detail {
namespace {

using namespace binary;

// A function that picks among more ways to end than this does work of its own, as a main loop does.
constexpr unsigned most_ends_of_helper = 2;

// Rust's start-up code calls a `main` that never returns by way of a function that has two callers.
constexpr unsigned least_callers = 2;
constexpr unsigned least_callers_in_rust = 3;

std::uint64_t address_of(const UnwoundFrame& frame, std::uint32_t offset) {
  return frame.place.file->address_of(offset).value_or(0);
}

std::optional<Instruction> instruction_of(const UnwoundFrame& frame) {
  const auto address = frame.place.file->address_of(frame.place.offset());
  return address ? frame.place.file->decode(*address, frame.place.thumb) : std::nullopt;
}

unsigned callers_of(std::uint64_t address, const UnwoundFrame& in_file_of) {
  const CodePlace& place = in_file_of.place;
  const CodeFile::Uses uses = place.file->uses_of(address, place.offset(), place.thumb);
  // A function of Go jumps to its own start once it has grown its stack.
  return uses.calls + (in_file_of.site->go_function.empty() ? uses.jumps : 0);
}

// Rust's functions for panics may be generic, and then each copy has few callers.
bool is_named_for_rust_panics(const UnwoundFrame& frame) {
  const Function* function = frame.place.function();
  if (function == nullptr) return false;
  // The last is in Rust's newer mangling, which stays as it is.
  const std::string_view name = function->name;
  return name.starts_with("std::panicking::") || name.starts_with("core::panicking::") ||
         name.find("3std9panicking11begin_panic") != std::string_view::npos;
}

std::uint64_t hash_of_places(std::span<const UnwoundFrame> frames) {
  std::vector<CodeLocation> places;
  for (const UnwoundFrame& frame : frames) places.push_back(frame.place.location);
  return content_hash(
      {reinterpret_cast<const std::uint8_t*>(places.data()), places.size() * sizeof places[0]});
}

}  // namespace

FatalHelpers::Chain FatalHelpers::chain(std::span<const UnwoundFrame> frames, bool is_rust_panic) {
  Chain chain{.location = frames[0].place.location};
  bool calls_helper = false;
  for (std::size_t index = 0; index + 1 < frames.size(); ++index) {
    const UnwoundFrame& caller = frames[index + 1];
    // In a static program, the end of Rust's library can pass for the start of C's.
    if (caller.site->in_runtime && !is_rust_panic) break;
    const std::optional<Callee> callee = is_rust_panic
                                             ? fatal_rust_callee(frames[index], caller)
                                             : fatal_callee(frames[index], caller, calls_helper);
    if (!callee || (!is_rust_panic && callee->ends_in_own_code > most_ends_of_helper)) break;
    calls_helper = callee->is_certain;
    if (callee->callers >= (is_rust_panic ? least_callers_in_rust : least_callers) ||
        is_named_for_rust_panics(frames[index])) {
      chain = {index + 1, callee->caller, hash_of_places(frames.first(index + 1))};
    } else if (callee->may_be_handler && !is_rust_panic) {
      // A handler of errors looks no different from a bug in a table of functions. So the location
      // stays, but each caller makes a group.
      chain.variant = hash_of_places(frames.first(index + 2));
    }
  }
  return chain;
}

// The frames that raise the exception can return, except for the one that aborts. So the first two
// in a row that cannot return belong to the panic itself.
std::size_t FatalHelpers::frames_that_raise(std::span<const UnwoundFrame> frames) {
  constexpr std::size_t most_frames = 12;
  constexpr std::size_t several = 2;
  std::size_t in_a_row = 0;
  for (std::size_t index = 0; index < most_frames && index + 1 < frames.size(); ++index) {
    const bool is_fatal =
        !frames[index].site->in_runtime && fatal_rust_callee(frames[index], frames[index + 1]);
    in_a_row = is_fatal ? in_a_row + 1 : 0;
    if (in_a_row == several) return index + 1 - several;
  }
  return 0;
}

bool FatalHelpers::is_trap(const UnwoundFrame& frame) {
  // The program counter is past `int3`.
  constexpr std::uint8_t int3 = 0xcc;
  const std::optional<Instruction> instruction = instruction_of(frame);
  return instruction &&
         (instruction->flow == Flow::trap || (instruction->set <= InstructionSet::x86_32 &&
                                              frame.site->code.at<std::uint8_t>(-1) == int3));
}

// Nothing unless the frame lies on a path from `entry`, and no path from there returns.
std::optional<FatalHelpers::Callee> FatalHelpers::entered_at(const Link& link, std::uint64_t entry,
                                                             unsigned least_calls_of_handler) {
  const UnwoundFrame& frame = link.frame;
  NoReturnAnalysis& analysis =
      analyses_.try_emplace(frame.place.file, *frame.place.file).first->second;
  const NoReturnAnalysis::Paths paths = analysis.paths_from(
      entry, frame.place.thumb, {address_of(frame, frame.place.offset()), link.calls_helper});
  if (paths.can_return || !paths.pass_waypoint) return std::nullopt;
  Callee callee{.callers = callers_of(entry, frame),
                .ends_in_own_code = paths.ends_in_own_code,
                .caller = link.caller.place.location};
  if (link.is_direct()) return callee;
  callee.may_be_handler = paths.calls >= least_calls_of_handler;
  if (const auto named = link.call.target ? link.call.target : link.call.slot) {
    callee.callers += callers_of(*named, link.caller);
  }
  return callee;
}

std::optional<FatalHelpers::Callee> FatalHelpers::function_called(const Link& link) {
  CodeFile* file = link.frame.place.file;
  std::optional<Callee> callee;
  if (!link.import.empty()) {
    const Function* named = file->function_named(link.import);
    if (named != nullptr) callee = entered_at(link, address_of(link.frame, named->begin));
  } else if (link.call.target && link.caller.place.file == file) {
    callee = entered_at(link, *link.call.target);
  }
  if (callee) callee->is_certain = true;
  return callee;
}

std::optional<FatalHelpers::Callee> FatalHelpers::function_around(const Link& link) {
  const UnwoundFrame& frame = link.frame;
  const std::uint32_t offset = frame.place.offset();
  const Function* function = frame.place.function();
  if (function == nullptr) return std::nullopt;
  const std::uint64_t begin = address_of(frame, function->begin);
  std::optional<Callee> callee = entered_at(link, begin);
  if (!link.is_direct()) {
    if (callee || !frame.site->prologue) return callee;
    // On ARM, a function that only pointers lead to is known by nothing but its prologue. That may
    // follow an early return, so a function that only aborts there is taken for no handler.
    const auto distance = static_cast<std::uint64_t>(*frame.site->prologue);
    return entered_at(link, address_of(frame, offset) + distance, 2);
  }
  const std::uint64_t target = link.call.target.value_or(0);
  if (!callee || (link.caller.place.file == frame.place.file && target == begin)) return callee;
  if (link.caller.guessed) return std::nullopt;
  callee->caller += target - link.call.address;
  return callee;
}

// The frame's function may be the cold part of the one that was called, or one that it jumped to.
std::optional<FatalHelpers::Callee> FatalHelpers::fatal_callee(const UnwoundFrame& frame,
                                                               const UnwoundFrame& caller,
                                                               bool calls_helper) {
  const std::optional<Instruction> call = instruction_of(caller);
  if (!call || call->flow != Flow::call || (caller.guessed && !call->target)) return std::nullopt;
  const Link link{frame, caller, *call, caller.place.file->imports().called_by(*call),
                  calls_helper};

  const std::optional<Callee> called = function_called(link);
  if (called && called->callers >= least_callers) return called;
  std::optional<Callee> around = function_around(link);
  if (!around || (called && around->callers < least_callers)) return called;
  around->is_certain = called.has_value();
  return around;
}

// Rust's compiler puts a trap, or the function's end, after a call that cannot return. That holds
// where the callee has no table to show its bounds, and where an unoptimised program calls it
// through a register.
std::optional<FatalHelpers::Callee> FatalHelpers::fatal_rust_callee(const UnwoundFrame& frame,
                                                                    const UnwoundFrame& caller) {
  std::optional<Callee> callee = fatal_callee(frame, caller, false);
  const std::optional<Instruction> call = instruction_of(caller);
  if (!call || call->flow != Flow::call) return callee;
  auto next = caller.place.file->decode(call->address + call->size, caller.place.thumb);
  if (next && next->flow == Flow::jump && !next->conditional && next->target) {
    next = caller.place.file->decode(*next->target, caller.place.thumb);
  }
  const std::uint32_t offset = caller.place.offset();
  const Function* function = caller.place.function();
  const bool ends_function = function != nullptr && function->end == offset + call->size;
  if (!ends_function && (!next || next->flow != Flow::trap)) return callee;

  if (!callee) callee.emplace().caller = caller.place.location;
  const std::optional<std::uint64_t> named = call->target ? call->target : call->slot;
  callee->callers =
      std::max(callee->callers, named ? callers_of(*named, caller) : least_callers_in_rust);
  return callee;
}

}  // namespace braid::detail
