#include <braid/emulator/containment/overlay.hpp>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/base/path_text.hpp>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;
using Layer = Place::Layer;

constexpr int max_links = 40;  // The kernel's limit.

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
  if (own == 0 || real == S_IFDIR) {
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
  if (place.hides_real) return unlink(copy.c_str()) == 0 ? 0 : errno;
  if (!make_folders(place.type == S_IFDIR ? copy : copy.substr(0, copy.rfind('/')))) return errno;
  if (place.layer == Layer::none || place.type == S_IFDIR) return 0;
  return copy_real_file(place, copy, with_contents);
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
    std::error_code still_there;
    fs::create_symlink(removed_mark, copy, still_there);
  }
}

}  // namespace braid::runtime
