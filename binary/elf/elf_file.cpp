#include <braid/binary/elf/elf_file.hpp>

#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>

#include <climits>

#include <braid/binary/elf/exports.hpp>

namespace braid::binary {
namespace {

// Calls `visit` with each section and its header.
void for_each_section(Elf* elf, const auto& visit) {
  for (Elf_Scn* each = elf_nextscn(elf, nullptr); each != nullptr; each = elf_nextscn(elf, each)) {
    GElf_Shdr header;
    if (gelf_getshdr(each, &header) != nullptr) visit(each, header);
  }
}

std::string_view name_in(Elf* elf, std::size_t string_section, std::size_t position) {
  const char* name = elf_strptr(elf, string_section, position);
  return name != nullptr ? name : "";
}

// The table at an address, in the host's byte order. Null if there is none.
Elf_Data* table_at(const ElfFile& file, std::uint64_t address, std::uint64_t size, Elf_Type type) {
  size = std::min(size, file.bytes_at(address).size());
  if (address == 0 || size == 0) return nullptr;
  return elf_getdata_rawchunk(file.handle(), file.offset_at(address).value_or(0), size, type);
}

// Reads an entry of either kind of relocation table.
std::optional<GElf_Rela> relocation_in(Elf_Data* table, int index) {
  GElf_Rela with_addend;
  GElf_Rel plain;
  if (gelf_getrela(table, index, &with_addend) != nullptr) return with_addend;
  if (gelf_getrel(table, index, &plain) == nullptr) return std::nullopt;
  return GElf_Rela{plain.r_offset, plain.r_info, 0};
}

// On MIPS, the GOT ends with a word for each of the last symbols. These have no relocations.
void add_global_got(const ElfFile& file, Elf_Data* symbols, std::vector<Relocation>& found) {
  const ByteView names = file.bytes_at(file.dynamic_value(DT_STRTAB));
  const std::uint64_t end = file.dynamic_value(DT_MIPS_SYMTABNO);
  std::uint64_t slot = file.dynamic_value(DT_PLTGOT) + 4 * file.dynamic_value(DT_MIPS_LOCAL_GOTNO);
  GElf_Sym symbol;
  for (std::uint64_t index = file.dynamic_value(DT_MIPS_GOTSYM);
       index < end && gelf_getsym(symbols, static_cast<int>(index), &symbol) != nullptr;
       ++index, slot += 4) {
    found.push_back({slot, string_in(names, symbol.st_name), 0});
  }
}

}  // namespace

UniqueFd open_regular_file(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  return UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

void ElfFile::Unmap::operator()(char* start) const { munmap(start, size); }

ElfFile::ElfFile(const std::filesystem::path& path) : elf_(nullptr, elf_end) {
  const UniqueFd file = open_regular_file(path);
  // Offsets have 32 bits throughout Braid.
  const auto size = static_cast<std::size_t>(
      std::clamp<off_t>(lseek(file.get(), 0, SEEK_END), 0, off_t{UINT32_MAX}));
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return;
  mapping_ = {static_cast<char*>(start), Unmap{size}};
  bytes_ = view_of({mapping_.get(), size});

  elf_version(EV_CURRENT);
  elf_.reset(elf_memory(mapping_.get(), size));
  if (gelf_getehdr(handle(), &header_) == nullptr || !is_loadable()) return;
  read_segments();
  read_sections();
}

void ElfFile::read_segments() {
  int count = 0;
  for (GElf_Phdr each; gelf_getphdr(handle(), count, &each) != nullptr; ++count) {
    const ByteView rest = bytes_.subspan(std::min(each.p_offset, bytes_.size()));
    const ByteView bytes = rest.first(std::min(each.p_filesz, rest.size()));
    const bool is_whole = each.p_offset <= bytes_.size() && bytes.size() == each.p_filesz;
    if (!is_whole && (each.p_type == PT_LOAD || each.p_type == PT_INTERP)) is_truncated_ = true;
    if (each.p_offset > bytes_.size()) continue;
    const AddressRange range{each.p_vaddr, std::max(each.p_vaddr, each.p_vaddr + bytes.size())};
    segments_.push_back({each.p_type, each.p_flags, each.p_offset, bytes, range, each.p_memsz});
  }
  if (count < header_.e_phnum) is_truncated_ = true;
}

void ElfFile::read_sections() {
  std::size_t names = 0;
  elf_getshdrstrndx(handle(), &names);
  for_each_section(handle(), [&](Elf_Scn* /*section*/, const GElf_Shdr& each) {
    if ((each.sh_flags & SHF_ALLOC) == 0) return;
    const std::uint64_t end = each.sh_addr + std::min(each.sh_size, bytes_at(each.sh_addr).size());
    sections_.push_back({name_in(handle(), names, each.sh_name), {each.sh_addr, end}});
    if ((each.sh_flags & SHF_EXECINSTR) != 0) code_.push_back(sections_.back());
  });
  if (!code_.empty()) return;
  for (const Segment& each : segments_) {
    if (each.type == PT_LOAD && (each.flags & PF_X) != 0) code_.push_back({"", each.in_file});
  }
}

std::optional<InstructionSet> ElfFile::instruction_set() const {
  if (header_.e_machine == EM_MIPS && word_size() == 4) return InstructionSet::mips;
  if (is_big_endian()) return std::nullopt;
  if (header_.e_machine == EM_X86_64) return InstructionSet::x86_64;
  if (header_.e_machine == EM_386) return InstructionSet::x86_32;
  if (header_.e_machine == EM_ARM) return InstructionSet::arm;
  if (header_.e_machine == EM_AARCH64) return InstructionSet::aarch64;
  return std::nullopt;
}

bool ElfFile::is_position_independent() const {
  const Segment* first = segment(PT_LOAD);
  return first != nullptr && first->in_file.begin == 0;
}

std::optional<std::string> ElfFile::interpreter() const {
  const Segment* path = segment(PT_INTERP);
  if (path == nullptr) return std::nullopt;
  return std::string(string_in(path->bytes, 0).substr(0, PATH_MAX - 1));
}

const Segment* ElfFile::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found != segments_.end() ? &*found : nullptr;
}

std::optional<AddressRange> ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? std::optional(found->range) : std::nullopt;
}

ByteView ElfFile::contents_of(std::string_view section_name) const {
  const auto [begin, end] = section(section_name).value_or(AddressRange{});
  return bytes_at(begin).first(end - begin);
}

const Section* ElfFile::code_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      code_, [&](const Section& each) { return each.range.contains(address); });
  return found != code_.end() ? &*found : nullptr;
}

std::optional<std::uint64_t> ElfFile::address_of(std::uint64_t offset) const {
  for (const Segment& each : segments_) {
    const std::uint64_t address = each.in_file.begin + (offset - each.offset);
    if (each.type == PT_LOAD && each.in_file.contains(address)) return address;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::address_of_code_mapping(std::uint64_t offset) const {
  constexpr std::uint64_t page_size = 4096;
  for (const Segment& each : segments_) {
    const AddressRange pages{each.offset / page_size * page_size, each.offset + each.bytes.size()};
    if (each.type == PT_LOAD && (each.flags & PF_X) != 0 && pages.contains(offset)) {
      return each.in_file.begin + (offset - each.offset);
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> ElfFile::offset_at(std::uint64_t address) const {
  const ByteView bytes = bytes_at(address);
  if (bytes.empty()) return std::nullopt;
  return static_cast<std::uint32_t>(bytes.data() - bytes_.data());
}

ByteView ElfFile::bytes_at(std::uint64_t address) const {
  for (const Segment& each : segments_) {
    if (each.type == PT_LOAD && each.in_file.contains(address)) {
      return each.bytes.subspan(address - each.in_file.begin);
    }
  }
  return {};
}

Symbol ElfFile::symbol_from(std::string_view name, const Elf64_Sym& entry) const {
  const unsigned type = GELF_ST_TYPE(entry.st_info);
  const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
  constexpr unsigned marks_mips16 = 0xf0;
  const bool is_odd = is_function && has_mode_bit() && entry.st_value % 2 == 1;
  const bool is_thumb = is_odd || (header_.e_machine == EM_MIPS && entry.st_other >= marks_mips16);
  return {.name = name,
          .address = entry.st_value - (is_odd ? 1 : 0),
          .size = entry.st_size,
          .is_function = is_function,
          .is_indirect = type == STT_GNU_IFUNC,
          .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
          .is_thumb = is_thumb};
}

std::vector<Symbol> ElfFile::function_symbols() const {
  std::vector<Symbol> symbols = defined_symbols();
  std::erase_if(symbols, [](const Symbol& symbol) { return !symbol.is_function; });
  return symbols;
}

std::vector<Symbol> ElfFile::defined_symbols() const {
  std::vector<Symbol> symbols;
  const auto read = [&](Elf_Data* entries, const auto& name_at) {
    GElf_Sym entry;
    for (int index = 1; gelf_getsym(entries, index, &entry) != nullptr; ++index) {
      if (entry.st_shndx == SHN_UNDEF || GELF_ST_TYPE(entry.st_info) == STT_TLS) continue;
      symbols.push_back(symbol_from(name_at(entry.st_name), entry));
    }
  };
  for_each_section(handle(), [&](Elf_Scn* section, const GElf_Shdr& table) {
    if (table.sh_type != SHT_DYNSYM && table.sh_type != SHT_SYMTAB) return;
    read(elf_getdata(section, nullptr),
         [&](std::size_t position) { return name_in(handle(), table.sh_link, position); });
  });
  if (!symbols.empty()) return symbols;

  // Firmware is often stripped of its sections.
  const ByteView names = bytes_at(dynamic_value(DT_STRTAB));
  const std::uint64_t size =
      count_dynamic_symbols(*this) * (word_size() == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  read(table_at(*this, dynamic_value(DT_SYMTAB), size, ELF_T_SYM),
       [&](std::size_t position) { return string_in(names, position); });
  return symbols;
}

std::uint64_t ElfFile::dynamic_value(std::uint64_t tag) const {
  const Segment* dynamic = segment(PT_DYNAMIC);
  if (dynamic == nullptr) return 0;
  const std::uint64_t word = word_size();
  for (std::uint64_t at = dynamic->in_file.begin; word_at(at) != DT_NULL; at += 2 * word) {
    if (word_at(at) == tag) return word_at(at + word);
  }
  return 0;
}

std::vector<Relocation> ElfFile::relocations() const {
  Elf_Data* symbols = table_at(*this, dynamic_value(DT_SYMTAB), bytes_.size(), ELF_T_SYM);
  const ByteView names = bytes_at(dynamic_value(DT_STRTAB));
  std::vector<Relocation> found;
  const auto read = [&](std::uint64_t address, std::uint64_t size, bool has_addends) {
    Elf_Data* table = table_at(*this, address, size, has_addends ? ELF_T_RELA : ELF_T_REL);
    for (int index = 0; const auto entry = relocation_in(table, index); ++index) {
      const auto symbol_index = static_cast<int>(GELF_R_SYM(entry->r_info));
      const auto addend = static_cast<std::uint64_t>(entry->r_addend);
      if (GElf_Sym symbol; symbol_index == 0) {
        found.push_back({entry->r_offset, {}, has_addends ? addend : word_at(entry->r_offset)});
      } else if (gelf_getsym(symbols, symbol_index, &symbol) != nullptr) {
        found.push_back({entry->r_offset, string_in(names, symbol.st_name), addend});
      }
    }
  };
  // A dynamic file need not have sections, and a static program has only sections.
  read(dynamic_value(DT_RELA), dynamic_value(DT_RELASZ), true);
  read(dynamic_value(DT_REL), dynamic_value(DT_RELSZ), false);
  read(dynamic_value(DT_JMPREL), dynamic_value(DT_PLTRELSZ), dynamic_value(DT_PLTREL) == DT_RELA);
  if (header_.e_machine == EM_MIPS) add_global_got(*this, symbols, found);
  if (segment(PT_DYNAMIC) != nullptr) return found;
  for_each_section(handle(), [&](Elf_Scn* /*section*/, const GElf_Shdr& each) {
    if (each.sh_type == SHT_REL || each.sh_type == SHT_RELA) {
      read(each.sh_addr, each.sh_size, each.sh_type == SHT_RELA);
    }
  });
  return found;
}

}  // namespace braid::binary
