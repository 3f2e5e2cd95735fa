// Braid's ELF reader, built on libelf, for either class and byte order. The file is untrusted, so
// whatever lies out of bounds is treated as absent.
//
// An address is one in the file's own address space, as a disassembler shows it. An offset is a
// position in the file.
#pragma once

#include <elf.h>

#include <filesystem>
#include <memory>
#include <optional>

#include <braid/base/files.hpp>
#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/parsing.hpp>

struct Elf;

namespace braid::binary {

struct AddressRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool contains(std::uint64_t address) const {
    return address >= begin && address < end;
  }
};

struct Segment {
  std::uint32_t type;
  std::uint32_t flags;
  std::uint64_t offset;
  ByteView bytes;
  AddressRange in_file;  // The addresses of those bytes.
  std::uint64_t memory_size;
};

struct Section {
  std::string_view name;
  AddressRange range;
};

struct Symbol {
  std::string_view name;
  std::uint64_t address;  // Without the bit that marks Thumb or MIPS16 code.
  std::uint64_t size;
  bool is_function;
  bool is_indirect;  // An IFUNC: the address is that of a resolver, which returns the function.
  bool is_local;
  bool is_thumb;
};

// A word that the loader sets when it loads the file.
struct Relocation {
  std::uint64_t address;
  std::string_view symbol;  // Empty if the addend is an address in this file.
  std::uint64_t addend;
};

// It keeps the file mapped while it lives, and holds no descriptor.
class ElfFile {
 public:
  // A file that cannot be read has no bytes. One that is not ELF has a header of zeros.
  explicit ElfFile(const std::filesystem::path& path);

  [[nodiscard]] ByteView bytes() const { return bytes_; }
  [[nodiscard]] Elf* handle() const { return elf_.get(); }
  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  [[nodiscard]] bool is_big_endian() const { return header_.e_ident[EI_DATA] == ELFDATA2MSB; }
  [[nodiscard]] unsigned word_size() const {
    return header_.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  }
  // Nothing for a CPU that Braid cannot decode. It is `arm` for Thumb code too, and `mips` for
  // MIPS16.
  [[nodiscard]] std::optional<InstructionSet> instruction_set() const;

  // Whether the lowest bit of a pointer to code selects Thumb or MIPS16.
  [[nodiscard]] bool has_mode_bit() const {
    return header_.e_machine == EM_ARM || header_.e_machine == EM_MIPS;
  }

  // Whether it is a program or a library. Any other file has no segments or sections here.
  [[nodiscard]] bool is_loadable() const {
    return header_.e_type == ET_EXEC || header_.e_type == ET_DYN;
  }
  // Whether the file lacks a part that is needed to load it.
  [[nodiscard]] bool is_truncated() const { return is_truncated_; }
  [[nodiscard]] bool is_position_independent() const;
  // The path of the dynamic loader. A static program has none.
  [[nodiscard]] std::optional<std::string> interpreter() const;

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  [[nodiscard]] const Segment* segment(std::uint32_t type) const;
  // Both know only the sections that are loaded into memory.
  [[nodiscard]] std::optional<AddressRange> section(std::string_view name) const;
  [[nodiscard]] ByteView contents_of(std::string_view section_name) const;
  // The executable sections or, in a file without any, the executable segments.
  [[nodiscard]] const std::vector<Section>& code() const { return code_; }
  [[nodiscard]] const Section* code_at(std::uint64_t address) const;

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const;
  // The address of the executable pages that a loader maps from this offset. Unlike `address_of`,
  // it allows for a first page that the code shares with the segment before it.
  [[nodiscard]] std::optional<std::uint64_t> address_of_code_mapping(std::uint64_t offset) const;
  [[nodiscard]] std::optional<std::uint32_t> offset_at(std::uint64_t address) const;
  // The bytes from the address to the end of its segment.
  [[nodiscard]] ByteView bytes_at(std::uint64_t address) const;
  // The number of up to 8 bytes that is stored there in the file's byte order, or 0.
  [[nodiscard]] std::uint64_t number_at(std::uint64_t address, std::size_t size) const {
    return number_in(bytes_at(address), 0, size, is_big_endian());
  }
  // The pointer that is stored there, or 0.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const {
    return number_at(address, word_size());
  }

  // What the file's own symbol tables define. DebugInfo also reads a debug file's.
  [[nodiscard]] std::vector<Symbol> defined_symbols() const;
  [[nodiscard]] std::vector<Symbol> function_symbols() const;
  [[nodiscard]] Symbol symbol_from(std::string_view name, const Elf64_Sym& entry) const;

  // The value of a DT_* entry of the dynamic segment, or 0.
  [[nodiscard]] std::uint64_t dynamic_value(std::uint64_t tag) const;
  [[nodiscard]] std::vector<Relocation> relocations() const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const;
  };

  void read_segments();
  void read_sections();

  std::unique_ptr<char, Unmap> mapping_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  ByteView bytes_;
  Elf64_Ehdr header_{};
  bool is_truncated_ = false;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  std::vector<Section> code_;
};

// Opens nothing but a regular file, because a pipe or a device could block.
[[nodiscard]] UniqueFd open_regular_file(const std::filesystem::path& path);

}  // namespace braid::binary
