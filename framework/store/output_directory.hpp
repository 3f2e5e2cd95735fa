// One instance's directory, in AFL++'s layout (docs/reference/formats.md). Only one process can
// hold it, and every file in it appears whole or not at all.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <string_view>

#include <braid/base/bytes.hpp>
#include <braid/base/files.hpp>
#include <braid/base/whole_file.hpp>

namespace braid::framework {

enum class Folder : std::uint8_t { queue, crashes, hangs, oom, flaky, spool };

inline constexpr std::array all_folders = {Folder::queue, Folder::crashes, Folder::hangs,
                                           Folder::oom,   Folder::flaky,   Folder::spool};

[[nodiscard]] std::string_view name_of(Folder folder);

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
  [[nodiscard]] std::uint32_t next_number(Folder folder) const {
    return next_numbers_[static_cast<std::size_t>(folder)];
  }

  // Saves `id:NUMBER,LABEL` under the folder's next number, and returns the number. The file is
  // flushed to the disk unless it goes to the queue or the spool.
  std::uint32_t add(Folder folder, std::string_view label, ByteView contents);
  void rewrite(Folder folder, std::uint32_t number, ByteView contents);
  void remove(Folder folder, std::uint32_t number);

  // These name a file relative to the directory.
  void put(const std::filesystem::path& file, ByteView contents,
           Outlasts outlasts = Outlasts::process);
  void append(const std::filesystem::path& file, ByteView contents);

  // Throws DiskFull once a write has met a full disk. Some space is kept in reserve, so that this
  // write and the last statistics still succeed.
  void check_room() const;

  // These repair a queue that the user has changed.

  // Keeps the numbers below this one from being used again.
  void retire_numbers_below(std::uint64_t number);
  // Gives a number to each file that has none, or shares one. Returns how many there were.
  std::size_t adopt_strays();
  // Puts an empty file in the place of each missing number, since AFL++ never gets past a gap.
  void fill_gaps();

 private:
  void lock();
  void scan(Folder folder);
  void reserve_room();
  void write(auto&& attempt);

  std::filesystem::path root_;
  UniqueFd lock_;
  UniqueFd reserve_;
  std::exception_ptr disk_full_;
  std::array<Files, all_folders.size()> files_;
  std::array<std::uint32_t, all_folders.size()> next_numbers_{};
};

}  // namespace braid::framework
