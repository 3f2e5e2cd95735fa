// Decodes the instructions of a file, with Capstone.
#pragma once

#include <map>
#include <memory>

#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class Decoder {
 public:
  explicit Decoder(const ElfFile& elf) : elf_(elf) {}
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // An unknown instruction decodes as ".inst" on ARM, where its size is known, and not on x86.
  [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address, InstructionSet set);

 private:
  [[nodiscard]] std::size_t engine_for(InstructionSet set);

  const ElfFile& elf_;
  std::map<InstructionSet, std::size_t> engines_;
};

}  // namespace braid::binary
