// One instance's directory, in AFL++'s layout (docs/formats.md). Only one process can hold it, and
// every file in it appears whole or not at all.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string_view>

#include <braid/framework/bytes.hpp>
#include <braid/framework/files.hpp>

namespace braid::detail {

enum class Folder : std::uint8_t { queue, crashes, hangs, flaky };

class OutputDirectory {
 public:
  using Files = std::map<std::uint32_t, std::filesystem::path>;

  // Creates or opens the directory. Throws UsageError if it cannot be written, or is held.
  explicit OutputDirectory(std::filesystem::path root);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  // The folder's files, by number.
  [[nodiscard]] const Files& files(Folder folder) const {
    return files_[static_cast<std::size_t>(folder)];
  }

  // Saves `id:NUMBER,LABEL` under the folder's next number, and returns that.
  std::uint32_t add(Folder folder, std::string_view label, ByteView contents);

  // Creates or replaces a file, named relative to the directory.
  void put(const std::filesystem::path& file, ByteView contents) const;

  void rewrite(Folder folder, std::uint32_t number, ByteView contents) const {
    put(files(folder).at(number).lexically_relative(root_), contents);
  }

 private:
  void lock();
  void scan(Folder folder);

  std::filesystem::path root_;
  UniqueFd lock_;
  std::array<Files, 4> files_;
};

}  // namespace braid::detail
