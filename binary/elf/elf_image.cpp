#include <braid/binary/elf/elf_image.hpp>

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include <braid/binary/elf/debug_file.hpp>

namespace braid::detail {
namespace {

// In place of libdw's own search, which would go on to ask a debuginfod server.
int open_debug_file(Dwfl_Module* module, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                    const char* path, const char* link, GElf_Word link_crc, char** found_path) {
  Dwarf_Addr bias = 0;
  dwfl_module_info(module, nullptr, nullptr, nullptr, &bias, nullptr, nullptr, nullptr);
  // With the DWARF open, this is about a file shared through dwz, which libdw finds by itself.
  if (bias != std::numeric_limits<Dwarf_Addr>::max() || path == nullptr) return -1;

  const unsigned char* id = nullptr;
  GElf_Addr id_address = 0;
  const int id_size = std::max(dwfl_module_build_id(module, &id, &id_address), 0);
  const std::string found = find_debug_file(
      path, {{id, static_cast<std::size_t>(id_size)}, link != nullptr ? link : "", link_crc});
  const UniqueFd file = open_regular_file(found);
  if (!file) return -1;
  *found_path = strdup(found.c_str());
  return duplicate(file);
}

constexpr Dwfl_Callbacks callbacks = {nullptr, open_debug_file, nullptr, nullptr};

std::optional<InstructionSet> set_of_machine(unsigned machine) {
  switch (machine) {
    case EM_X86_64:
      return InstructionSet::x86_64;
    case EM_386:
      return InstructionSet::x86_32;
    case EM_ARM:
      return InstructionSet::arm;
    case EM_AARCH64:
      return InstructionSet::aarch64;
    default:
      return std::nullopt;
  }
}

}  // namespace

ElfImage::ElfImage(std::string path)
    : path_(std::move(path)), session_(dwfl_begin(&callbacks), dwfl_end) {
  const UniqueFd file = open_regular_file(path_);
  if (!file || !session_) return;
  const int handed_over = duplicate(file);
  Dwfl_Module* module = dwfl_report_elf(session_.get(), "", path_.c_str(), handed_over, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module == nullptr) {
    close(handed_over);
    return;
  }

  GElf_Addr bias = 0;
  GElf_Ehdr header;
  Elf* elf = dwfl_module_getelf(module, &bias);
  if (elf == nullptr || gelf_getehdr(elf, &header) == nullptr ||
      header.e_ident[EI_DATA] != ELFDATA2LSB ||
      (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
    return;
  }
  module_ = module;
  elf_ = elf;
  std::size_t size = 0;
  const char* start = elf_rawfile(elf_, &size);
  bytes_ = view_of({start, std::min<std::size_t>(size, std::numeric_limits<std::uint32_t>::max())});
  set_ = set_of_machine(header.e_machine);
  word_size_ = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  entry_ = header.e_entry;
  read_segments();
  read_sections();
}

void ElfImage::read_segments() {
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(elf_, index, &header) != nullptr; ++index) {
    if (header.p_offset > bytes_.size()) continue;
    const std::uint64_t size = std::min(header.p_filesz, bytes_.size() - header.p_offset);
    segments_.push_back({header.p_type,
                         header.p_flags,
                         header.p_offset,
                         {header.p_vaddr, std::max(header.p_vaddr, header.p_vaddr + size)},
                         header.p_memsz});
  }
}

void ElfImage::read_sections() {
  std::size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  for (Elf_Scn* each = elf_nextscn(elf_, nullptr); each != nullptr;
       each = elf_nextscn(elf_, each)) {
    GElf_Shdr header;
    if (gelf_getshdr(each, &header) == nullptr || (header.sh_flags & SHF_ALLOC) == 0) continue;
    const char* name = elf_strptr(elf_, names, header.sh_name);
    const std::uint64_t size = std::min(header.sh_size, bytes_at(header.sh_addr).size());
    sections_.push_back({name != nullptr ? name : "", {header.sh_addr, header.sh_addr + size}});
    if ((header.sh_flags & SHF_EXECINSTR) != 0) code_.push_back(sections_.back());
  }
  if (!code_.empty()) return;
  for (const Segment& each : segments_) {
    if (each.type == PT_LOAD && (each.flags & PF_X) != 0) code_.push_back({"", each.in_file});
  }
}

const ElfImage::Segment* ElfImage::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found != segments_.end() ? &*found : nullptr;
}

std::optional<AddressRange> ElfImage::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? std::optional(found->range) : std::nullopt;
}

const ElfImage::Section* ElfImage::code_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      code_, [&](const Section& each) { return each.range.contains(address); });
  return found != code_.end() ? &*found : nullptr;
}

std::optional<std::uint64_t> ElfImage::address_of(std::uint64_t offset) const {
  for (const Segment& each : segments_) {
    const std::uint64_t address = each.in_file.begin + (offset - each.offset);
    if (each.type == PT_LOAD && each.in_file.contains(address)) return address;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> ElfImage::offset_at(std::uint64_t address) const {
  const ByteView bytes = bytes_at(address);
  if (bytes.empty()) return std::nullopt;
  return static_cast<std::uint32_t>(bytes.data() - bytes_.data());
}

ByteView ElfImage::bytes_at(std::uint64_t address) const {
  for (const Segment& each : segments_) {
    if (each.type != PT_LOAD || !each.in_file.contains(address)) continue;
    return bytes_.subspan(each.offset + (address - each.in_file.begin), each.in_file.end - address);
  }
  return {};
}

std::vector<ElfImage::Symbol> ElfImage::symbols() const {
  std::vector<Symbol> symbols;
  const int count = module_ != nullptr ? dwfl_module_getsymtab(module_) : 0;
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module_, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name == nullptr || *name == '\0' || symbol.st_shndx == SHN_UNDEF) continue;
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    symbols.push_back({name, symbol.st_value, symbol.st_size,
                       type == STT_FUNC || type == STT_GNU_IFUNC,
                       GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return symbols;
}

Dwarf* ElfImage::dwarf() const {
  Dwarf_Addr bias = 0;
  return module_ != nullptr ? dwfl_module_getdwarf(module_, &bias) : nullptr;
}

}  // namespace braid::detail
