#include <braid/base/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& file, int error) {
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", verb, quoted(file.native())));
}

void write_with(int flags, const std::filesystem::path& file, ByteView contents) {
  const UniqueFd fd(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (!fd) fail("write", file, errno);
  while (!contents.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(fd.get(), contents.data(), contents.size()));
    if (written < 0) fail("write", file, errno);
    contents = contents.subspan(static_cast<std::size_t>(written));
  }
  // A network's file system may report a full disk only when the file is closed.
  if (const int copy = dup(fd.get()); copy >= 0 && close(copy) != 0) fail("write", file, errno);
}

}  // namespace

Bytes read_file(const std::filesystem::path& file, std::size_t max_size) {
  const UniqueFd fd(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) fail("read", file, errno);
  Bytes contents;
  struct stat status{};
  if (fstat(fd.get(), &status) == 0 && std::cmp_less_equal(status.st_size, max_size)) {
    contents.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<std::uint8_t, 1 << 16> block;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(fd.get(), block.data(), block.size()))) {
    if (size < 0) fail("read", file, errno);
    contents.insert(contents.end(), block.begin(), block.begin() + size);
    if (contents.size() > max_size) fail("read", file, EFBIG);
  }
  return contents;
}

void write_file(const std::filesystem::path& file, ByteView contents) {
  write_with(O_TRUNC, file, contents);
}

void append_to_file(const std::filesystem::path& file, ByteView contents) {
  write_with(O_APPEND, file, contents);
}

}  // namespace braid
