#include <braid/emulator/instrument/elf_file.hpp>

#include <fcntl.h>

#include <braid/base/files.hpp>
#include <braid/binary/elf/raw_elf.hpp>

namespace braid::runtime::tracer {
namespace {

Elf64_Phdr widened(const Elf32_Phdr& from) {
  return {from.p_type,  from.p_flags,  from.p_offset, from.p_vaddr,
          from.p_paddr, from.p_filesz, from.p_memsz,  from.p_align};
}

Elf64_Shdr widened(const Elf32_Shdr& from) {
  return {from.sh_name, from.sh_type, from.sh_flags, from.sh_addr,      from.sh_offset,
          from.sh_size, from.sh_link, from.sh_info,  from.sh_addralign, from.sh_entsize};
}

Elf64_Sym widened(const Elf32_Sym& from) {
  return {from.st_name, from.st_info, from.st_other, from.st_shndx, from.st_value, from.st_size};
}

Elf64_Rela widened(const Elf32_Rel& from) {
  return {from.r_offset, ELF64_R_INFO(ELF32_R_SYM(from.r_info), ELF32_R_TYPE(from.r_info)), 0};
}

}  // namespace

template <class T>
std::span<const T> ElfFile::array(std::uint64_t offset, std::uint64_t count) const {
  if (offset > bytes_.size() || offset % alignof(T) != 0 ||
      count > (bytes_.size() - offset) / sizeof(T)) {
    return {};
  }
  return {reinterpret_cast<const T*>(bytes_.data() + offset), count};
}

template <class Narrow, class Wide>
std::vector<Wide> ElfFile::records(std::uint64_t offset, std::uint64_t count) const {
  if (!narrow_) {
    const auto all = array<Wide>(offset, count);
    return {all.begin(), all.end()};
  }
  std::vector<Wide> all;
  for (const Narrow& each : array<Narrow>(offset, count)) all.push_back(widened(each));
  return all;
}

template <class Narrow, class Wide>
std::vector<Wide> ElfFile::contents(std::size_t section) const {
  if (section >= sections_.size()) return {};
  const Elf64_Shdr& header = sections_[section];
  return records<Narrow, Wide>(header.sh_offset,
                               header.sh_size / (narrow_ ? sizeof(Narrow) : sizeof(Wide)));
}

ElfFile::ElfFile(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return;
  const auto size = static_cast<std::size_t>(status.st_size);
  const void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (memory == MAP_FAILED) return;
  bytes_ = {static_cast<const std::uint8_t*>(memory), size};

  if (size < sizeof(Elf64_Ehdr) || !text_of(bytes_).starts_with(ELFMAG)) return;
  narrow_ = bytes_[EI_CLASS] == ELFCLASS32;
  const auto read_tables = [&](const auto& header) {
    segments_ = records<Elf32_Phdr, Elf64_Phdr>(header.e_phoff, header.e_phnum);
    sections_ = records<Elf32_Shdr, Elf64_Shdr>(header.e_shoff, header.e_shnum);
  };
  narrow_ ? read_tables(array<Elf32_Ehdr>(0, 1)[0]) : read_tables(array<Elf64_Ehdr>(0, 1)[0]);
}

ElfFile::~ElfFile() {
  if (!bytes_.empty()) munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

std::string_view ElfFile::name_of(const Elf64_Sym& symbol, std::size_t table) const {
  if (sections_[table].sh_link >= sections_.size()) return {};
  const Elf64_Shdr& strings = sections_[sections_[table].sh_link];
  const auto names = array<char>(strings.sh_offset, strings.sh_size);
  if (symbol.st_name >= names.size()) return {};
  return {&names[symbol.st_name], strnlen(&names[symbol.st_name], names.size() - symbol.st_name)};
}

std::vector<ElfFile::Symbol> ElfFile::functions() const {
  std::vector<Symbol> found;
  for (std::size_t table = 0; table < sections_.size(); ++table) {
    if (sections_[table].sh_type != SHT_DYNSYM && sections_[table].sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : contents<Elf32_Sym, Elf64_Sym>(table)) {
      const unsigned type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC)) continue;
      found.push_back(
          {name_of(symbol, table), bridge_code_address(symbol.st_value), type == STT_GNU_IFUNC});
    }
  }
  return found;
}

// The types of relocation differ from CPU to CPU, and need not be known: the caller can tell from
// a slot's name or resolver whether it is of interest, and from its value whether it has been set.
std::vector<ElfFile::Slot> ElfFile::slots() const {
  std::vector<Slot> found;
  for (std::size_t section = 0; section < sections_.size(); ++section) {
    if (sections_[section].sh_type != (narrow_ ? SHT_REL : SHT_RELA)) continue;
    const std::size_t table = sections_[section].sh_link;
    const auto symbols = contents<Elf32_Sym, Elf64_Sym>(table);
    for (const Elf64_Rela& relocation : contents<Elf32_Rel, Elf64_Rela>(section)) {
      const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
      if (symbol == 0) {
        const Address addend =
            narrow_ ? word_at(relocation.r_offset) : static_cast<Address>(relocation.r_addend);
        found.push_back({relocation.r_offset, {}, bridge_code_address(addend)});
      } else if (symbol < symbols.size() && relocation.r_addend == 0) {
        found.push_back({relocation.r_offset, name_of(symbols[symbol], table), 0});
      }
    }
  }
  return found;
}

// Each is named by a common information entry whose augmentation starts with "zP".
std::vector<Address> ElfFile::personalities() const {
  constexpr unsigned is_relative = 0x10;
  constexpr unsigned is_indirect = 0x80;
  const detail::RawSection frames = detail::raw_section(bytes_, ".eh_frame");
  const auto number = [&](std::uint64_t at, std::size_t size) {
    return detail::number_in(frames.bytes, at, size);
  };
  std::vector<Address> found;
  for (std::uint64_t entry = 0; number(entry, 4) != 0; entry += 4 + number(entry, 4)) {
    if (number(entry + 4, 4) != 0 || number(entry + 9, 2) != ('P' << 8 | 'z')) continue;
    std::uint64_t at = entry + 9;
    while (number(at, 1) != 0) ++at;
    at += 5;  // Past the zero, and four small numbers.
    const std::uint64_t encoding = number(at++, 1);
    const bool wide = (encoding & 7) == 4 || ((encoding & 7) == 0 && !narrow_);
    Address address =
        wide ? number(at, 8) : static_cast<Address>(static_cast<std::int32_t>(number(at, 4)));
    if ((encoding & is_relative) != 0) address += frames.address + at;
    found.push_back((encoding & is_indirect) != 0 ? pointer_at(address) : address);
  }
  return found;
}

// Some linkers leave the word empty, and give its value only in its relocation.
Address ElfFile::pointer_at(Address address) const {
  if (const Address stored = word_at(address)) return stored;
  const std::vector<Slot> all = slots();
  const auto slot = std::ranges::find(all, address, &Slot::address);
  return slot != all.end() ? slot->resolver : 0;
}

std::uint32_t ElfFile::word_at(Address address) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
    const auto word = array<std::uint32_t>(segment.p_offset + (address - segment.p_vaddr), 1);
    return word.empty() ? 0 : word[0];
  }
  return 0;
}

std::optional<Address> ElfFile::address_of(std::uint64_t file_offset) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        file_offset >= page_floor(segment.p_offset) &&
        file_offset < segment.p_offset + segment.p_filesz) {
      return segment.p_vaddr + file_offset - segment.p_offset;
    }
  }
  return std::nullopt;
}

}  // namespace braid::runtime::tracer
