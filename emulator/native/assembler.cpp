#include <braid/emulator/native/assembler.hpp>

#include <algorithm>

namespace braid::runtime::native {
namespace {

constexpr unsigned low_bits(Register name) { return static_cast<unsigned>(name) % 8; }
constexpr unsigned high_bit(Register name) { return static_cast<unsigned>(name) / 8; }

// The prefix of a 64-bit operation on these registers.
constexpr unsigned wide(Register reg, Register rm = Register::rax) {
  return 0x48 | high_bit(reg) << 2 | high_bit(rm);
}

std::int32_t distance(const std::uint8_t* from, const void* to) {
  return static_cast<std::int32_t>(reinterpret_cast<std::intptr_t>(to) -
                                   reinterpret_cast<std::intptr_t>(from));
}

}  // namespace

// Writing to code is slow, and in a worker it copies the page.
void Jump::aim_at(const std::uint8_t* destination) const {
  const std::int32_t displacement = distance(end, destination);
  std::uint8_t* const field = end - sizeof displacement;
  if (std::memcmp(field, &displacement, sizeof displacement) != 0)
    std::memcpy(field, &displacement, sizeof displacement);
}

void Assembler::copy(ByteView bytes) { here_ = std::ranges::copy(bytes, here_).out; }

void Assembler::bytes(std::initializer_list<std::size_t> values) {
  for (const std::size_t value : values) *here_++ = static_cast<std::uint8_t>(value);
}

void Assembler::memory_operand(unsigned reg, const void* place, int after) {
  bytes({reg << 3 | 5});
  immediate(distance(here_ + sizeof(std::int32_t) + after, place));
}

void Assembler::table_operand(unsigned reg, std::int32_t table) {
  bytes({reg << 3 | 4, 0xcd});  // [8 * rcx + table]
  immediate(table);
}

Jump Assembler::displacement_to(const std::uint8_t* destination) {
  immediate(distance(here_ + sizeof(std::int32_t), destination));
  return {here_};
}

void Assembler::set(Register to, std::uint64_t value) {
  bytes({wide(Register::rax, to), 0xb8 + low_bits(to)});
  immediate(value);
}

void Assembler::move(Register to, Register from) {
  bytes({wide(to, from), 0x8b, 0xc0 | low_bits(to) << 3 | low_bits(from)});
}

void Assembler::load(Register to, const void* from) {
  bytes({wide(to), 0x8b});
  memory_operand(low_bits(to), from);
}

void Assembler::store(void* to, Register from) {
  bytes({wide(from), 0x89});
  memory_operand(low_bits(from), to);
}

void Assembler::store(void* to, std::uint32_t value) {
  bytes({0xc7});
  memory_operand(0, to, sizeof value);
  immediate(value);
}

void Assembler::load_top_of_stack(Register to) {
  bytes({wide(to), 0x8b, low_bits(to) << 3 | 4, 0x24});
}

void Assembler::store_on_stack(std::int8_t offset, Register from) {
  bytes({wide(from), 0x89, 0x44 | low_bits(from) << 3, 0x24});
  immediate(offset);
}

void Assembler::add_scratch_to_rcx() { bytes({0x4a, 0x8d, 0x0c, 0x19}); }  // lea rcx, [rcx + r11]

void Assembler::clear_cl() { bytes({0xb1, 0}); }

void Assembler::increment_through_scratch(std::uint16_t* counter) {
  bytes({0x44, 0x0f, 0xb7});  // movzx r11d, word [counter]
  memory_operand(low_bits(scratch), counter);
  bytes({0x45, 0x8d, 0x5b, 1});  // lea r11d, [r11 + 1]
  bytes({0x66, 0x44, 0x89});     // mov [counter], r11w
  memory_operand(low_bits(scratch), counter);
}

void Assembler::store_vector(std::uint64_t* to, unsigned number) {
  bytes({0xc5, number < 8 ? 0xf9U : 0x79U, 0xd6});  // vmovq
  memory_operand(number % 8, to);
}

void Assembler::set_scratch_to_high_byte(Register from) {
  bytes({0xc4, 0x63, 0xfb, 0xf0, 0xd8 | low_bits(from), 8});  // rorx r11, from, 8
}

void Assembler::store_rcx_in_field(std::size_t offset) { bytes({0x49, 0x89, 0x4b, offset}); }

void Assembler::store_byte_in_field(std::size_t offset, std::uint8_t value) {
  bytes({0x41, 0xc6, 0x43, offset, value});
}

void Assembler::store_condition_in_field(std::size_t offset, Condition condition) {
  bytes({0x41, 0x0f, 0x90U | condition, 0x43, offset});
}

void Assembler::advance_scratch(std::size_t offset) { bytes({0x4d, 0x8d, 0x5b, offset}); }

void Assembler::test(Register value, const std::uint64_t* mask) {
  bytes({wide(value), 0x85});
  memory_operand(low_bits(value), mask);
}

void Assembler::increment(std::uint16_t* counter) {
  bytes({0x66, 0xff});
  memory_operand(0, counter);
}

void Assembler::decrement(std::int32_t* counter) {
  bytes({0xff});
  memory_operand(1, counter);
}

void Assembler::save_flags() {
  move(scratch, Register::rax);
  bytes({0x9f, 0x0f, 0x90, 0xc0});  // lahf; seto al
}

void Assembler::restore_flags() {
  bytes({0x04, 0x7f, 0x9e});  // add al, 127; sahf
  move(Register::rax, scratch);
}

Jump Assembler::jump(const std::uint8_t* to) {
  bytes({0xe9});
  return displacement_to(to);
}

Jump Assembler::jump_if(Condition condition, const std::uint8_t* to) {
  bytes({0x0f, 0x80U | condition});
  return displacement_to(to);
}

Jump Assembler::call(const std::uint8_t* to) {
  bytes({0xe8});
  return displacement_to(to);
}

void Assembler::jump_through(const void* pointer) {
  bytes({0xff});
  memory_operand(4, pointer);
}

void Assembler::function_return() { bytes({0xc3}); }

void Assembler::hash_scratch(std::uint16_t salt) {
  if (salt == 0) return bytes({0x41, 0x0f, 0xb7, 0xcb});  // movzx ecx, r11w
  bytes({0x41, 0x8d, 0x8b});                              // lea ecx, [r11 + salt]
  immediate(std::uint32_t{salt});
  bytes({0x0f, 0xb7, 0xc9});  // movzx ecx, cx
}

void Assembler::load_rcx_from_table(std::int32_t table) {
  bytes({0x64, wide(Register::rcx), 0x8b});
  table_operand(low_bits(Register::rcx), table);
}

void Assembler::jump_through_table(std::int32_t table) {
  bytes({0x64, 0xff});
  table_operand(4, table);
}

void Assembler::call_through_table(std::int32_t table) {
  bytes({0x64, 0xff});
  table_operand(2, table);
}

}  // namespace braid::runtime::native
