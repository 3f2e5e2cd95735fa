// An open ELF file: its layout, its bytes, its symbols and its debug information. Nothing in it is
// trusted, and what is out of bounds is taken to be absent.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/elf/raw_elf.hpp>

struct Dwarf;
struct Dwfl;
struct Dwfl_Module;
struct Elf;

namespace braid::detail {

struct AddressRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool contains(std::uint64_t address) const {
    return address >= begin && address < end;
  }
};

class ElfImage {
 public:
  struct Segment {
    std::uint32_t type;
    std::uint32_t flags;
    std::uint64_t offset;
    AddressRange in_file;  // The addresses that the file has bytes for.
    std::uint64_t memory_size;
  };

  struct Section {
    std::string_view name;
    AddressRange range;
  };

  struct Symbol {
    std::string_view name;
    std::uint64_t value;  // Odd for a Thumb function.
    std::uint64_t size;
    bool is_function;
    bool is_local;
  };

  // Has no segment, section or symbol unless it is a little-endian program or library.
  explicit ElfImage(std::string path);
  ElfImage(const ElfImage&) = delete;
  ElfImage& operator=(const ElfImage&) = delete;

  // Of the file's CPU: never `thumb`.
  [[nodiscard]] std::optional<InstructionSet> instruction_set() const { return set_; }
  [[nodiscard]] std::size_t word_size() const { return word_size_; }
  [[nodiscard]] std::uint64_t entry() const { return entry_; }

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  [[nodiscard]] const Segment* segment(std::uint32_t type) const;
  [[nodiscard]] std::optional<AddressRange> section(std::string_view name) const;
  // The executable sections or, in a file without any, segments.
  [[nodiscard]] const std::vector<Section>& code() const { return code_; }
  [[nodiscard]] const Section* code_at(std::uint64_t address) const;

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const;
  [[nodiscard]] std::optional<std::uint32_t> offset_at(std::uint64_t address) const;
  [[nodiscard]] ByteView bytes() const { return bytes_; }
  // From there to the end of the segment.
  [[nodiscard]] ByteView bytes_at(std::uint64_t address) const;

  // Both come from the separate debug file, if there is one.
  [[nodiscard]] std::vector<Symbol> symbols() const;
  [[nodiscard]] Dwarf* dwarf() const;

  [[nodiscard]] Elf* elf() const { return elf_; }

 private:
  void read_segments();
  void read_sections();

  std::string path_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  Elf* elf_ = nullptr;
  ByteView bytes_;
  std::optional<InstructionSet> set_;
  std::size_t word_size_ = 8;
  std::uint64_t entry_ = 0;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  std::vector<Section> code_;
};

}  // namespace braid::detail
