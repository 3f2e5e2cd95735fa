#include <braid/base/whole_file.hpp>

#include <fcntl.h>

#include <system_error>

#include <fmt/core.h>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

// Returns the error, or 0. Some file systems cannot flush, and that is no reason to stop.
int flush(const fs::path& file) {
  const UniqueFd fd(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return fd && fsync(fd.get()) != 0 && errno != EINVAL && errno != ENOTSUP ? errno : 0;
}

int error_of(auto&& write) try {
  write();
  return 0;
} catch (const std::system_error& error) {
  return error.code().value();
}

}  // namespace

DiskFull::DiskFull(const fs::path& folder, int error)
    : std::runtime_error(fmt::format(
          "there is no more room in {} ({}); the results so far are kept, so make room and give "
          "the same command to resume",
          quoted(folder.native()), std::generic_category().message(error))) {}

bool DiskFull::is_meant_by(int error) {
  return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

void fail_to_write(const fs::path& file, int error) {
  if (DiskFull::is_meant_by(error)) throw DiskFull(file.parent_path(), error);
  throw std::system_error(error, std::generic_category(), "cannot write " + quoted(file.native()));
}

void replace_file(const fs::path& folder, const fs::path& file, ByteView contents,
                  Outlasts outlasts) {
  // Outside `queue/`, where a stray name would throw off the count that AFL++ keeps of it.
  const fs::path draft = folder / ".draft";
  const fs::path destination = folder / file;
  int error = error_of([&] { write_file(draft, contents); });
  if (error == 0 && outlasts == Outlasts::power_cut) error = flush(draft);
  if (error == 0) error = error_of([&] { fs::rename(draft, destination); });
  if (error != 0) {
    unlink(draft.c_str());
    fail_to_write(DiskFull::is_meant_by(error) ? draft : destination, error);
  }
  if (outlasts == Outlasts::power_cut) flush_folder(destination.parent_path());
}

void extend_file(const fs::path& file, ByteView contents) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  const int error = error_of([&] { append_to_file(file, contents); });
  if (error == 0) return;
  fs::resize_file(file, absent ? 0 : size, absent);
  fail_to_write(file, error);
}

void flush_folder(const fs::path& folder) {
  if (const int error = flush(folder)) fail_to_write(folder, error);
}

}  // namespace braid
