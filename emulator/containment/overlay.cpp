#include <braid/emulator/containment/overlay.hpp>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/base/path_text.hpp>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;
using Layer = Place::Layer;

constexpr int max_links = 40;  // The kernel's limit.
constexpr std::size_t max_copied_names = 4096;

// Stands in a folder's copy for all that has not been copied, so that the kernel finds it not
// empty.
constexpr std::string_view uncopied_contents = "/(not copied under Braid)";

// 0 if there is nothing there.
mode_t type_of(const std::string& path) {
  struct stat file{};
  return lstat(path.c_str(), &file) == 0 ? file.st_mode & S_IFMT : 0;
}

std::string link_at(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored);
}

// What a descriptor's link under /proc says if its file has no path.
bool is_nameless(std::string_view link) {
  return link.ends_with(" (deleted)") || (!link.starts_with('/') && link.ends_with(']'));
}

void mark_removal(const std::string& copy) {
  std::error_code still_there;
  fs::create_symlink(removed_mark, copy, still_there);
}

int copy_real_file(const Place& place, const std::string& copy, bool with_contents) {
  if (place.type == S_IFLNK) {
    return symlink(link_at(place.name).c_str(), copy.c_str()) == 0 ? 0 : errno;
  }
  std::error_code error;
  if (with_contents) {
    if (fs::copy_file(place.name, copy, error)) {
      fs::last_write_time(copy, fs::last_write_time(place.name, error), error);
    }
    return error.value();
  }
  const auto mode = static_cast<mode_t>(fs::status(place.name, error).permissions());
  const UniqueFd file(open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0));
  return file && fchmod(file.get(), mode & ACCESSPERMS) == 0 ? 0 : errno;
}

// The overlay has to be able to write into the copy.
int copy_attributes(const std::string& folder, const std::string& copy) {
  std::error_code error;
  fs::permissions(copy, fs::status(folder, error).permissions() | fs::perms::owner_all, error);
  fs::last_write_time(copy, fs::last_write_time(folder, error), error);
  return error.value();
}

// If the rest of a path cannot be walked from here, this is where it leads.
bool ends_walk(Place& folder, const std::string& rest, Overlay::Links links) {
  if (folder.type != S_IFDIR) {
    folder.error = folder.layer == Layer::none ? ENOENT : ENOTDIR;
    return true;
  }
  if (folder.name != "/proc" || links == Overlay::Links::all) return false;
  folder.name += rest;
  return true;
}

}  // namespace

bool Overlay::marks_removal(const std::string& copy) { return link_at(copy) == removed_mark; }

Place Overlay::find(PathAt path, bool follow, Links links) {
  bool via_overlay = false;
  std::string rest = start_of(path, via_overlay);
  if (rest.empty() && !via_overlay) return {.name = {}, .error = EBADF};
  std::vector<Place> trail(1);
  for (int followed = 0; rest.find_first_not_of('/') != std::string::npos;) {
    Place& folder = trail.back();
    if (ends_walk(folder, rest, links)) break;
    const std::string part = next_part(rest);
    if (part == ".." && trail.size() > 1) trail.pop_back();
    if (part == "." || part == "..") continue;

    Place next = step(folder, part);
    // It stands for "/", so a target that emptied its scratch directory would go on from there.
    if (next.name == folder_) return {.name = {}, .error = ENOENT, .via_overlay = true};
    via_overlay = via_overlay || next.layer == Layer::own || next.hides_real;
    const std::string target = follow || !rest.empty() ? link_target(folder, next) : "";
    if (target.empty()) {
      trail.push_back(std::move(next));
      continue;
    }
    if (++followed > max_links) {
      next.error = ELOOP;
      next.via_overlay = via_overlay;
      return next;
    }
    rest.insert(0, target);
    rest = start_of({AT_FDCWD, rest.c_str()}, via_overlay);
    trail.resize(1);
  }
  Place& found = trail.back();
  if (found.name.empty()) found.name.push_back('/');
  found.via_overlay = via_overlay;
  return std::move(found);
}

// Absolute. Empty if the place is no link, or if it turns out to be nameless.
std::string Overlay::link_target(const Place& folder, Place& place) const {
  if (place.type != S_IFLNK) return {};
  const std::string link = link_at(on_host(place));
  if (place.name.starts_with("/proc/") && is_nameless(link)) {
    place.layer = Layer::nameless;
    return {};
  }
  return link.starts_with('/') ? link : folder.name + "/" + link;
}

// A working directory or a descriptor may itself be in the overlay. Empty if it is neither.
std::string Overlay::start_of(PathAt path, bool& via_overlay) const {
  std::string start = path.name;
  if (!start.starts_with('/')) {
    const std::string base = PathAt{path.directory, ""}.absolute();
    if (base.empty()) return {};
    start.insert(0, base + "/");
  }
  if (start.size() <= folder_.size() + 1 || !is_under(start, folder_)) return start;
  via_overlay = true;
  return start.substr(folder_.size());
}

Place Overlay::step(const Place& folder, const std::string& part) const {
  Place next{.name = folder.name + "/" + part};
  const mode_t real = folder.layer == Layer::real ? type_of(next.name) : 0;
  const mode_t own = in_use() ? type_of(copy_of(next)) : 0;
  if (own == 0 || (own == S_IFDIR && real == S_IFDIR)) {
    next.layer = real == 0 ? Layer::none : Layer::real;
    next.type = real;
    return next;
  }
  const bool removed = own == S_IFLNK && real != 0 && marks_removal(copy_of(next));
  next.layer = removed ? Layer::none : Layer::own;
  next.type = removed ? 0 : own;
  next.hides_real = real != 0;
  return next;
}

int Overlay::prepare(const Place& place, bool with_contents) {
  in_use_ = true;
  if (place.layer == Layer::own) return 0;
  const std::string copy = copy_of(place);
  if (place.hides_real) return unlink(copy.c_str()) == 0 || errno == ENOENT ? 0 : errno;
  if (!make_folders(place.type == S_IFDIR ? copy : copy.substr(0, copy.rfind('/')))) return errno;
  if (place.layer == Layer::none || place.type == S_IFDIR) return 0;
  // The call's other path may be a folder that it has been copied with.
  return type_of(copy) != 0 ? 0 : copy_real_file(place, copy, with_contents);
}

std::vector<Place> Overlay::real_contents(const Place& folder) const {
  std::vector<Place> contents;
  for (const std::string& name : names_in(folder.name)) {
    Place inner = step(folder, name);
    if (inner.layer == Layer::real) contents.push_back(std::move(inner));
  }
  return contents;
}

std::optional<std::uint64_t> Overlay::size_of_contents(const Place& folder) const {
  std::uint64_t size = 0;
  std::size_t names = 0;
  for (std::vector<Place> unseen = {folder}; !unseen.empty();) {
    const Place place = std::move(unseen.back());
    unseen.pop_back();
    if (++names > max_copied_names || is_under(folder_, place.name)) return std::nullopt;
    std::error_code unreadable;
    if (place.type == S_IFREG) size += fs::file_size(place.name, unreadable);
    if (place.type == S_IFDIR) std::ranges::move(real_contents(place), std::back_inserter(unseen));
    const bool copyable =
        place.type == S_IFLNK ||
        ((place.type == S_IFREG || place.type == S_IFDIR) && access(place.name.c_str(), R_OK) == 0);
    if (unreadable || !copyable) return std::nullopt;
  }
  return size;
}

int Overlay::prepare_folder(const Place& folder, bool with_contents) {
  if (const int error = prepare(folder, false); error != 0) return error;
  const std::string copy = copy_of(folder);
  const std::vector<std::string> own = names_in(copy);
  const auto is_mark = [&](const std::string& name) { return marks_removal(copy + '/' + name); };
  if (std::ranges::all_of(own, is_mark) && real_contents(folder).empty()) {
    for (const std::string& name : own) unlink((copy + '/').append(name).c_str());
  } else if (!with_contents) {
    mark_removal(copy + std::string(uncopied_contents));
  } else {
    return copy_folder(folder);
  }
  return with_contents ? copy_attributes(folder.name, copy) : 0;
}

int Overlay::copy_folder(const Place& folder) const {
  const std::string copy = copy_of(folder);
  if (!make_folders(copy)) return errno;
  for (const Place& inner : real_contents(folder)) {
    const int error =
        inner.type == S_IFDIR ? copy_folder(inner) : copy_real_file(inner, copy_of(inner), true);
    if (error != 0) return error;
  }
  return copy_attributes(folder.name, copy);
}

// After a success, the copy holds all that the folder is to show. So it does if it is empty.
void Overlay::settle_folder(const Place& place, bool succeeded) const {
  const std::string copy = copy_of(place);
  const bool was_real_folder = place.layer == Layer::real && place.type == S_IFDIR;
  if (type_of(copy) != S_IFDIR) {
    if (was_real_folder) mark_removal(copy);
    return;
  }
  if (was_real_folder && unlink((copy + std::string(uncopied_contents)).c_str()) == 0) return;
  if (succeeded || (was_real_folder && names_in(copy).empty())) {
    hide_real_names(place.name, place.layer == Layer::real || place.hides_real);
  }
}

// The marks that a folder has brought from its old place are for other files.
void Overlay::hide_real_names(const std::string& name, bool has_real) const {
  const std::string copy = folder_ + name + '/';
  has_real = has_real && type_of(name) == S_IFDIR;
  for (const std::string& inner : names_in(copy)) {
    if (marks_removal(copy + inner)) unlink((copy + inner).c_str());
    if (type_of(copy + inner) == S_IFDIR) hide_real_names((name + '/').append(inner), has_real);
  }
  if (!has_real) return;
  for (const std::string& inner : names_in(name)) mark_removal(copy + inner);
}

// They stand for real folders, so the target's umask does not apply.
bool Overlay::make_folders(const std::string& folder) const {
  if (type_of(folder) == S_IFDIR) return true;
  if (folder != folder_ && !make_folders(folder.substr(0, folder.rfind('/')))) return false;
  return (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) &&
         chmod(folder.c_str(), S_IRWXU) == 0;
}

void Overlay::settle(const Place& place, bool succeeded) const {
  const std::string copy = copy_of(place);
  const bool copied = place.layer == Layer::real && place.type != S_IFDIR;
  if (copied && !succeeded) {
    unlink(copy.c_str());
  } else if (copied || place.hides_real) {
    mark_removal(copy);
  }
}

}  // namespace braid::runtime
