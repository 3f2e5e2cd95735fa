#include <braid/emulator/instrument/modules.hpp>

#include <algorithm>
#include <filesystem>
#include <utility>

#include <braid/emulator/bridge/faults.h>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::array runtime_libraries = {"libc",      "libuClibc", "libm",       "libmvec",
                                          "libdl",     "librt",     "libpthread", "libgcc_s",
                                          "libstdc++", "libc++",    "libc++abi",  "libasan",
                                          "libubsan",  "libtsan",   "liblsan"};

bool is_library(std::string_view file_name) {
  return file_name.find(".so") != std::string_view::npos;
}

bool is_runtime_library(std::string_view file_name) {
  return is_loader(file_name) ||
         (is_library(file_name) && std::ranges::any_of(runtime_libraries, [&](const char* name) {
            return abbreviates(name, file_name);
          }));
}

bool leads_to(const fs::path& path, const struct stat* file) {
  struct stat found{};
  return file != nullptr && stat(path.c_str(), &found) == 0 && found.st_dev == file->st_dev &&
         found.st_ino == file->st_ino;
}

std::uint64_t version_of(const struct stat& file) {
  const std::array<std::uint64_t, 5> identity = {file.st_dev, file.st_ino,
                                                 static_cast<std::uint64_t>(file.st_size),
                                                 static_cast<std::uint64_t>(file.st_ctim.tv_sec),
                                                 static_cast<std::uint64_t>(file.st_ctim.tv_nsec)};
  return content_hash(bytes_in(identity));
}

}  // namespace

bool abbreviates(std::string_view name, std::string_view file_name) {
  if (!file_name.starts_with(name)) return false;
  const std::string_view rest = file_name.substr(name.size());
  return rest.empty() || rest[0] == '.' || (rest.size() > 1 && rest[0] == '-' && isdigit(rest[1]));
}

bool is_loader(std::string_view file_name) {
  return is_library(file_name) && (file_name.starts_with("ld-") || file_name.starts_with("ld."));
}

Modules::Modules(protocol::Channel& channel) : channel_(channel) {
  const auto filters = channel.module_filters.filled();
  filters_.assign(filters.begin(), filters.end());
  anonymous_ = enrol("[anonymous]", nullptr);
}

const Modules::Mapping* Modules::find(Address address) const {
  const auto found = std::ranges::find_if(
      mappings_, [&](const Mapping& mapping) { return mapping.pages.contains(address); });
  return found == mappings_.end() ? &anonymous_ : &*found;
}

CodeLocation Modules::location(Address address) const {
  const Mapping* mapping = find(address);
  return CodeLocation{mapping->id} << 32 |
         static_cast<std::uint32_t>(address - mapping->file_start);
}

bool Modules::covers(Address address) const { return find(address)->covered; }

bool Modules::is_c_library(Address address) const { return find(address)->is_c_library; }

void Modules::list_code(protocol::CrashRecord& record) const {
  const std::size_t count = std::min(mappings_.size(), record.mappings.size() - 1);
  for (std::size_t index = 0; index < count; ++index) {
    const Mapping& each = mappings_[index];
    record.mappings[index] = {each.pages.start, each.pages.end, each.file_start, each.id,
                              each.is_runtime ? 1U : 0U};
  }
  const Address vdso = bridge_vdso();
  record.mappings[count] = {vdso, vdso != 0 ? vdso + page_size : 0, 0, anonymous_.id, 1};
  record.mapping_count = static_cast<std::uint32_t>(count + 1);
  record.anonymous_module = anonymous_.id;
}

void Modules::note_opened(std::string_view path) {
  const MemoryLock lock;
  last_opened_ = path;
}

void Modules::note_sought(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  const std::string_view name = path.substr(slash + 1);
  if (slash == std::string_view::npos || !is_library(name) || is_loader(name)) return;
  auto& folders = channel_.control.library_folders;
  const std::string folder(path.substr(0, slash));
  const std::string listed(folders.get());
  if (std::string("\n").append(listed).find('\n' + folder + '\n') == std::string::npos &&
      access(folder.c_str(), F_OK) == 0) {
    folders.set(listed + folder + '\n');
  }
}

void Modules::note_mapped(Pages pages, int protection, int fd, std::uint64_t offset) {
  forget(pages);
  if ((protection & PROT_EXEC) == 0) return;
  if (fd < 0) return wake_or_drop_dormant(pages, nullptr);

  Mapping mapping = describe(fd);
  mapping.pages = pages;
  mapping.file_start = pages.start - offset;
  mapping.can_lie_dormant = (protection & PROT_WRITE) == 0;
  wake_or_drop_dormant(pages, &mapping);
  mappings_.push_back(mapping);
  changed_ = true;
}

void Modules::note_protected(Pages pages) {
  const MemoryLock lock;
  wake_or_drop_dormant(pages, nullptr);
  for (Mapping& mapping : mappings_) {
    if (!(mapping.pages & pages).empty()) mapping.can_lie_dormant = false;
  }
}

void Modules::note_unmapped(Pages pages) {
  const MemoryLock lock;
  forget(pages);
}

void Modules::take_snapshot() {
  for (Mapping& mapping : mappings_) mapping.can_lie_dormant = false;
  at_snapshot_ = mappings_;
  changed_ = false;
}

void Modules::restore(bool keep_translations) {
  if (!std::exchange(changed_, false)) return;
  keeping_code_ = true;
  for (const Mapping& mapping : mappings_) {
    const bool over_snapshot = std::ranges::any_of(
        at_snapshot_, [&](const Mapping& old) { return !(old.pages & mapping.pages).empty(); });
    if (!keep_translations || !mapping.can_lie_dormant || over_snapshot) continue;
    bridge_unmap(mapping.pages.start, mapping.pages.size());
    dormant_.push_back(mapping);
  }
  keeping_code_ = false;
  mappings_ = at_snapshot_;
}

Modules::Mapping Modules::describe(int fd) {
  struct stat file{};
  fstat(fd, &file);
  const std::uint64_t version = version_of(file);
  const auto known = std::ranges::find(known_files_, version, &Mapping::version);
  if (known != known_files_.end()) return *known;

  std::error_code no_proc;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(fd), no_proc);
  Mapping mapping = enrol(no_proc ? last_opened_ : path.native(), &file);
  mapping.version = version;
  if (known_files_.size() < protocol::max_modules) known_files_.push_back(mapping);
  return mapping;
}

Modules::Mapping Modules::enrol(const std::string& path, const struct stat* file) {
  const std::string name = fs::path(path).filename();
  const std::string alias = leads_to(last_opened_, file) ? fs::path(last_opened_).filename() : "";
  const auto names_it = [&](std::string_view wanted) {
    // An absolute `wanted` replaces the folder.
    return abbreviates(wanted, name) || abbreviates(wanted, alias) ||
           leads_to(fs::path(path).parent_path() / wanted, file);
  };

  const bool only_chosen = std::ranges::any_of(filters_, &protocol::ModuleFilter::covers);
  bool chosen = false;
  bool excluded = false;
  for (std::size_t index = 0; index < filters_.size(); ++index) {
    if (!names_it(filters_[index].name.get())) continue;
    (filters_[index].covers ? chosen : excluded) = true;
    channel_.module_filters.items[index].matched = true;
  }

  Mapping mapping;
  mapping.id = static_cast<std::uint32_t>(content_hash(view_of(name))) | 1;
  mapping.is_runtime = is_runtime_library(name);
  mapping.is_c_library = mapping.is_runtime && (is_loader(name) || abbreviates("libc", name) ||
                                                abbreviates("libuClibc", name));
  mapping.covered = !excluded && (only_chosen ? chosen : !mapping.is_runtime);
  const auto listed = channel_.modules.filled();
  if (std::ranges::find(listed, mapping.id, &protocol::Module::id) == listed.end()) {
    if (protocol::Module* module = channel_.modules.claim()) {
      module->id = mapping.id;
      module->covered = mapping.covered;
      module->name.set(name);
      module->path.set(path);
    }
  }
  return mapping;
}

void Modules::forget(Pages pages) {
  for (std::size_t index = mappings_.size(); index-- > 0;) {
    const Mapping old = mappings_[index];
    if ((old.pages & pages).empty()) continue;
    mappings_.erase(mappings_.begin() + static_cast<std::ptrdiff_t>(index));
    for (const Pages rest :
         {Pages{old.pages.start, pages.start}, Pages{pages.end, old.pages.end}}) {
      if (!rest.empty()) mappings_.emplace_back(old).pages = rest;
    }
    changed_ = true;
  }
}

void Modules::wake_or_drop_dormant(Pages pages, const Mapping* arrival) {
  std::erase_if(dormant_, [&](const Mapping& dormant) {
    const Pages both = dormant.pages & pages;
    if (both.empty()) return false;
    const bool same_code =
        arrival != nullptr && arrival->can_lie_dormant && arrival->version == dormant.version &&
        arrival->file_start == dormant.file_start && both.size() == dormant.pages.size();
    if (!same_code) bridge_invalidate_code(dormant.pages.start, dormant.pages.size());
    return true;
  });
}

}  // namespace braid::runtime
