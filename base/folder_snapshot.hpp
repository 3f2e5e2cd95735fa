// A scratch directory as it was at one moment, and the way back to that.
//
// It gives all that it keeps one fixed time of change, so a look at each folder and file tells
// whether a run has touched it. Restoring changes nothing here, so any copy of it can do that.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace braid {

class FolderSnapshot {
 public:
  // The file `left_alone` is neither kept nor removed.
  FolderSnapshot(std::string root, std::string left_alone);

  void restore() const;

  // Whether more than so many bytes or files have been added since.
  [[nodiscard]] bool has_outgrown(std::uint64_t bytes, std::uint64_t files) const;

 private:
  struct Kept {
    mode_t mode = 0;
    std::string contents;  // Of a file, or of a link.
  };

  void keep(const std::string& path);
  void restore(const std::string& path, const Kept& kept) const;
  void restore_names(const std::string& folder) const;

  std::string root_;
  std::string left_alone_;
  std::map<std::string, Kept> kept_;
  std::vector<std::string> watched_;  // The folders and files, parents first.
};

}  // namespace braid
