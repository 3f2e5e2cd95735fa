#include <set>
#include <vector>

#include <braid/binary/unwinding/frame_rule.hpp>

namespace braid::binary {
namespace {

using Kind = MipsInstruction::Kind;
using Value = FrameRule::Value;
using Base = Value::Base;
using enum MipsInstruction::Register;

constexpr std::uint32_t function_reach = 128 << 10;
constexpr std::uint32_t prologue_reach = 256;
constexpr std::size_t longest_look_ahead = 1000;  // In instructions.
// A compiler makes a frame in two steps only if the first is at least this large.
constexpr std::int64_t largest_step = 1024;

Value plus(Value value, std::int64_t offset) { return {value.base, value.offset + offset}; }
Value stored_at(Value base, std::int64_t offset) { return {base.base, base.offset + offset, true}; }

// A large step is first put in a register.
std::int64_t stack_step_of(const MipsCode& code, const MipsInstruction& each) {
  if (each.result != sp || each.base != sp || each.operand == zero) return each.stack_step();
  const auto size =
      static_cast<std::int32_t>(code.contents_of(each.operand, each.pointer).value.value_or(0));
  return each.kind == Kind::subtract ? -std::int64_t{size} : size;
}

// If this instruction saves the return address, the one that made the frame for it.
std::optional<MipsInstruction> start_of_frame(const MipsCode& code, const MipsInstruction& save) {
  if (!save.place_of_saved(ra)) return std::nullopt;
  for (MipsInstruction each = save; save.pointer - each.pointer < prologue_reach;
       each = code.before(each.pointer)) {
    if (each.stack_step() < 0) return each;
  }
  return std::nullopt;
}

// Reads a prologue from its first instruction up to `end`. Later steps of the stack pointer belong
// to a system call or to an epilogue.
FrameRule rule_after(const MipsCode& code, const MipsInstruction& first, std::uint32_t end) {
  const std::int64_t first_size = -std::int64_t{first.stack_step()};
  FrameRule rule{.caller_sp = {Base::sp, first_size}};
  bool has_second_step = first_size >= largest_step;
  for (MipsInstruction each = first;
       each.pointer < end && each.pointer - first.pointer < prologue_reach;
       each = code.at(each.next())) {
    for (const auto& [name, value] : {std::pair(ra, &rule.return_address), {fp, &rule.caller_fp}}) {
      const std::optional<std::int32_t> place = each.place_of_saved(name);
      if (place && !value->loaded) *value = {Base::caller_sp, *place - first_size, true};
    }
    if (each.is_move() && each.result == fp && each.base == sp) {
      rule.caller_sp.base = Base::fp;
      has_second_step = false;
    }
    if (each.flow == Flow::call) end = std::min(end, code.end_of(each));
    if (has_second_step && each.pointer != first.pointer && stack_step_of(code, each) < 0) {
      rule.caller_sp.offset -= stack_step_of(code, each);
      has_second_step = false;
    }
  }
  return rule;
}

// The rule in the body of a function that makes calls, from the nearest prologue before it.
std::optional<FrameRule> rule_of_body(const MipsCode& code, std::uint32_t pointer,
                                      std::uint32_t lowest = 0) {
  for (MipsInstruction each = code.before(pointer);
       pointer - each.pointer < function_reach && each.pointer >= lowest &&
       code.holds(each.pointer);
       each = code.before(each.pointer)) {
    if (each.is_move() && each.result == ra && each.base == zero)
      return FrameRule{.outermost = true};
    const std::optional<MipsInstruction> first = start_of_frame(code, each);
    if (first) return rule_after(code, *first, std::max(pointer, each.next()));
  }
  return std::nullopt;
}

// The prologue before an instruction says nothing if that is in a leaf function, or on a path that
// has not made its frame yet or has left it. So this follows the code onwards, up to a return, a
// prologue or a call.
class LookAhead {
 public:
  explicit LookAhead(const MipsCode& code) : code_(code) {}

  std::optional<FrameRule> from(std::uint32_t pointer) {
    std::set<std::uint32_t> seen;
    for (pending_ = {{pointer}}; !pending_.empty() && seen.size() < longest_look_ahead;) {
      Path path = pending_.back();
      pending_.pop_back();
      if (!seen.insert(path.pointer).second) continue;
      if (const std::optional<FrameRule> rule = follow(path)) return rule;
    }
    return std::nullopt;
  }

 private:
  // `rule` is the one that would hold if the function returned on reaching `pointer`.
  struct Path {
    std::uint32_t pointer;
    FrameRule rule{.caller_sp = {Base::sp}, .return_address = {Base::lr}};
    Value frame{Base::fp};  // What fp holds while it points to the frame.
    bool saves_fp = false;
  };

  // False if the stack pointer is lost.
  bool apply(const MipsInstruction& each, Path& path) const {
    FrameRule& rule = path.rule;
    const Value top = rule.caller_sp;
    if (each.place_of_saved(fp)) path.saves_fp = true;
    if (each.kind == Kind::load && each.base == sp) {
      if (each.result == ra) rule.return_address = stored_at(top, each.immediate);
      if (each.result == fp && !path.saves_fp) rule.caller_fp = stored_at(top, each.immediate);
    } else if (each.kind == Kind::restore) {
      const bool has_ra = (each.saved >> ra & 1) != 0;
      if (has_ra) rule.return_address = stored_at(top, each.immediate - 4);
      if ((each.saved >> fp & 1) != 0 && !path.saves_fp) {
        rule.caller_fp = stored_at(top, each.immediate - (has_ra ? 8 : 4));
      }
    }
    if (each.is_move() && each.result == fp && each.base == sp) path.frame = top;
    if (each.kind == Kind::add && each.result == sp && each.base == fp) {
      rule.caller_sp = plus(path.frame, each.immediate);
      return each.operand == zero;
    }
    const std::int64_t step = stack_step_of(code_, each);
    rule.caller_sp.offset += step;
    return each.result != sp || step != 0;
  }

  std::optional<FrameRule> follow(Path& path) {
    const MipsInstruction each = code_.at(path.pointer);
    for (MipsInstruction part = each; part.pointer != code_.end_of(each);
         part = code_.at(part.next())) {
      if (!apply(part, path)) return std::nullopt;
      const std::optional<MipsInstruction> first = start_of_frame(code_, part);
      if (!first) continue;
      path.rule.caller_sp.offset -= first->stack_step();
      return path.rule;
    }
    if (each.flow == Flow::call) return at_call(each, path);
    const bool jumps_out = each.flow == Flow::jump && !each.target && each.base == t9;
    if (each.flow == Flow::ret || jumps_out) return path.rule;
    if (each.target) add(*each.target, path);
    if (each.falls_through()) add(code_.end_of(each), path);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<FrameRule> at_call(const MipsInstruction& call,
                                                 const Path& path) const {
    std::optional<FrameRule> rule = rule_of_body(code_, code_.end_of(call));
    if (rule && !rule->outermost) {
      const bool uses_sp = rule->caller_sp.base == Base::sp;
      rule->caller_sp = plus(uses_sp ? path.rule.caller_sp : path.frame, rule->caller_sp.offset);
    }
    return rule;
  }

  void add(std::uint32_t pointer, const Path& path) {
    pending_.emplace_back(path).pointer = pointer;
  }

  const MipsCode& code_;
  std::vector<Path> pending_;
};

}  // namespace

FrameRule mips_rule(const MipsCode& code, std::uint32_t pointer, std::uint32_t function) {
  // A fault in a delay slot leaves the jump still to be taken.
  const MipsInstruction previous = code.before(pointer);
  if (const auto rule =
          LookAhead(code).from(previous.has_delay_slot ? previous.pointer : pointer)) {
    return *rule;
  }
  // Only a trap, an endless loop or a switch lies ahead.
  if (const auto rule = rule_of_body(code, pointer, function)) return *rule;
  FrameRule leaf{.caller_sp = {Base::sp}, .return_address = {Base::lr}};
  for (MipsInstruction each = previous; function != 0 && each.pointer >= function;
       each = code.before(each.pointer)) {
    if (each.stack_step() < 0) leaf.caller_sp.offset = -std::int64_t{each.stack_step()};
  }
  return leaf;
}

}  // namespace braid::binary
