// The start and the end of what a run has written to its standard error. It is part of the shared
// memory (protocol.hpp), and any thread of any process may append to it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace braid::protocol {

class ErrorOutput {
 public:
  void clear() { size_.store(0, std::memory_order_relaxed); }

  void append(std::string_view text) {
    const std::uint64_t before = size_.fetch_add(text.size(), std::memory_order_relaxed);
    if (before < start_.size()) text.copy(&start_[before], start_.size() - before);
    const std::size_t skipped = text.size() - std::min(text.size(), ring_.size());
    const std::size_t at = (before + skipped) % ring_.size();
    const std::size_t copied = text.copy(&ring_[at], ring_.size() - at, skipped);
    text.copy(ring_.data(), at, skipped + copied);
  }

  void copy(const ErrorOutput& other) {
    size_ = other.size_.load();
    start_ = other.start_;
    ring_ = other.ring_;
  }

  [[nodiscard]] std::string start() const {
    return {start_.data(), std::min<std::size_t>(size_, start_.size())};
  }

  [[nodiscard]] std::string end() const {
    const std::uint64_t size = size_;
    const std::size_t at = size % ring_.size();
    const std::string_view ring(ring_.data(), ring_.size());
    return std::string(size < ring.size() ? "" : ring.substr(at)).append(ring.substr(0, at));
  }

 private:
  std::atomic<std::uint64_t> size_;
  std::array<char, 2048> start_;
  std::array<char, 8192> ring_;
};

}  // namespace braid::protocol
