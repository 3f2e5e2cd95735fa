// Finds the frames in a copy of a stack. It follows each function's rule for as long as that leads
// to a return address, and otherwise searches the stack for one.
#pragma once

#include <braid/binary/unwinding/address_space.hpp>

namespace braid::binary {

struct UnwoundFrame {
  CodePlace place;
  const CodeFile::Site* site;
  bool guessed;
  Call call{};  // At `place`, if the frame was found by its return address.
};

class Unwinder {
 public:
  // `bytes` is a copy of the stack from the address `start` upwards.
  Unwinder(AddressSpace& space, FrameRegisters registers, std::uint64_t start, ByteView bytes)
      : space_(space), registers_(registers), start_(start), bytes_(bytes) {}

  // Each returns up to `limit` frames, the innermost first.

  // The registers are those before an instruction.
  [[nodiscard]] std::vector<UnwoundFrame> from_instruction(std::size_t limit);

  // The registers are those after a jump to an invalid address. `jump` is the address of the
  // jumping instruction, or 0 if that is unknown.
  [[nodiscard]] std::vector<UnwoundFrame> from_wild_jump(std::uint64_t jump, std::size_t limit);

  // The registers are those after a function has returned.
  [[nodiscard]] std::vector<UnwoundFrame> from_return(std::size_t limit);

 private:
  struct Cursor {
    FrameRegisters registers;  // With `pc` at the frame's instruction, and `lr` 0 if stale.
    UnwoundFrame frame;
  };

  [[nodiscard]] std::vector<UnwoundFrame> walk(std::optional<Cursor> cursor, std::size_t limit);
  [[nodiscard]] Cursor at_instruction(FrameRegisters registers);
  [[nodiscard]] std::optional<Cursor> at_return(FrameRegisters registers);
  [[nodiscard]] std::optional<Cursor> caller_of(const Cursor& cursor);
  [[nodiscard]] std::optional<Cursor> caller_of_arm_leaf(const Cursor& cursor);
  [[nodiscard]] std::optional<Cursor> follow(const FrameRule& rule, FrameRegisters registers);
  [[nodiscard]] std::optional<Cursor> search(std::uint64_t from, std::uint64_t fp);
  [[nodiscard]] std::optional<UnwoundFrame> function_called_by_stub(const UnwoundFrame& callee,
                                                                    std::uint64_t sp);
  [[nodiscard]] bool is_function(std::uint64_t pointer);
  [[nodiscard]] FrameRegisters after_return(FrameRegisters registers) const;
  [[nodiscard]] std::uint64_t value_of(FrameRule::Value value, FrameRegisters registers,
                                       std::uint64_t caller_sp) const;
  [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const;

  AddressSpace& space_;
  FrameRegisters registers_;
  std::uint64_t start_;
  ByteView bytes_;
};

}  // namespace braid::binary
