// Makes random programs from every instruction that the fast translator copies, with loops, calls
// and indirect jumps around them. They suit targets/sequences.c.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>

namespace braid::test {

class Generator {
 public:
  explicit Generator(std::uint64_t seed);

  // Appends a sequence to `code`, and returns its offset. It ends with `ud2`.
  std::size_t add_sequence();

  [[nodiscard]] std::size_t mnemonics() const { return samples_.size(); }

  // From that offset up to the sequence's end.
  [[nodiscard]] std::string disassemble(std::size_t offset) const;

  Bytes code;

 private:
  struct Sample {
    Bytes bytes;
    std::size_t displacement = 0;  // Where it is, if that is relative to the program counter.
    std::size_t memory_size = 0;
    bool is_based_on_r11 = false;
    std::uint32_t undefined_flags = 0;
    std::optional<std::size_t> half_undefined_register{};
  };

  void collect_samples();
  Bytes random_encoding();
  // These choose an opcode map. `is_high` puts the operand's register at r8 or above.
  void add_vex_prefix(std::size_t map, bool is_high);
  void add_legacy_prefixes(std::size_t map, bool is_high);
  void add_statements(int depth);
  void add_instruction();
  void add_loop(int depth);
  void add_function(int depth);
  void add_string_instruction();
  void add(std::initializer_list<std::size_t> bytes);
  void add_number(std::size_t value);
  // The first leaves room for a displacement, and the second makes that lead to here.
  std::size_t add_forward(std::initializer_list<std::size_t> opcode);
  void land(std::size_t end_of_jump);
  std::size_t free_register();

  Random random_;
  std::vector<std::vector<Sample>> samples_;  // By mnemonic.
  std::vector<std::size_t> general_;          // The mnemonics of everyday code.
};

}  // namespace braid::test
