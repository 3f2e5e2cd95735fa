// Whole files, and an owner for descriptors.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <utility>

#include <braid/base/bytes.hpp>

namespace braid {

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd() {
    if (fd_ >= 0) close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// These throw std::system_error, whose message names the file.

// Fails with EFBIG, without reading it all, if the file has more than `max_size` bytes.
[[nodiscard]] Bytes read_file(const std::filesystem::path& file, std::size_t max_size);

void write_file(const std::filesystem::path& file, ByteView contents);
void append_to_file(const std::filesystem::path& file, ByteView contents);

}  // namespace braid
