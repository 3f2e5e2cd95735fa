// Writes the few host instructions that the translator adds to the guest's. Memory operands are
// relative to the program counter, so they have to lie within 2 GiB of the code.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>

#include <braid/base/bytes.hpp>
#include <braid/emulator/native/machine.hpp>

namespace braid::runtime::native {

// As in a conditional jump's opcode. The lowest bit negates it.
using Condition = std::uint8_t;
inline constexpr Condition if_zero = 4;
inline constexpr Condition if_negative = 8;

// A jump or a call that has been written. It is known by where it ends.
struct Jump {
  Code end = nullptr;

  void aim_at(const std::uint8_t* destination) const;
};

class Assembler {
 public:
  static constexpr int size_of_jump = 5;
  static constexpr int size_of_conditional_jump = 6;

  explicit Assembler(Code start) : here_(start) {}

  [[nodiscard]] Code here() const { return here_; }
  void take_back(int size) { here_ -= size; }
  void copy(ByteView bytes);

  // These keep the flags.
  void set(Register to, std::uint64_t value);
  void move(Register to, Register from);
  void load(Register to, const void* from);
  void store(void* to, Register from);
  void store(void* to, std::uint32_t value);
  void load_top_of_stack(Register to);
  void store_on_stack(std::int8_t offset, Register from);
  void add_scratch_to_rcx();
  void clear_cl();
  void increment_through_scratch(std::uint16_t* counter);
  void store_vector(std::uint64_t* to, unsigned number);
  void set_scratch_to_high_byte(Register from);

  // These too. A field lies at that offset from the scratch register.
  void store_rcx_in_field(std::size_t offset);
  void store_byte_in_field(std::size_t offset, std::uint8_t value);
  void store_condition_in_field(std::size_t offset, Condition condition);
  void advance_scratch(std::size_t offset);

  void test(Register value, const std::uint64_t* mask);

  // These keep only the carry flag.
  void increment(std::uint16_t* counter);
  void decrement(std::int32_t* counter);

  // Between these, the flags are in rax, and rax is in the scratch register.
  void save_flags();
  void restore_flags();

  Jump jump(const std::uint8_t* to);
  Jump jump_if(Condition condition, const std::uint8_t* to);
  Jump call(const std::uint8_t* to);
  void jump_through(const void* pointer);
  void function_return();

  // A short jump with this opcode, over the code that `write` adds.
  static constexpr std::uint8_t if_rcx_is_zero = 0xe3;
  static constexpr std::uint8_t short_jump_if(Condition condition) { return 0x70 | condition; }
  void skip(std::uint8_t opcode, const auto& write) {
    bytes({opcode, 0});
    const Code after = here_;
    write();
    after[-1] = static_cast<std::uint8_t>(here_ - after);
  }

  // The first sets rcx to the low 16 bits of the scratch register plus `salt`. The others use that
  // as an index into a table of pointers, which lies at this offset from the host's FS.
  void hash_scratch(std::uint16_t salt);
  void load_rcx_from_table(std::int32_t table);
  void jump_through_table(std::int32_t table);
  void call_through_table(std::int32_t table);

 private:
  void bytes(std::initializer_list<std::size_t> values);
  void immediate(auto value) {
    std::memcpy(here_, &value, sizeof value);
    here_ += sizeof value;
  }
  // The ModRM byte and the displacement, in an instruction that has `after` more bytes.
  void memory_operand(unsigned reg, const void* place, int after = 0);
  void table_operand(unsigned reg, std::int32_t table);
  Jump displacement_to(const std::uint8_t* destination);

  Code here_;
};

}  // namespace braid::runtime::native
