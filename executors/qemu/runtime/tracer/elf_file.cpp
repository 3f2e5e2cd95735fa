#include <braid/executors/qemu/runtime/tracer/elf_file.hpp>

#include <fcntl.h>

#include <braid/framework/files.hpp>

namespace braid::runtime::tracer {

template <class T>
std::span<const T> ElfFile::array(std::uint64_t offset, std::uint64_t count) const {
  if (offset > bytes_.size() || offset % alignof(T) != 0 ||
      count > (bytes_.size() - offset) / sizeof(T)) {
    return {};
  }
  return {reinterpret_cast<const T*>(bytes_.data() + offset), count};
}

template <class T>
std::span<const T> ElfFile::contents(std::size_t section) const {
  if (section >= sections_.size()) return {};
  return array<T>(sections_[section].sh_offset, sections_[section].sh_size / sizeof(T));
}

ElfFile::ElfFile(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return;
  const auto size = static_cast<std::size_t>(status.st_size);
  const void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (memory == MAP_FAILED) return;
  bytes_ = {static_cast<const std::uint8_t*>(memory), size};

  for (const Elf64_Ehdr& header : array<Elf64_Ehdr>(0, 1)) {
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
    if (header.e_ident[EI_CLASS] != ELFCLASS64) return;
    segments_ = array<Elf64_Phdr>(header.e_phoff, header.e_phnum);
    sections_ = array<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  }
}

ElfFile::~ElfFile() {
  if (!bytes_.empty()) munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

std::string_view ElfFile::name_of(const Elf64_Sym& symbol, std::size_t table) const {
  const auto names = contents<char>(sections_[table].sh_link);
  if (symbol.st_name >= names.size()) return {};
  return {&names[symbol.st_name], strnlen(&names[symbol.st_name], names.size() - symbol.st_name)};
}

std::vector<ElfFile::Symbol> ElfFile::functions() const {
  std::vector<Symbol> found;
  for (std::size_t table = 0; table < sections_.size(); ++table) {
    if (sections_[table].sh_type != SHT_DYNSYM && sections_[table].sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : contents<Elf64_Sym>(table)) {
      const unsigned type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC)) continue;
      found.push_back({name_of(symbol, table), symbol.st_value, type == STT_GNU_IFUNC});
    }
  }
  return found;
}

// The types of relocation differ from CPU to CPU, and need not be known: the caller can tell from
// a slot's name or resolver whether it is of interest, and from its value whether it has been set.
std::vector<ElfFile::Slot> ElfFile::slots() const {
  std::vector<Slot> found;
  for (std::size_t section = 0; section < sections_.size(); ++section) {
    if (sections_[section].sh_type != SHT_RELA) continue;
    const std::size_t table = sections_[section].sh_link;
    const auto symbols = contents<Elf64_Sym>(table);
    for (const Elf64_Rela& relocation : contents<Elf64_Rela>(section)) {
      const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
      if (symbol == 0) {
        found.push_back({relocation.r_offset, {}, static_cast<Address>(relocation.r_addend)});
      } else if (symbol < symbols.size() && relocation.r_addend == 0) {
        found.push_back({relocation.r_offset, name_of(symbols[symbol], table), 0});
      }
    }
  }
  return found;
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
