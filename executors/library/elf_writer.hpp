// Writes a dynamically linked program, with the least that the loaders of glibc, musl and uClibc
// accept. It has three segments at fixed addresses: the loader's tables, the code and the data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <braid/executors/library/cpus.hpp>

namespace braid::library {

struct Import {
  std::string name;
  // Without a version, glibc would choose the oldest. Both are empty if there is none.
  std::string version{};
  std::string library{};  // The name by which the loader knows the file that has that version.
};

struct Image {
  static constexpr std::uint64_t tables_address = 0x400000;
  static constexpr std::uint64_t code_address = 0x500000;  // The entry point.
  static constexpr std::uint64_t data_address = 0x600000;

  struct Slot {
    Import import;
    std::uint64_t address;  // Of the word in the data that the loader sets.
  };

  std::uint32_t flags = 0;  // For the header.
  std::string loader;
  std::vector<std::string> needed;
  std::vector<Slot> slots;
  Bytes code;
  Bytes data;
};

[[nodiscard]] Bytes elf_file_of(const Image& image, const Cpu& cpu);

}  // namespace braid::library
