#include <braid/executors/library/elf_writer.hpp>

#include <map>

namespace braid::library {
namespace {

constexpr std::uint64_t page_size = 4096;
constexpr std::uint64_t room_for_headers = 512;

struct ProgramHeader {
  std::uint32_t type;
  std::uint32_t flags;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

// The hash function of the System V ABI.
std::uint32_t elf_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const std::uint8_t each : view_of(name)) {
    hash = (hash << 4) + each;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

class ElfWriter {
 public:
  ElfWriter(const Image& image, const Cpu& cpu) : image_(image), cpu_(cpu) {}

  Bytes write() {
    file_.bytes.resize(room_for_headers);
    add_table(PT_INTERP, view_of({image_.loader.c_str(), image_.loader.size() + 1}));
    for (const std::string& name : image_.needed) dynamic_.words({DT_NEEDED, string(name)});
    write_symbols();
    write_versions();
    write_relocations();
    if (cpu_.machine == EM_MIPS) write_mips_got();
    start_table(DT_STRTAB);
    file_.append(view_of(strings_));
    dynamic_.words({DT_STRSZ, strings_.size(), DT_DEBUG, 0, DT_NULL, 0});
    add_table(PT_DYNAMIC, dynamic_.bytes);

    segments_.push_back({PT_LOAD, PF_R | PF_W, 0, Image::tables_address, file_.bytes.size()});
    add_segment(PF_R | PF_X, Image::code_address, image_.code);
    add_segment(PF_R | PF_W, Image::data_address, image_.data);
    segments_.push_back({PT_GNU_STACK, PF_R | PF_W});
    std::ranges::copy(headers(), file_.bytes.begin());
    return std::move(file_.bytes);
  }

 private:
  [[nodiscard]] bool is_wide() const { return cpu_.word_size == 8; }
  [[nodiscard]] Encoder encoder() const { return {cpu_.word_size, cpu_.is_big_endian}; }

  // Adds a string, and returns its position.
  std::uint64_t string(const std::string& text) {
    const std::size_t position = strings_.size();
    strings_ += text + '\0';
    return position;
  }

  void start_table(std::uint64_t tag) {
    file_.align(8);
    dynamic_.words({tag, Image::tables_address + file_.bytes.size()});
  }

  void add_table(std::uint32_t type, ByteView bytes) {
    file_.align(8);
    const std::uint64_t offset = file_.bytes.size();
    segments_.push_back({type, PF_R | PF_W, offset, Image::tables_address + offset, bytes.size()});
    file_.append(bytes);
  }

  void add_segment(std::uint32_t flags, std::uint64_t address, ByteView bytes) {
    file_.align(page_size);
    segments_.push_back({PT_LOAD, flags, file_.bytes.size(), address, bytes.size()});
    file_.append(bytes);
  }

  void write_symbol(const std::string& name, unsigned type, std::uint64_t address) {
    file_.put(4, {string(name)});
    if (!is_wide()) file_.words({address, 0});
    file_.put(1, {ELF64_ST_INFO(STB_GLOBAL, type), 0});
    file_.put(2, {address != 0 ? SHN_ABS + 0U : SHN_UNDEF});
    if (is_wide()) file_.words({address, 0});
  }

  // The first symbol is empty, and those of the slots follow it. The last is one that glibc's
  // start-up code defines. Without it, glibc on i386 and MIPS gives the program its old `stdout`.
  void write_symbols() {
    const std::size_t entry_size = is_wide() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    start_table(DT_SYMTAB);
    dynamic_.words({DT_SYMENT, entry_size});
    file_.append(Bytes(entry_size));
    for (const Image::Slot& slot : image_.slots) write_symbol(slot.import.name, STT_FUNC, 0);
    write_symbol("_IO_stdin_used", STT_OBJECT, Image::data_address);
    // The hash table has one bucket, for that symbol.
    const std::size_t last = image_.slots.size() + 1;
    start_table(DT_HASH);
    file_.put(4, {1, last + 1, last});
    file_.append(Bytes(4 * (last + 1)));
  }

  // Each slot that needs a version gets a number of its own for it.
  void write_versions() {
    std::map<std::string, std::map<std::uint64_t, std::string>> versions_by_library;
    Encoder numbers = encoder();
    numbers.put(2, {VER_NDX_LOCAL});
    for (std::uint64_t next = VER_NDX_GLOBAL + 1; const auto& [import, address] : image_.slots) {
      if (!import.version.empty()) versions_by_library[import.library][next] = import.version;
      numbers.put(2, {import.version.empty() ? VER_NDX_GLOBAL : next++});
    }
    numbers.put(2, {VER_NDX_GLOBAL});
    if (versions_by_library.empty()) return;
    start_table(DT_VERSYM);
    file_.append(numbers.bytes);

    constexpr std::uint64_t entry_size = sizeof(Elf64_Verneed);  // Also that of Elf64_Vernaux.
    start_table(DT_VERNEED);
    dynamic_.words({DT_VERNEEDNUM, versions_by_library.size()});
    for (const auto& [library, versions] : versions_by_library) {
      const bool is_last = library == versions_by_library.rbegin()->first;
      file_.put(2, {VER_NEED_CURRENT, versions.size()});
      file_.put(4, {string(library), entry_size, is_last ? 0 : entry_size * (versions.size() + 1)});
      for (const auto& [number, name] : versions) {
        file_.put(4, {elf_hash(name)});
        file_.put(2, {0, number});
        file_.put(4, {string(name), number == versions.rbegin()->first ? 0 : entry_size});
      }
    }
  }

  // The 64-bit CPUs have addends in their relocations, and the others do not.
  void write_relocations() {
    const std::uint64_t entry_size = is_wide() ? sizeof(Elf64_Rela) : sizeof(Elf32_Rel);
    const std::uint64_t size = entry_size * image_.slots.size();
    if (is_wide()) {
      start_table(DT_RELA);
      dynamic_.words({DT_RELASZ, size, DT_RELAENT, entry_size});
    } else {
      start_table(DT_REL);
      dynamic_.words({DT_RELSZ, size, DT_RELENT, entry_size});
    }
    for (std::uint64_t symbol = 1; const Image::Slot& slot : image_.slots) {
      file_.words({slot.address, symbol++ << (is_wide() ? 32 : 8) | cpu_.relocation});
      if (is_wide()) file_.words({0});
    }
  }

  // The loaders of MIPS look up a symbol for its entry in the GOT, and a relocation only copies it.
  void write_mips_got() {
    constexpr std::uint64_t reserved_entries = 2;
    start_table(DT_PLTGOT);
    file_.words({0, 0x8000'0000});  // That bit offers the second entry to the loader.
    file_.append(Bytes(cpu_.word_size * image_.slots.size()));
    dynamic_.words({DT_MIPS_LOCAL_GOTNO, reserved_entries, DT_MIPS_GOTSYM, 1, DT_MIPS_SYMTABNO,
                    image_.slots.size() + 1});
  }

  Bytes headers() {
    const std::uint64_t size = is_wide() ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    const std::uint64_t entry_size = is_wide() ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    segments_.insert(segments_.begin(), {PT_PHDR, PF_R, size, Image::tables_address + size,
                                         entry_size * (segments_.size() + 1)});
    Encoder out = encoder();
    out.append(view_of(ELFMAG));
    out.put(1, {is_wide() ? ELFCLASS64 + 0U : ELFCLASS32,
                cpu_.is_big_endian ? ELFDATA2MSB + 0U : ELFDATA2LSB, EV_CURRENT});
    out.align(EI_NIDENT);
    out.put(2, {ET_EXEC, cpu_.machine});
    out.put(4, {EV_CURRENT});
    out.words({Image::code_address, size, 0});
    out.put(4, {image_.flags});
    out.put(2, {size, entry_size, segments_.size(), 0, 0, 0});
    for (const ProgramHeader& each : segments_) {
      out.put(4, {each.type});
      if (is_wide()) out.put(4, {each.flags});
      out.words({each.offset, each.address, each.address, each.size, each.size});
      if (!is_wide()) out.put(4, {each.flags});
      out.words({each.type == PT_LOAD ? page_size : cpu_.word_size});
    }
    return std::move(out.bytes);
  }

  const Image& image_;
  const Cpu& cpu_;
  Encoder file_ = encoder();
  Encoder dynamic_ = encoder();
  std::string strings_ = std::string(1, '\0');
  std::vector<ProgramHeader> segments_;
};

}  // namespace

Bytes elf_file_of(const Image& image, const Cpu& cpu) { return ElfWriter(image, cpu).write(); }

}  // namespace braid::library
