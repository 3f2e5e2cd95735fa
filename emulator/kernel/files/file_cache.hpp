// What the file system said of each path that runs have asked about. Most programs look for the
// same message catalogues and time zones after the snapshot in every run.
#pragma once

#include <sys/stat.h>

#include <map>
#include <string>

#include <braid/emulator/kernel/files/input_file.hpp>

namespace braid::runtime {

struct CachedFile {
  std::string host_path;
  int error = 0;  // From stat.
  bool is_link = false;
  bool is_input = false;
  struct stat status{};
  bool loaded = false;
  std::optional<Bytes> contents;
};

class FileCache {
 public:
  explicit FileCache(const InputFile& input) : input_(input) {}

  // Null for a path whose meaning depends on the process, or if the cache is full. The result is
  // valid until `clear`.
  [[nodiscard]] CachedFile* find(std::string_view path);

  // Whether `file.contents` is there, as it is for a small, readable, ordinary file.
  [[nodiscard]] bool load(CachedFile& file);

  [[nodiscard]] bool full() const;
  void clear();

 private:
  const InputFile& input_;
  std::map<std::string, CachedFile, std::less<>> files_;
  std::size_t bytes_ = 0;
};

}  // namespace braid::runtime
