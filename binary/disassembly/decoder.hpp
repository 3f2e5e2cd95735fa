// Decodes the instructions of a file, with Capstone.
#pragma once

#include <map>
#include <memory>

#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/disassembly/mips_code.hpp>
#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class Decoder {
 public:
  explicit Decoder(const ElfFile& elf) : elf_(elf), mips_(elf) {}
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // An unknown instruction decodes as ".inst" where its size is known, which is not on x86.
  [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address, InstructionSet set);

  [[nodiscard]] const MipsCode& mips() const { return mips_; }

 private:
  [[nodiscard]] std::size_t engine_for(InstructionSet set);

  const ElfFile& elf_;
  MipsCode mips_;
  std::map<InstructionSet, std::size_t> engines_;
};

}  // namespace braid::binary
