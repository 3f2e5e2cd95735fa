// Writes one fragment.
//
// The guest's calls and returns are the host's, so that the CPU predicts them. The host's return
// address is on the guest's stack only for an instant: the fragment that is called replaces it with
// the guest's, and a return puts it back from the table.
#pragma once

#include <braid/emulator/native/code_space.hpp>

namespace braid::runtime::native {

// The jumps at the end of the buffer. If one is the next to be translated, its fragment takes its
// place. So the path that the guest takes first becomes a straight line.
struct Tail {
  Link* last = nullptr;
  Link* conditional = nullptr;
  Condition condition = 0;
};

class Translator {
 public:
  Translator(CodeBuffer& buffer, Tail& tail, CodeSpace& space, Module& module);

  [[nodiscard]] Link& link_for(Transfer transfer);

  // Each may be called once.
  void translate(Link& link);
  [[nodiscard]] Pad translate_pad(const Transfer& transfer);

 private:
  void take_place_of_jump(Link& link);
  [[nodiscard]] Pad pad(const Transfer& transfer);
  void prologue(const Transfer& transfer, std::uint16_t* counter);
  void block(Address pc);

  // These return whether the block goes on after the instruction.
  bool translate(const Instruction& instruction);
  bool call(const Instruction& instruction);

  void copy(const Instruction& instruction);
  void copy_relative(const Instruction& instruction);
  void repeat(const Instruction& instruction);
  void branch(const Instruction& instruction);
  void look_up(Transfer::Kind kind, const Instruction& instruction);
  void function_return(const Instruction& instruction);
  void jump(Link& link);
  void jump_if(Condition condition, Link& link);
  void aim(Jump jump, Link& link);
  void leave(Assembler& code, Exit why, std::uint64_t detail);
  void spend_scratch();
  [[nodiscard]] std::uint64_t* home_of_scratch() const;

  // watching.cpp
  bool translate_watched(const Instruction& instruction);
  void note_operands(const Instruction& instruction, Operands& operands);
  void note_operand(const Instruction& instruction, const Operand& operand, std::uint64_t& place);
  void append_record(const Instruction& instruction, const Operands& operands);
  void watch_call();

  CodeBuffer& buffer_;
  Assembler& hot_;
  Machine& machine_;
  Tail& tail_;
  CodeSpace& space_;
  Module& module_;

  // What the scratch register holds: the guest's value, or an address near its operands, or
  // neither.
  bool has_guests_scratch_ = false;
  std::optional<Address> anchor_;
};

}  // namespace braid::runtime::native
