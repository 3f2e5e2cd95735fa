#include <braid/binary/functions/unwind_table.hpp>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <map>

namespace braid::detail {
namespace {

// A DW_EH_PE_* value: how a pointer is stored.
struct Encoding {
  std::uint64_t bits = DW_EH_PE_absptr;

  // 0 for the forms of varying length, which no linker uses for code.
  [[nodiscard]] std::size_t size(const ElfImage& image) const {
    const std::uint64_t form = bits & 7;
    if (form == DW_EH_PE_absptr) return image.word_size();
    return form >= DW_EH_PE_udata2 && form <= DW_EH_PE_udata8 ? 1U << (form - 1) : 0;
  }

  [[nodiscard]] std::uint64_t pointer_at(const ElfImage& image, std::uint64_t address) const {
    const std::size_t width = size(image);
    std::uint64_t value = number_in(image.bytes_at(address), 0, width);
    if ((bits & DW_EH_PE_signed) != 0 && width > 0) {
      const std::uint64_t sign = 1ULL << (8 * width - 1);
      value = (value ^ sign) - sign;
    }
    return (bits & 0x70) == DW_EH_PE_pcrel ? value + address : value;
  }
};

// After a leading 'z', each letter of the augmentation has its field in the data.
Encoding encoding_of(const Dwarf_CIE& cie, const ElfImage& image) {
  const ByteView data(cie.augmentation_data, cie.augmentation_data_size);
  std::size_t position = 0;
  for (const char letter : std::string_view(cie.augmentation)) {
    const Encoding field{number_in(data, position, 1)};
    if (letter == 'R') return field;
    if (letter == 'L') position += 1;
    if (letter == 'P') position += 1 + field.size(image);
  }
  return {};
}

AddressRange table_of(const ElfImage& image) {
  if (const auto section = image.section(".eh_frame")) return *section;
  const ElfImage::Segment* header = image.segment(PT_GNU_EH_FRAME);
  if (header == nullptr) return {};
  const Encoding encoding{number_in(image.bytes_at(header->in_file.begin), 1, 1)};
  const std::uint64_t begin = encoding.pointer_at(image, header->in_file.begin + 4);
  return {begin, begin + image.bytes_at(begin).size()};
}

}  // namespace

std::vector<AddressRange> unwound_ranges(const ElfImage& image) {
  const AddressRange table = table_of(image);
  const ByteView bytes = image.bytes_at(table.begin).first(table.end - table.begin);
  if (bytes.empty()) return {};
  Elf_Data data{
      const_cast<std::uint8_t*>(bytes.data()), ELF_T_BYTE, EV_CURRENT, bytes.size(), 0, 1};
  const auto* identity = reinterpret_cast<const unsigned char*>(elf_getident(image.elf(), nullptr));

  std::vector<AddressRange> ranges;
  std::map<Dwarf_Off, Encoding> encodings;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(identity, &data, true, offset, &next, &entry) == 0 && next > offset;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      encodings[offset] = encoding_of(entry.cie, image);
      continue;
    }
    const Encoding encoding = encodings[entry.fde.CIE_pointer];
    const std::size_t width = encoding.size(image);
    const auto position = static_cast<std::uint64_t>(entry.fde.start - bytes.data());
    const std::uint64_t begin = encoding.pointer_at(image, table.begin + position);
    const std::uint64_t size = number_in(bytes, position + width, width);
    if (begin + size > begin) ranges.push_back({begin, begin + size});
  }
  return ranges;
}

}  // namespace braid::detail
