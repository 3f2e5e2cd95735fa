// The output directory of an experiment. Each trial has a folder there, and has ended once that
// holds a result.json.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <braid/base/files.hpp>
#include <braid/base/process/interrupt.hpp>

#include "ablate/experiment/experiment.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

// The name as that of a file. One that had to change gets a hash, so that no two become the same.
[[nodiscard]] std::string file_name_for(const std::string& name);

class Store {
 public:
  // Throws UsageError unless the folder is new, empty, or an experiment's that is not running.
  explicit Store(const std::filesystem::path& root);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path folder_of(const Trial& trial) const;

  [[nodiscard]] std::optional<Result> result_of(const Trial& trial) const;
  void save(const Trial& trial, const Result& result) const;

  // Writes the whole file or none of it.
  void put(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path root_;
  UniqueFd lock_;
};

// An empty folder that only this process uses. It waits for any other that has it, such as a trial
// that is still ending after its experiment was killed.
class ClaimedFolder {
 public:
  enum class Kind : bool { lasting, temporary };

  // Throws Stopped on an interrupt.
  ClaimedFolder(std::filesystem::path path, Kind kind, const Interrupt& interrupt);
  ~ClaimedFolder();
  ClaimedFolder(const ClaimedFolder&) = delete;
  ClaimedFolder& operator=(const ClaimedFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Kind kind_;
  UniqueFd lock_;
};

}  // namespace braid::ablate
