#include <braid/base/folder_snapshot.hpp>

#include <unistd.h>

#include <array>
#include <fstream>
#include <optional>

#include <climits>

#include <braid/base/folder_tree.hpp>

namespace braid {
namespace {

constexpr timespec fixed_time{1'767'225'599, 0};  // Just before the emulator's clock starts.

void pin_time(const std::string& path) {
  const std::array times = {fixed_time, fixed_time};
  utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat file{};
  return lstat(path.c_str(), &file) == 0 ? std::optional(file) : std::nullopt;
}

bool is_untouched(const struct stat& file, mode_t mode) {
  return file.st_mode == mode && file.st_mtim.tv_sec == fixed_time.tv_sec &&
         file.st_mtim.tv_nsec == fixed_time.tv_nsec;
}

std::string link_at(const std::string& path) {
  std::array<char, PATH_MAX> text{};
  return readlink(path.c_str(), text.data(), text.size() - 1) > 0 ? text.data() : "";
}

}  // namespace

FolderSnapshot::FolderSnapshot(std::string root, std::string left_alone)
    : root_(std::move(root)), left_alone_(std::move(left_alone)) {
  keep(root_);
}

void FolderSnapshot::keep(const std::string& path) {
  const auto file = status_of(path);
  if (!file || path == left_alone_) return;
  Kept& kept = kept_[path] = {file->st_mode, {}};
  if (S_ISLNK(kept.mode)) kept.contents = link_at(path);
  if (!S_ISDIR(kept.mode) && !S_ISREG(kept.mode)) return;

  watched_.push_back(path);
  pin_time(path);
  if (S_ISDIR(kept.mode)) {
    for (const std::string& name : names_in(path)) keep(std::string(path).append("/").append(name));
  } else {
    kept.contents.resize(static_cast<std::size_t>(file->st_size));
    std::ifstream(path).read(kept.contents.data(), file->st_size);
  }
}

void FolderSnapshot::restore() const {
  for (const std::string& path : watched_) restore(path, kept_.at(path));
}

void FolderSnapshot::restore(const std::string& path, const Kept& kept) const {
  const auto file = status_of(path);
  if (file && is_untouched(*file, kept.mode)) return;
  // What is still of its kind is mended in place, because the target may have it open.
  if (file && (file->st_mode & S_IFMT) != (kept.mode & S_IFMT)) remove_tree(path);
  if (S_ISDIR(kept.mode)) mkdir(path.c_str(), S_IRWXU);
  chmod(path.c_str(), S_IRWXU);
  if (S_ISDIR(kept.mode)) {
    restore_names(path);
  } else {
    std::ofstream(path) << kept.contents;
  }
  chmod(path.c_str(), kept.mode & ALLPERMS);
  pin_time(path);
}

void FolderSnapshot::restore_names(const std::string& folder) const {
  const std::string prefix = folder + "/";
  for (const std::string& name : names_in(folder)) {
    const std::string path = prefix + name;
    if (path != left_alone_ && !kept_.contains(path)) remove_tree(path);
  }
  for (auto each = kept_.lower_bound(prefix); each != kept_.end(); ++each) {
    const auto& [path, kept] = *each;
    if (!path.starts_with(prefix)) break;
    if (!S_ISLNK(kept.mode) || path.find('/', prefix.size()) != std::string::npos) continue;
    if (link_at(path) == kept.contents) continue;
    remove_tree(path);
    if (symlink(kept.contents.c_str(), path.c_str()) != 0) return;
  }
}

bool FolderSnapshot::has_outgrown(std::uint64_t bytes, std::uint64_t files) const {
  std::uint64_t bytes_added = 0;
  std::uint64_t files_added = 0;
  for (std::vector<std::string> unseen = watched_; !unseen.empty();) {
    const std::string path = std::move(unseen.back());
    unseen.pop_back();
    const auto file = status_of(path);
    const auto kept = kept_.find(path);
    if (!file || (kept != kept_.end() && is_untouched(*file, kept->second.mode))) continue;
    bytes_added += static_cast<std::uint64_t>(file->st_blocks) * S_BLKSIZE;
    if (bytes_added > bytes || ++files_added > files) return true;
    for (const std::string& name : names_in(path)) {
      std::string inner = std::string(path).append("/").append(name);
      const auto was = kept_.find(inner);
      // A link may have given way to a copy of what it led to.
      const bool is_new =
          was == kept_.end() || (S_ISLNK(was->second.mode) && link_at(inner).empty());
      if (inner != left_alone_ && is_new) unseen.push_back(std::move(inner));
    }
  }
  return false;
}

}  // namespace braid
