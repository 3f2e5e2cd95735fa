#include <braid/emulator/instrument/modules.hpp>

#include <algorithm>
#include <filesystem>
#include <utility>

#include <braid/emulator/bridge/faults.h>
#include <braid/emulator/bridge/programs.h>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;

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

// A file system's clock may be coarse, so a file that has just changed can do so again unnoticed.
bool has_settled(const struct stat& file) {
  return std::abs(time(nullptr) - file.st_ctim.tv_sec) > 1;
}

}  // namespace

Modules::Modules(protocol::Channel& channel) : channel_(channel) {
  const auto filters = channel.module_filters.filled();
  filters_.assign(filters.begin(), filters.end());
  anonymous_ = enrol("[anonymous]", nullptr);
}

const Modules::Mapping& Modules::mapping_at(Address address) const {
  const auto found = std::ranges::find_if(
      mappings_, [&](const Mapping& mapping) { return mapping.pages.contains(address); });
  return found == mappings_.end() ? anonymous_ : *found;
}

CodeLocation Modules::location(Address address) const {
  const Mapping& mapping = mapping_at(address);
  return CodeLocation{mapping.id} << 32 | static_cast<std::uint32_t>(address - mapping.file_start);
}

CodeLocation Modules::place_in_file(Address address) const {
  const Mapping& mapping = mapping_at(address);
  return CodeLocation{mapping.path_id} << 32 |
         static_cast<std::uint32_t>(address - mapping.file_start);
}

std::optional<Address> Modules::address_of(CodeLocation place_in_file) const {
  const auto found = std::ranges::find(mappings_, place_in_file >> 32, &Mapping::path_id);
  if (found == mappings_.end()) return std::nullopt;
  return found->file_start + static_cast<std::uint32_t>(place_in_file);
}

bool Modules::has_file_of(CodeLocation place_in_file) const {
  return std::ranges::count(mappings_, place_in_file >> 32, &Mapping::path_id) > 0;
}

bool Modules::covers(Address address) const { return mapping_at(address).covered; }

bool Modules::is_c_library(Address address) const { return mapping_at(address).is_c_library; }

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

  struct stat file{};
  fstat(fd, &file);
  Mapping mapping = describe(fd, file);
  mapping.space = space_;
  mapping.pages = pages;
  mapping.file_start = pages.start - offset;
  mapping.can_lie_dormant = (protection & PROT_WRITE) == 0 && has_settled(file);
  wake_or_drop_dormant(pages, &mapping);
  mappings_.push_back(mapping);
  changed_ = true;
}

// A loader may map a whole library as code, and then take that back for the gaps in it.
void Modules::note_protected(Pages pages, int protection) {
  const MemoryLock lock;
  if ((protection & PROT_EXEC) != 0) wake_or_drop_dormant(pages, nullptr);
  for (std::size_t index = mappings_.size(); index-- > 0;) {
    if (!(mappings_[index].pages & pages).empty()) mappings_[index].is_original = false;
    Mapping changed = mappings_[index];
    changed.pages = changed.pages & pages;
    if (changed.pages.empty() || !std::exchange(changed.can_lie_dormant, false)) continue;
    forget(changed.pages);
    mappings_.push_back(changed);
  }
}

void Modules::note_unmapped(Pages pages) {
  const MemoryLock lock;
  forget(pages);
}

// A call through a pointer that is left dangling must still fault.
void Modules::unload(Pages pages) {
  if (has_links_between_) return;
  for (const Mapping& mapping : mappings_) {
    if ((mapping.pages & pages).size() == mapping.pages.size() && lay_dormant(mapping)) {
      bridge_forget_jumps_into(mapping.pages.start, mapping.pages.size());
    }
  }
}

void Modules::note_link(Address from, Address to) {
  if (page_floor(from) == page_floor(to)) return;
  const Mapping& target = mapping_at(to);
  if ((target.can_lie_dormant || target.is_original) && !target.pages.contains(from))
    has_links_between_ = true;
}

void Modules::take_snapshot() {
  for (Mapping& mapping : mappings_) {
    mapping.is_original = std::exchange(mapping.can_lie_dormant, false);
  }
  at_snapshot_ = mappings_;
  changed_ = false;
}

PageSet Modules::restore(bool keep_translations) {
  PageSet kept;
  if (!std::exchange(changed_, false)) return kept;
  std::erase_if(dormant_, [&](const Mapping& mapping) {
    if (mapping.is_original && keep_translations) kept.insert(mapping.pages);
    return mapping.is_original;
  });
  for (const Mapping& mapping : mappings_) {
    if (keep_translations && !mapping.is_original) lay_dormant(mapping);
  }
  mappings_ = at_snapshot_;
  return kept;
}

// Unmaps it, if its translations can stay.
bool Modules::lay_dormant(const Mapping& mapping) {
  const bool over_snapshot = std::ranges::any_of(
      at_snapshot_, [&](const Mapping& old) { return !(old.pages & mapping.pages).empty(); });
  if (!mapping.is_original && (!mapping.can_lie_dormant || over_snapshot)) return false;
  keep_code([&] { bridge_unmap(mapping.pages.start, mapping.pages.size()); });
  dormant_.push_back(mapping);
  return true;
}

// Code that can never be woken lies dormant too, because dropping it is dear and seldom needed.
void Modules::leave_program() {
  PageSet known;
  for (const Mapping& mapping : std::exchange(mappings_, {})) {
    if (!mapping.can_lie_dormant) continue;
    dormant_.push_back(mapping);
    known.insert(mapping.pages);
  }
  for (const Region& region : guest_regions()) {
    if ((region.protection & PROT_EXEC) == 0) continue;
    known.each_gap(region, [&](Pages rest) {
      dormant_.push_back({.pages = rest, .space = space_, .path = {}});
    });
  }
}

// Programs that have to share a space are only slower.
std::uint8_t Modules::space_for(std::string_view program) {
  const std::uint64_t hash = content_hash(view_of(program));
  auto& programs = channel_.executed_programs;
  const auto known = programs.filled();
  const auto found = std::ranges::find(known, hash);
  std::uint64_t* const place = found != known.end() ? &*found : programs.claim();
  if (place == nullptr) return static_cast<std::uint8_t>(1 + hash % programs.items.size());
  *place = hash;
  return static_cast<std::uint8_t>(1 + place - programs.items.data());
}

void Modules::enter_space(std::uint8_t space) {
  space_ = space;
  bridge_set_code_space(space);
}

// What has been learnt is never dropped for a newcomer, and a file is learnt at only a few places.
// Otherwise runs that differ in what they load could fill the buffer of translated code.
Pages Modules::pages_to_learn(const protocol::CodeMapping& wanted, int fd) {
  constexpr std::ptrdiff_t most_places = 4;
  struct stat file{};
  if (fstat(fd, &file) != 0 || version_of(file) != wanted.version || !has_settled(file) ||
      (wanted.start | wanted.end | wanted.file_start) % page_size != 0 ||
      wanted.end > bridge_layout.end || wanted.start - wanted.file_start >= INT32_MAX) {
    return {};
  }
  const Address end_of_file = wanted.file_start + page_ceiling(static_cast<Address>(file.st_size));
  const Pages pages{wanted.start, std::min(wanted.end, end_of_file)};

  std::ptrdiff_t places = 0;
  for (const Mapping& old : dormant_) {
    if (old.space != space_) continue;
    const bool same_file = old.version == wanted.version;
    const Pages both = old.pages & pages;
    if (same_file && old.file_start == wanted.file_start && both.size() == old.pages.size())
      continue;
    if (!both.empty() || (same_file && ++places == most_places)) return {};
  }
  const auto is_in_the_way = [&](const Mapping& live) {
    return live.space == space_ && !(live.pages & pages).empty();
  };
  if (pages.empty() || std::ranges::any_of(mappings_, is_in_the_way) ||
      (space_ == 0 && bridge_find_free_range(pages.start, pages.size()) != pages.start)) {
    return {};
  }

  // The worker may have known the file by a link's name, which decides whether it is covered.
  std::ignore = describe(fd, file);
  const auto known = std::ranges::find(known_files_, wanted.version, &Mapping::version);
  if (known == known_files_.end()) return {};
  known->covered = wanted.covered;
  return pages;
}

void Modules::end_borrowing() {
  std::ranges::copy_if(mappings_, std::back_inserter(dormant_), &Mapping::can_lie_dormant);
  mappings_ = at_snapshot_;
  changed_ = false;
}

Modules::Mapping Modules::describe(int fd, const struct stat& file) {
  const std::uint64_t version = version_of(file);
  const auto known = std::ranges::find(known_files_, version, &Mapping::version);
  if (known != known_files_.end()) return *known;

  std::error_code no_proc;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(fd), no_proc);
  Mapping mapping = enrol(no_proc ? last_opened_ : path.native(), &file);
  mapping.version = version;
  if (known_files_.size() >= protocol::max_modules) return mapping;
  mapping.path = *paths_.insert(path).first;
  return known_files_.emplace_back(mapping);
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
  mapping.path_id = static_cast<std::uint32_t>(content_hash(view_of(path)));
  mapping.is_runtime = belongs_to_runtime(name);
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
    if (both.empty() || dormant.space != space_) return false;
    const bool same_code =
        arrival != nullptr && arrival->can_lie_dormant && arrival->version == dormant.version &&
        arrival->file_start == dormant.file_start && both.size() == dormant.pages.size();
    if (!same_code) bridge_invalidate_code(dormant.pages.start, dormant.pages.size());
    return true;
  });
}

}  // namespace braid::runtime
