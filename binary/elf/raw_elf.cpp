#include <braid/binary/elf/raw_elf.hpp>

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace braid::detail {
namespace {

template <class T>
T record_in(ByteView bytes, std::uint64_t position) {
  T record{};
  if (position < bytes.size() && bytes.size() - position >= sizeof record) {
    std::memcpy(&record, &bytes[position], sizeof record);
  }
  return record;
}

template <class Header, class Section>
RawSection section_named(ByteView file, std::string_view name) {
  const auto header = record_in<Header>(file, 0);
  const auto section = [&](std::size_t index) {
    return record_in<Section>(file, header.e_shoff + index * sizeof(Section));
  };
  const std::uint64_t names = section(header.e_shstrndx).sh_offset;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Section each = section(index);
    if (string_in(file, names + each.sh_name) != name) continue;
    if (each.sh_offset > file.size() || each.sh_size > file.size() - each.sh_offset) break;
    return {each.sh_addr, file.subspan(each.sh_offset, each.sh_size)};
  }
  return {};
}

}  // namespace

std::uint64_t number_in(ByteView bytes, std::uint64_t position, std::size_t size) {
  std::uint64_t number = 0;
  if (position < bytes.size() && bytes.size() - position >= size) {
    std::memcpy(&number, &bytes[position], std::min(size, sizeof number));
  }
  return number;
}

std::string_view string_in(ByteView bytes, std::uint64_t position) {
  if (position >= bytes.size()) return {};
  const std::string_view rest = text_of(bytes.subspan(position));
  return rest.substr(0, rest.find('\0'));
}

RawSection raw_section(ByteView file, std::string_view name) {
  return number_in(file, EI_CLASS, 1) == ELFCLASS32
             ? section_named<Elf32_Ehdr, Elf32_Shdr>(file, name)
             : section_named<Elf64_Ehdr, Elf64_Shdr>(file, name);
}

}  // namespace braid::detail
