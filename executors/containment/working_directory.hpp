// A native target's working directory. Unless the target may change the real one, it gets a
// stand-in: a folder with a link to each entry of the real one. Relative paths then read the same
// files, and new files stay in the scratch directory.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <braid/executors/target/scratch.hpp>

namespace braid::executor_support {

class WorkingDirectory {
 public:
  enum class Change : std::uint8_t { name, contents, all_contents };

  // `own` holds the files and folders that the target may really change.
  WorkingDirectory(const std::filesystem::path& real, const Scratch& scratch,
                   std::vector<std::string> own);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Call this before a change to an absolute path within the stand-in. Links to folders on the way
  // become stand-ins too, and the link to a file that is to be written becomes a copy.
  void prepare_for(Change change, const std::filesystem::path& path) const;

  // Where the target writes in place of a new file that it may not make.
  [[nodiscard]] std::filesystem::path substitute_for(const std::filesystem::path& name) const {
    return overlay_.native() + std::to_string(hash_value(name));
  }

 private:
  // What a link of the stand-in leads to, if the target may have a copy of that. Otherwise empty.
  [[nodiscard]] std::filesystem::path original_of(const std::filesystem::path& link) const;

  std::filesystem::path real_;
  std::filesystem::path overlay_;
  std::vector<std::string> own_;
  std::filesystem::path path_;
};

}  // namespace braid::executor_support
