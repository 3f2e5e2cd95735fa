#include <braid/emulator/native/liveness.hpp>

namespace braid::runtime::native {
namespace {

constexpr int most_looked_at = 32;

struct Search {
  CodeSpace& space;
  Module& module;
  int instructions_left = most_looked_at;

  // No calling convention is assumed: flags may live on beyond any indirect jump or return.
  bool may_read(std::uint32_t flags, Address pc) {
    using enum Instruction::Kind;
    while (instructions_left-- > 0) {
      const std::optional<Instruction> instruction = space.fetch(module, pc);
      if (!instruction || (instruction->flags_read & flags) != 0) return true;
      flags &= ~instruction->flags_overwritten;
      if (flags == 0) return false;
      switch (instruction->kind) {
        case conditional_jump:
        case counting_jump:
          if (may_read(flags, instruction->destination)) return true;
          [[fallthrough]];
        case nothing:
        case ordinary:
        case repeated:
          pc = instruction->next();
          break;
        case jump:
        case call:
          pc = instruction->destination;
          break;
        default:
          return true;
      }
    }
    return true;
  }
};

}  // namespace

bool flags_may_be_live(CodeSpace& space, Module& module, Address pc) {
  return Search{space, module}.may_read(all_flags & ~carry_flag, pc);
}

bool flags_may_be_tested(CodeSpace& space, Module& module, Address pc) {
  using enum Instruction::Kind;
  for (int count = 0; count < most_looked_at; ++count) {
    const std::optional<Instruction> instruction = space.fetch(module, pc);
    if (!instruction) return false;
    const Instruction::Kind kind = instruction->kind;
    if (instruction->comparing.tests_condition || kind == declined) return true;
    const bool goes_on = kind == nothing || kind == ordinary || kind == repeated || kind == jump;
    if (instruction->comparing.sets_flags || !goes_on) return false;
    pc = kind == jump ? instruction->destination : instruction->next();
  }
  return true;
}

}  // namespace braid::runtime::native
