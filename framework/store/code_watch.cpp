#include <braid/framework/store/code_watch.hpp>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <braid/base/text.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid::framework {
namespace {

auto ordered(timespec time) { return std::pair(time.tv_sec, time.tv_nsec); }

// "libz" of "/lib/libz.so.1.2".
std::string stem_of(const std::filesystem::path& library) {
  const std::string name = library.filename();
  return name.substr(0, name.find('.'));
}

std::runtime_error change_of(const std::string& path, std::string_view what) {
  return std::runtime_error(fmt::format(
      "{} has been {} while the campaign ran; the results so far are kept, so give the same "
      "command to resume once the file is in place",
      quoted(path), what));
}

}  // namespace

std::vector<std::string> Libraries::remove_changed() {
  std::vector<std::string> paths;
  std::erase_if(files, [&](const Library& library) {
    const bool changed = hash_of_program(library.path) != library.hash;
    if (changed) paths.push_back(library.path);
    return changed;
  });
  return paths;
}

CodeWatch::CodeWatch(const Session& session, Libraries earlier)
    : session_(session), earlier_(std::move(earlier)) {
  clock_gettime(CLOCK_REALTIME, &start_);
}

void CodeWatch::look(const std::vector<std::string>& files) {
  for (auto& [path, file] : files_) look_again(path, file);
  for (const std::string& path : files) {
    struct stat status{};
    if (files_.contains(path) || stat(path.c_str(), &status) != 0) continue;
    // A file that is newer than the session is assumed to be one that the runs create themselves.
    if (ordered(status.st_ctim) > ordered(start_)) continue;
    const std::uint64_t hash = hash_of_program(path);
    files_.emplace(path, Watched{status, hash, Fate::intact});
    const auto is_namesake = [&](const Libraries::Library& old) {
      return old.hash != hash && old.path != path && stem_of(old.path) == stem_of(path);
    };
    const auto old = std::ranges::find_if(earlier_.files, is_namesake);
    if (old != earlier_.files.end() && !std::ranges::count(files, old->path)) {
      session_.notice(fmt::format("the target has changed: it now loads {} in place of {}",
                                  quoted(path), quoted(old->path)));
      earlier_.files.erase(old);
    }
  }
}

void CodeWatch::look_again(const std::string& path, Watched& file) const {
  struct stat now{};
  const bool exists = stat(path.c_str(), &now) == 0;
  const bool same_file = now.st_dev == file.status.st_dev && now.st_ino == file.status.st_ino;
  if (exists && same_file && file.fate <= Fate::touched) {
    if (ordered(now.st_mtim) == ordered(file.status.st_mtim) &&
        now.st_size == file.status.st_size) {
      return;
    }
    file.status = now;
    file.fate = Fate::touched;
    if (hash_of_program(path) != file.hash) throw change_of(path, "written over");
    return;
  }
  const Fate fate = exists ? Fate::replaced : Fate::removed;
  if (std::exchange(file.fate, fate) > Fate::touched) return;
  session_.notice(fmt::format(
      "warning: {} has been {}; the campaign goes on with the build that it has loaded, until you "
      "stop it and resume",
      quoted(path), exists ? "replaced" : "removed"));
}

bool CodeWatch::in_doubt() const {
  return std::ranges::any_of(files_, [](auto& each) { return each.second.fate == Fate::touched; });
}

void CodeWatch::settle_doubt(bool works) {
  for (auto& [path, file] : files_) {
    if (file.fate != Fate::touched) continue;
    if (!works) throw change_of(path, "written over");
    file.fate = Fate::intact;
  }
}

void CodeWatch::stop_if_removed() const {
  for (const auto& [path, file] : files_) {
    if (file.fate == Fate::removed) throw change_of(path, "removed");
  }
}

Libraries CodeWatch::libraries() const {
  Libraries libraries = earlier_;
  std::erase_if(libraries.files, [&](const auto& old) { return files_.contains(old.path); });
  for (const auto& [path, file] : files_) {
    if (file.hash != session_.program_hash) libraries.files.push_back({path, file.hash});
  }
  return libraries;
}

}  // namespace braid::framework
