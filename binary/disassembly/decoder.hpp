// Decodes the instructions of a file, with Capstone.
#pragma once

#include <map>
#include <memory>

#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

class Decoder {
 public:
  explicit Decoder(const ElfImage& image) : image_(image) {}
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // An unknown instruction is ".inst" on ARM, where its size is plain, and nothing on x86.
  [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address, InstructionSet set);

 private:
  [[nodiscard]] std::size_t engine_for(InstructionSet set);

  const ElfImage& image_;
  std::map<InstructionSet, std::size_t> engines_;
};

}  // namespace braid::detail
