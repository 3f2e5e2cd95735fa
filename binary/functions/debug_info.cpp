#include <braid/binary/functions/debug_info.hpp>

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <limits>

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace braid::binary {
namespace {

namespace fs = std::filesystem;

// What a module says of its debug file. Any part may be empty.
struct DebugLink {
  ByteView build_id;
  std::string name;
  std::uint32_t crc = 0;

  [[nodiscard]] bool matches(const ElfFile& file) const {
    if (build_id.empty()) {
      boost::crc_32_type sum;
      sum.process_bytes(file.bytes().data(), file.bytes().size());
      return sum.checksum() == crc;
    }
    const void* id = nullptr;
    return dwelf_elf_gnu_build_id(file.handle(), &id) == std::ssize(build_id) &&
           std::memcmp(id, build_id.data(), build_id.size()) == 0;
  }

  // /usr/lib/debug is tried under every folder above the module, so a sysroot's own is found too.
  [[nodiscard]] std::vector<fs::path> candidates(const fs::path& folder) const {
    std::vector<fs::path> paths;
    if (!name.empty()) paths = {folder / name, folder / ".debug" / name};
    for (fs::path root = folder;; root = root.parent_path()) {
      const fs::path store = root / "usr/lib/debug";
      if (!build_id.empty()) {
        paths.push_back(store / fmt::format(".build-id/{:02x}/{:02x}.debug", build_id[0],
                                            fmt::join(build_id.subspan(1), "")));
      }
      if (!name.empty()) paths.push_back(store / folder.lexically_relative(root) / name);
      if (!root.has_relative_path()) return paths;
    }
  }
};

// Returns a descriptor that libdw will own, or -1.
int open_for_libdw(const fs::path& path) {
  return fcntl(open_regular_file(path).get(), F_DUPFD_CLOEXEC, 0);
}

// This replaces libdw's own search, which would go on to ask a debuginfod server.
int open_debug_file(Dwfl_Module* module, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                    const char* path, const char* link_name, GElf_Word crc, char** found_path) {
  Dwarf_Addr bias = 0;
  dwfl_module_info(module, nullptr, nullptr, nullptr, &bias, nullptr, nullptr, nullptr);
  // Once the DWARF is open, the request is for a file shared through dwz. libdw finds that itself.
  if (bias != std::numeric_limits<Dwarf_Addr>::max() || path == nullptr) return -1;

  const unsigned char* id = nullptr;
  GElf_Addr id_address = 0;
  const int id_size = std::max(dwfl_module_build_id(module, &id, &id_address), 0);
  const DebugLink link{
      {id, static_cast<std::size_t>(id_size)}, link_name != nullptr ? link_name : "", crc};
  std::error_code absent;
  for (const fs::path& each : link.candidates(fs::absolute(path, absent).parent_path())) {
    const ElfFile file(each);
    if (!file.is_loadable() || fs::equivalent(each, path, absent) || !link.matches(file)) continue;
    *found_path = strdup(each.c_str());
    return open_for_libdw(each);
  }
  return -1;
}

constexpr Dwfl_Callbacks callbacks = {nullptr, open_debug_file, nullptr, nullptr};

}  // namespace

DebugInfo::DebugInfo(const std::string& path, const ElfFile& elf)
    : elf_(elf), session_(dwfl_begin(&callbacks), dwfl_end) {
  const int file = elf.is_loadable() && session_ ? open_for_libdw(path) : -1;
  if (file < 0) return;
  module_ = dwfl_report_elf(session_.get(), "", path.c_str(), file, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) close(file);
}

std::vector<Symbol> DebugInfo::symbols() const {
  std::vector<Symbol> symbols;
  const int count = module_ != nullptr ? dwfl_module_getsymtab(module_) : 0;
  for (int index = 1; index < count; ++index) {
    GElf_Sym entry;
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module_, index, &entry, &address, nullptr, nullptr, nullptr);
    if (name == nullptr || *name == '\0' || entry.st_shndx == SHN_UNDEF) continue;
    symbols.push_back(elf_.symbol_from(name, entry));
  }
  return symbols;
}

Dwarf* DebugInfo::dwarf() const {
  Dwarf_Addr bias = 0;
  return module_ != nullptr ? dwfl_module_getdwarf(module_, &bias) : nullptr;
}

}  // namespace braid::binary
