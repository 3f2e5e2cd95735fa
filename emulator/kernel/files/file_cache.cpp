#include <braid/emulator/kernel/files/file_cache.hpp>

#include <braid/base/files.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t max_files = 1024;
constexpr std::size_t max_bytes = 16 << 20;
constexpr off_t largest_file = 1 << 20;

bool depends_on_process(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/dev/fd") || path.starts_with("/dev/std");
}

}  // namespace

CachedFile* FileCache::find(std::string_view path) {
  const auto known = files_.find(path);
  if (known != files_.end()) return &known->second;
  if (depends_on_process(path) || files_.size() >= max_files) return nullptr;

  CachedFile& file = files_[std::string(path)];
  file.host_path = path;
  file.error = lstat(file.host_path.c_str(), &file.status) == 0 ? 0 : errno;
  file.is_link = file.error == 0 && S_ISLNK(file.status.st_mode);
  if (file.is_link && stat(file.host_path.c_str(), &file.status) != 0) file.error = errno;
  file.is_input = file.error == 0 && input_.is(file.status);
  return &file;
}

bool FileCache::load(CachedFile& file) {
  const off_t size = file.status.st_size;
  if (std::exchange(file.loaded, true) || !S_ISREG(file.status.st_mode) || size == 0 ||
      size > largest_file || bytes_ >= max_bytes) {
    return file.contents.has_value();
  }
  // The kernel's own files, whose contents change, do not have the size that they claim.
  const UniqueFd fd(open(file.host_path.c_str(), O_RDONLY | O_CLOEXEC));
  Bytes contents(static_cast<std::size_t>(size) + 1);
  if (read(fd.get(), contents.data(), contents.size()) != size) return false;
  contents.pop_back();
  bytes_ += contents.size();
  file.contents = std::move(contents);
  return true;
}

bool FileCache::full() const { return files_.size() >= max_files || bytes_ >= max_bytes; }

void FileCache::clear() {
  files_.clear();
  bytes_ = 0;
}

}  // namespace braid::runtime
