#include <braid/binary/unwinding/unwinder.hpp>

#include <braid/binary/unwinding/call_stub.hpp>

namespace braid::binary {
namespace {

constexpr std::uint64_t search_reach = 64 << 10;

bool is_x86(Machine machine) { return machine <= Machine::x86_32; }

// In bytes, with any prefixes or delay slot.
std::uint64_t longest_call(Machine machine) {
  return is_x86(machine) ? 15 : is_mips(machine) ? 8 : 4;
}

std::optional<Call> call_before(const CodePlace& place) {
  return place.file->call_before(place.offset(), place.thumb);
}

// A function that ends by jumping into the runtime leaves no frame, but its caller's call names it.
std::optional<UnwoundFrame> function_that_jumped(const UnwoundFrame& callee,
                                                 const UnwoundFrame& caller, Machine machine) {
  if (!callee.site->in_runtime || caller.site->in_runtime || caller.guessed) return std::nullopt;
  // What jumps there is libgcc's division, not a function of the program.
  if (machine == Machine::arm && calls_arm_division_trap(callee.site->code)) return std::nullopt;
  if (!caller.call.target) return std::nullopt;
  CodePlace place = caller.place;
  place.location += static_cast<CodeLocation>(caller.call.size + *caller.call.target);

  const Function* function = place.function();
  const bool is_own = function != nullptr && function->begin == place.offset() &&
                      !function->name.starts_with('.');  // Not the PLT.
  if (!is_own || place.site().in_runtime || place.site().maybe_in_runtime) return std::nullopt;
  return UnwoundFrame{place, &place.site(), false};
}

}  // namespace

std::vector<UnwoundFrame> Unwinder::from_instruction(std::size_t limit) {
  return walk(at_instruction(registers_), limit);
}

std::vector<UnwoundFrame> Unwinder::from_wild_jump(std::uint64_t jump, std::size_t limit) {
  const FrameRegisters returned = after_return(registers_);  // In case it was a call.
  if (jump == 0) {
    const std::optional<Cursor> caller = at_return(returned);
    return walk(caller ? caller : search(registers_.sp, registers_.fp), limit);
  }
  FrameRegisters before =
      returned.pc - jump - 1 < longest_call(space_.machine()) ? returned : registers_;
  before.pc = jump;
  return walk(at_instruction(before), limit);
}

std::vector<UnwoundFrame> Unwinder::from_return(std::size_t limit) {
  return walk(at_return(registers_), limit);
}

std::vector<UnwoundFrame> Unwinder::walk(std::optional<Cursor> cursor, std::size_t limit) {
  std::vector<UnwoundFrame> frames;
  for (; cursor && frames.size() < limit; cursor = caller_of(*cursor)) {
    if (!frames.empty()) {
      const auto between =
          cursor->frame.place.file->is_call_stub()
              ? function_called_by_stub(frames.back(), cursor->registers.sp)
              : function_that_jumped(frames.back(), cursor->frame, space_.machine());
      if (between) frames.push_back(*between);
    }
    frames.push_back(cursor->frame);
  }
  if (frames.size() > limit) frames.pop_back();
  return frames;
}

// The function that the stub of --call has called, if that has jumped into the runtime. On ARM the
// frame of a routine in assembler can be misjudged by some words, so the neighbours are tried too.
std::optional<UnwoundFrame> Unwinder::function_called_by_stub(const UnwoundFrame& callee,
                                                              std::uint64_t sp) {
  if (!callee.site->in_runtime) return std::nullopt;
  const std::uint64_t word = space_.word_size();
  const std::uint64_t expected = sp + callee_word_of_stub * word;
  const std::uint64_t reach = space_.machine() == Machine::arm ? callee_word_of_stub * word : 0;
  std::optional<CodePlace> place;
  for (std::uint64_t distance = 0; distance <= reach && !place; distance += word) {
    for (const std::uint64_t at : {expected - distance, expected + distance}) {
      if (is_function(word_at(at))) place = space_.find(word_at(at));
    }
  }
  if (!place) place = space_.find(word_at(expected));
  if (!place || place->site().in_runtime) return std::nullopt;
  return UnwoundFrame{*place, &place->site(), false};
}

Unwinder::Cursor Unwinder::at_instruction(FrameRegisters registers) {
  const std::optional<CodePlace> in_file = space_.find(registers.pc);
  const CodePlace place = in_file ? *in_file : space_.anonymous(registers.pc);
  return {registers, {place, &place.site(), false}};
}

// Nothing unless `pc` is an address that a call or a signal handler returns to.
std::optional<Unwinder::Cursor> Unwinder::at_return(FrameRegisters registers) {
  const std::optional<CodePlace> place = space_.find(registers.pc);
  if (!place) return std::nullopt;
  registers.lr = 0;
  if (const std::optional<Call> call = call_before(*place)) {
    registers.pc -= call->size;
    Cursor cursor = at_instruction(registers);
    cursor.frame.call = *call;
    return cursor;
  }
  if (space_.machine() == Machine::arm || is_mips(space_.machine())) return std::nullopt;
  const std::optional<FrameRule>& rule = place->site().rule;
  return rule && rule->of_signal ? std::optional(at_instruction(registers)) : std::nullopt;
}

std::optional<Unwinder::Cursor> Unwinder::caller_of(const Cursor& cursor) {
  const FrameRegisters& registers = cursor.registers;
  const std::optional<FrameRule>& rule = cursor.frame.site->rule;
  if (rule && rule->outermost) return std::nullopt;
  if (rule && rule->exact) return follow(*rule, registers);

  std::optional<Cursor> caller;
  if (space_.machine() == Machine::arm) caller = caller_of_arm_leaf(cursor);
  if (!caller && rule) caller = follow(*rule, registers);
  // Without a rule, the runtime's code is a routine that keeps no frame.
  if (!caller && (!is_x86(space_.machine()) || (!rule && cursor.frame.site->in_runtime))) {
    caller = at_return(after_return(registers));
  }
  if (caller) return caller;
  // The return address may have been overwritten. Search from the end of the frame, if that is
  // known.
  const std::uint64_t end = rule ? value_of(rule->caller_sp, registers, 0) : 0;
  return search(end - registers.sp < search_reach ? end : registers.sp, registers.fp);
}

// The link register holds the return address of a function that has made no call, and the
// prologue before such a function may well be another's.
std::optional<Unwinder::Cursor> Unwinder::caller_of_arm_leaf(const Cursor& cursor) {
  const auto [pc, sp, fp, lr] = cursor.registers;
  const std::optional<CodePlace> link = space_.find(lr);
  const std::optional<Cursor> linked = at_return({lr, sp, fp, 0});
  if (!link || !linked) return std::nullopt;
  const CodeFile::Site& site = *cursor.frame.site;

  const std::optional<Call> call = call_before(*link);
  if (call && call->target && link->file == cursor.frame.place.file) {
    const std::int64_t step = site.code.thumb ? 2 : 4;
    const std::int64_t entry =
        (static_cast<std::int64_t>((lr & ~1ULL) - (pc & ~1ULL)) + *call->target) & -step;
    if (entry <= 0 && (!site.prologue || *site.prologue < entry)) {
      return follow(arm_rule(site.code, entry), cursor.registers);
    }
  }
  if (!site.in_runtime || linked->frame.site->in_runtime) return std::nullopt;
  const std::optional<Cursor> ruled =
      site.rule ? follow(*site.rule, cursor.registers) : std::nullopt;
  return ruled && ruled->registers.pc == linked->registers.pc ? ruled : linked;
}

std::optional<Unwinder::Cursor> Unwinder::follow(const FrameRule& rule, FrameRegisters registers) {
  const std::uint64_t sp = value_of(rule.caller_sp, registers, 0);
  const FrameRegisters caller{value_of(rule.return_address, registers, sp), sp,
                              value_of(rule.caller_fp, registers, sp), 0};
  if (rule.of_signal) {
    return space_.find(caller.pc) ? std::optional(at_instruction(caller)) : std::nullopt;
  }
  return sp >= registers.sp ? at_return(caller) : std::nullopt;
}

std::optional<Unwinder::Cursor> Unwinder::search(std::uint64_t from, std::uint64_t fp) {
  const unsigned word = space_.word_size();
  from = std::max(from, start_) / word * word;
  for (std::uint64_t at = from; at - from < search_reach && at - start_ < bytes_.size();
       at += word) {
    std::optional<Cursor> found = at_return({word_at(at), at + word, fp, 0});
    if (!found || is_function(word_at(at))) continue;
    found->frame.guessed = true;
    return found;
  }
  return std::nullopt;
}

// A pointer to a function can look like a return address, if the code before the function ends in a
// call, such as one of `abort`.
bool Unwinder::is_function(std::uint64_t pointer) {
  const std::optional<CodePlace> place = space_.find(pointer);
  const Function* function = place ? place->function() : nullptr;
  return function != nullptr && function->begin == place->offset();
}

// The registers after an immediate return, given those at a function's entry.
FrameRegisters Unwinder::after_return(FrameRegisters registers) const {
  const auto [pc, sp, fp, lr] = registers;
  return is_x86(space_.machine()) ? FrameRegisters{word_at(sp), sp + space_.word_size(), fp, 0}
                                  : FrameRegisters{lr, sp, fp, 0};
}

// 0 if it is not known.
std::uint64_t Unwinder::value_of(FrameRule::Value value, FrameRegisters registers,
                                 std::uint64_t caller_sp) const {
  const std::array<std::uint64_t, 5> bases = {0, registers.sp, registers.fp, registers.lr,
                                              caller_sp};
  const std::uint64_t base = bases.at(static_cast<std::size_t>(value.base));
  if (base == 0) return 0;
  const std::uint64_t sum = base + static_cast<std::uint64_t>(value.offset);
  return value.loaded ? word_at(sum) : sum;
}

std::uint64_t Unwinder::word_at(std::uint64_t address) const {
  return number_in(bytes_, address - start_, space_.word_size(), space_.machine() == Machine::mips);
}

}  // namespace braid::binary
