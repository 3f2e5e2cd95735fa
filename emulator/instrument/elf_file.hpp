// As much of an ELF file as it takes to find functions in it. The file is the target's, so nothing
// in it is trusted: what is out of bounds is taken to be absent.
#pragma once

#include <elf.h>

#include <string>

#include <braid/emulator/guest.hpp>

namespace braid::runtime::tracer {

class ElfFile {
 public:
  // Empty if it cannot be read.
  explicit ElfFile(const std::string& path);
  ~ElfFile();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  // Addresses are as in the file.
  struct Symbol {
    std::string_view name;
    Address address;
    bool indirect;  // The address is that of a resolver, which returns the function's.
  };

  // A word that the loader sets to the address of a function.
  struct Slot {
    Address address;
    std::string_view name;  // Empty if it is the result of a resolver in this file.
    Address resolver;
  };

  [[nodiscard]] std::vector<Symbol> functions() const;
  [[nodiscard]] std::vector<Slot> slots() const;

  // The routines that .eh_frame names for the unwinder to call at each frame.
  [[nodiscard]] std::vector<Address> personalities() const;

  [[nodiscard]] ByteView bytes() const { return bytes_; }

  // The address of a byte of code.
  [[nodiscard]] std::optional<Address> address_of(std::uint64_t file_offset) const;

 private:
  template <class T>
  [[nodiscard]] std::span<const T> array(std::uint64_t offset, std::uint64_t count) const;
  // Records of either class, in the 64-bit form.
  template <class Narrow, class Wide>
  [[nodiscard]] std::vector<Wide> records(std::uint64_t offset, std::uint64_t count) const;
  template <class Narrow, class Wide>
  [[nodiscard]] std::vector<Wide> contents(std::size_t section) const;
  [[nodiscard]] std::uint32_t word_at(Address address) const;
  [[nodiscard]] Address pointer_at(Address address) const;
  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol, std::size_t table) const;

  ByteView bytes_;
  bool narrow_ = false;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace braid::runtime::tracer
