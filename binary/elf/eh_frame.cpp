#include <braid/binary/elf/eh_frame.hpp>

#include <dwarf.h>

namespace braid::binary {
namespace {

// Some linkers leave the word empty, and give its value only in its relocation.
std::uint64_t relocated_word_at(const ElfFile& elf, std::uint64_t address) {
  if (const std::uint64_t stored = elf.word_at(address)) return stored;
  const std::vector<Relocation> all = elf.relocations();
  const auto found = std::ranges::find(all, address, &Relocation::address);
  return found != all.end() ? found->addend : 0;
}

}  // namespace

std::size_t PointerEncoding::size(const ElfFile& elf) const {
  const std::uint64_t form = bits & 7;
  if (form == DW_EH_PE_absptr) return elf.word_size();
  return form >= DW_EH_PE_udata2 && form <= DW_EH_PE_udata8 ? 1U << (form - 1) : 0;
}

std::uint64_t PointerEncoding::pointer_at(const ElfFile& elf, std::uint64_t address) const {
  const std::size_t width = size(elf);
  std::uint64_t value = elf.number_at(address, width);
  if ((bits & DW_EH_PE_signed) != 0 && width > 0) {
    value = static_cast<std::uint64_t>(sign_extended(value, 8 * width));
  }
  return (bits & 0x70) == DW_EH_PE_pcrel ? value + address : value;
}

// A routine is named by a common information entry whose augmentation string starts with "zP".
std::vector<std::uint64_t> personality_routines(const ElfFile& elf) {
  const ByteView table = elf.contents_of(".eh_frame");
  const std::uint64_t start = elf.section(".eh_frame").value_or(AddressRange{}).begin;
  std::vector<std::uint64_t> found;
  const auto length_at = [&](std::uint64_t at) {
    return number_in(table, at, 4, elf.is_big_endian());
  };
  for (std::uint64_t at = 0; length_at(at) != 0; at += 4 + length_at(at)) {
    if (number_in(table, at + 4, 4) != 0) continue;
    const std::string_view augmentation = string_in(table, at + 9);
    if (!augmentation.starts_with("zP")) continue;
    // The string's zero and four one-byte numbers come before the encoding.
    const std::uint64_t field = at + 9 + augmentation.size() + 5;
    const PointerEncoding encoding{number_in(table, field, 1)};
    const std::uint64_t pointer = encoding.pointer_at(elf, start + field + 1);
    const bool is_indirect = (encoding.bits & DW_EH_PE_indirect) != 0;
    found.push_back(is_indirect ? relocated_word_at(elf, pointer) : pointer);
  }
  return found;
}

}  // namespace braid::binary
