#include <braid/emulator/native/translator.hpp>

#include <algorithm>
#include <utility>

#include <braid/emulator/native/liveness.hpp>

namespace braid::runtime::native {
namespace {

constexpr int most_instructions = 256;

Transfer transfer_by(const Instruction& instruction, Transfer::Kind kind, Address to) {
  return {kind, instruction.length, instruction.pc, to};
}

// No instruction names more than three.
Register unused_by(const Instruction& instruction) {
  constexpr std::array choices = {Register::r10, Register::r9, Register::r8};
  return *std::ranges::find_if(choices, [&](Register each) {
    return (instruction.registers >> static_cast<unsigned>(each) & 1) == 0;
  });
}

}  // namespace

Translator::Translator(CodeBuffer& buffer, Tail& tail, CodeSpace& space, Module& module)
    : buffer_(buffer),
      hot_(buffer.hot),
      machine_(buffer.machine()),
      tail_(tail),
      space_(space),
      module_(module) {}

// Like TCG, this numbers an edge before it is taken. The report shows those that never are.
Link& Translator::link_for(Transfer transfer) {
  if (transfer.kind == Transfer::Kind::jump && !transfer.burns_fuel() &&
      runtime_covered_location(transfer.from) == 0) {
    transfer = {.to = transfer.to};
  }
  const auto [known, is_new] =
      module_.links.try_emplace({transfer.from, transfer.to}, transfer, &module_);
  if (is_new) known->second.counter = transfer.counter();
  return known->second;
}

void Translator::translate(Link& link) {
  take_place_of_jump(link);
  link.fragment = hot_.here();
  for (const Jump each : std::exchange(link.waiting, {})) each.aim_at(link.fragment);
  prologue(link.transfer, link.counter);
  block(link.transfer.to);
}

Pad Translator::translate_pad(const Transfer& transfer) {
  tail_ = {};
  const Pad made = pad(transfer);
  block(transfer.to);
  return made;
}

void Translator::take_place_of_jump(Link& link) {
  const Tail tail = std::exchange(tail_, {});
  if (&link != tail.last && &link != tail.conditional) return;
  hot_.take_back(Assembler::size_of_jump);
  if (tail.last->fragment == nullptr) tail.last->waiting.pop_back();
  if (&link == tail.last) return;
  hot_.take_back(Assembler::size_of_conditional_jump);
  link.waiting.pop_back();
  jump_if(tail.condition ^ 1, *tail.last);
}

// The target is in the scratch register, and rcx is borrowed. The comparison keeps the flags, since
// another target may need them.
Pad Translator::pad(const Transfer& transfer) {
  Pad made{hot_.here()};
  hot_.set(Register::rcx, -transfer.to);
  hot_.add_scratch_to_rcx();
  hot_.skip(Assembler::if_rcx_is_zero,
            [&] { made.otherwise = hot_.jump(buffer_.exit(Exit::missed)); });
  hot_.load(Register::rcx, &machine_.borrowed);
  if (transfer.kind == Transfer::Kind::function_return) hot_.store_on_stack(-8, scratch);
  prologue(transfer, transfer.counter());
  return made;
}

void Translator::prologue(const Transfer& transfer, std::uint16_t* counter) {
  spend_scratch();
  if (transfer.is_call()) {
    hot_.set(scratch, transfer.return_address());
    hot_.store_on_stack(0, scratch);
  }
  if (space_.watched && transfer.may_enter_function()) watch_call();
  if (counter == nullptr && !transfer.burns_fuel()) return;
  const bool keeps_flags = flags_may_be_live(space_, module_, transfer.to);
  if (!transfer.burns_fuel())
    return keeps_flags ? hot_.increment_through_scratch(counter) : hot_.increment(counter);

  if (keeps_flags) hot_.save_flags();
  if (counter != nullptr) hot_.increment(counter);
  hot_.decrement(&machine_.cpu.fuel);
  hot_.jump_if(if_negative, buffer_.cold.here());
  if (keeps_flags) {
    hot_.restore_flags();
    buffer_.cold.restore_flags();
  }
  leave(buffer_.cold, Exit::out_of_fuel, transfer.to);
}

void Translator::block(Address pc) {
  const bool is_watched = space_.watched && runtime_covered_location(pc) != 0;
  bool is_entrance = true;
  for (int count = 0; count < most_instructions; ++count) {
    const std::optional<Instruction> instruction = space_.fetch(module_, pc);
    if (!instruction) return leave(hot_, Exit::elsewhere, pc);
    const bool is_declined = instruction->kind == Instruction::Kind::declined;
    if (is_entrance) module_.entrances.try_emplace(pc, is_declined ? nullptr : hot_.here());
    if (!(is_watched ? translate_watched(*instruction) : translate(*instruction))) return;
    is_entrance = instruction->kind == Instruction::Kind::call ||
                  instruction->kind == Instruction::Kind::indirect_call;
    pc = instruction->next();
  }
  jump(link_for({.to = pc}));
}

bool Translator::translate(const Instruction& instruction) {
  using enum Instruction::Kind;
  switch (instruction.kind) {
    case nothing:
      return true;
    case ordinary:
      copy(instruction);
      return true;
    case repeated:
      repeat(instruction);
      return true;
    case call:
    case indirect_call:
      return this->call(instruction);
    case jump:
      this->jump(link_for(transfer_by(instruction, Transfer::Kind::jump, instruction.destination)));
      break;
    case conditional_jump:
    case counting_jump:
      branch(instruction);
      break;
    case indirect_jump:
      look_up(Transfer::Kind::indirect_jump, instruction);
      hot_.jump_through_table(space_.jumps.offset());
      break;
    case function_return:
      this->function_return(instruction);
      break;
    case system_call:
      leave(hot_, Exit::system_call, instruction.pc);
      break;
    case declined:
      leave(hot_, Exit::declined, instruction.pc);
      break;
  }
  return false;
}

std::uint64_t* Translator::home_of_scratch() const {
  return &machine_.cpu.registers[static_cast<std::size_t>(scratch)];
}

void Translator::spend_scratch() {
  has_guests_scratch_ = false;
  anchor_.reset();
}

void Translator::copy(const Instruction& instruction) {
  if (instruction.reads_scratch && !has_guests_scratch_) hot_.load(scratch, home_of_scratch());
  if (instruction.relative_operand) {
    copy_relative(instruction);
  } else {
    buffer_.note_origin({instruction.pc, {}});
    hot_.copy(instruction.copy.view());
  }
  if (instruction.writes_scratch) hot_.store(home_of_scratch(), scratch);
  if (instruction.reads_scratch || instruction.writes_scratch) {
    has_guests_scratch_ = true;
    anchor_.reset();
  }
}

// The guest's memory is too far away for a displacement alone.
void Translator::copy_relative(const Instruction& instruction) {
  const Address operand = *instruction.relative_operand;
  if (instruction.reads_scratch) {
    const Register base = unused_by(instruction);
    hot_.store(&machine_.borrowed, base);
    hot_.set(base, operand);
    buffer_.note_origin({instruction.pc, base});
    hot_.copy(instruction.copy.based_on(base, 0).view());
    return hot_.load(base, &machine_.borrowed);
  }
  if (!anchor_ || !std::in_range<std::int32_t>(static_cast<std::int64_t>(operand - *anchor_))) {
    hot_.set(scratch, operand);
    has_guests_scratch_ = false;
    anchor_ = operand;
  }
  buffer_.note_origin({instruction.pc, {}});
  hot_.copy(
      instruction.copy.based_on(scratch, static_cast<std::int32_t>(operand - *anchor_)).view());
}

// Fewer than 256 elements are no work. TCG does longer repetitions, and counts theirs.
void Translator::repeat(const Instruction& instruction) {
  spend_scratch();
  hot_.move(scratch, Register::rcx);
  hot_.clear_cl();
  hot_.skip(Assembler::if_rcx_is_zero, [&] {
    hot_.move(Register::rcx, scratch);
    leave(hot_, Exit::declined, instruction.pc);
  });
  hot_.move(Register::rcx, scratch);
  copy(instruction);
}

void Translator::branch(const Instruction& instruction) {
  Link& onward = link_for(transfer_by(instruction, Transfer::Kind::jump, instruction.next()));
  Link& taken = link_for(transfer_by(instruction, Transfer::Kind::jump, instruction.destination));
  if (instruction.kind == Instruction::Kind::counting_jump) {
    hot_.skip(instruction.opcode, [&] { jump(onward); });
    return jump(taken);
  }
  const Condition condition = instruction.opcode % 16;
  jump_if(condition, taken);
  jump(onward);
  tail_ = {&onward, &taken, condition};
}

// The table has one pad for a return address, and the CPU predicts a return to just after the call.
// So each call is translated only once.
bool Translator::call(const Instruction& instruction) {
  spend_scratch();
  const Code first = module_.entrances.try_emplace(instruction.pc, hot_.here()).first->second;
  if (first != hot_.here() && first != nullptr) {
    hot_.jump(first);
    return false;
  }
  if (instruction.kind == Instruction::Kind::call) {
    buffer_.note_origin({instruction.pc, {}});
    aim(hot_.call(hot_.here()),
        link_for(transfer_by(instruction, Transfer::Kind::call, instruction.destination)));
  } else {
    look_up(Transfer::Kind::indirect_call, instruction);
    buffer_.note_origin({instruction.pc, Register::rcx});
    hot_.call_through_table(space_.jumps.offset());
  }
  const Address next = instruction.next();
  module_.pads.try_emplace({0, next}, pad({.kind = Transfer::Kind::function_return, .to = next}));
  return true;
}

void Translator::function_return(const Instruction& instruction) {
  look_up(Transfer::Kind::function_return, instruction);
  hot_.load_rcx_from_table(space_.returns.offset());
  buffer_.note_origin({instruction.pc, Register::rcx});
  hot_.store_on_stack(0, Register::rcx);
  hot_.function_return();
}

// Leaves the target in the scratch register, and its slot in rcx.
void Translator::look_up(Transfer::Kind kind, const Instruction& instruction) {
  if (kind == Transfer::Kind::function_return) {
    buffer_.note_origin({instruction.pc, {}});
    hot_.load_top_of_stack(scratch);
  } else {
    copy(instruction.as_load(sizeof(Address)));
  }
  const std::uint32_t site = space_.site_number(module_, transfer_by(instruction, kind, 0));
  hot_.store(&machine_.site, site);
  hot_.store(&machine_.borrowed, Register::rcx);
  hot_.hash_scratch(space_.site(site).salt);
}

void Translator::jump(Link& link) {
  aim(hot_.jump(hot_.here()), link);
  tail_ = {&link};
}

void Translator::jump_if(Condition condition, Link& link) {
  aim(hot_.jump_if(condition, hot_.here()), link);
}

void Translator::aim(Jump jump, Link& link) {
  if (link.fragment != nullptr) return jump.aim_at(link.fragment);
  if (link.stub == nullptr) {
    link.stub = buffer_.cold.here();
    leave(buffer_.cold, Exit::unlinked, reinterpret_cast<std::uint64_t>(&link));
  }
  jump.aim_at(link.stub);
  link.waiting.push_back(jump);
}

void Translator::leave(Assembler& code, Exit why, std::uint64_t detail) {
  code.set(scratch, detail);
  code.jump(buffer_.exit(why));
}

}  // namespace braid::runtime::native
