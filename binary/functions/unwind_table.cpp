#include <braid/binary/functions/unwind_table.hpp>

#include <elfutils/libdw.h>

#include <map>

#include <braid/binary/elf/eh_frame.hpp>

namespace braid::binary {
namespace {

// After a leading 'z', each letter of the augmentation has its field in the data.
PointerEncoding encoding_of(const Dwarf_CIE& cie, const ElfFile& elf) {
  const ByteView data(cie.augmentation_data, cie.augmentation_data_size);
  std::size_t position = 0;
  for (const char letter : std::string_view(cie.augmentation)) {
    const PointerEncoding field{number_in(data, position, 1)};
    if (letter == 'R') return field;
    if (letter == 'L') position += 1;
    if (letter == 'P') position += 1 + field.size(elf);
  }
  return {};
}

AddressRange table_of(const ElfFile& elf) {
  if (const auto section = elf.section(".eh_frame")) return *section;
  const Segment* header = elf.segment(PT_GNU_EH_FRAME);
  if (header == nullptr) return {};
  const PointerEncoding encoding{number_in(elf.bytes_at(header->in_file.begin), 1, 1)};
  const std::uint64_t begin = encoding.pointer_at(elf, header->in_file.begin + 4);
  return {begin, begin + elf.bytes_at(begin).size()};
}

}  // namespace

std::vector<AddressRange> unwound_ranges(const ElfFile& elf) {
  const AddressRange table = table_of(elf);
  const ByteView bytes = elf.bytes_at(table.begin).first(table.end - table.begin);
  if (bytes.empty()) return {};
  Elf_Data data{
      const_cast<std::uint8_t*>(bytes.data()), ELF_T_BYTE, EV_CURRENT, bytes.size(), 0, 1};

  std::vector<AddressRange> ranges;
  std::map<Dwarf_Off, PointerEncoding> encodings;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(elf.header().e_ident, &data, true, offset, &next, &entry) == 0 &&
       next > offset;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      encodings[offset] = encoding_of(entry.cie, elf);
      continue;
    }
    const PointerEncoding encoding = encodings[entry.fde.CIE_pointer];
    const std::size_t width = encoding.size(elf);
    const auto position = static_cast<std::uint64_t>(entry.fde.start - bytes.data());
    const std::uint64_t begin = encoding.pointer_at(elf, table.begin + position);
    const std::uint64_t size = number_in(bytes, position + width, width, elf.is_big_endian());
    if (begin + size > begin) ranges.push_back({begin, begin + size});
  }
  return ranges;
}

}  // namespace braid::binary
