// Sorts the words of a harness's command line into libFuzzer's and Braid's own.
#pragma once

#include <string>
#include <vector>

namespace braid {

class LibFuzzerCommand {
 public:
  LibFuzzerCommand(int argc, const char* const* argv);

  // For `run`: without the files and folders, and with each -name=value as --libfuzzer name=value.
  [[nodiscard]] int argc() const { return static_cast<int>(words_.size()); }
  [[nodiscard]] const char* const* argv() const { return words_.data(); }

  [[nodiscard]] const std::vector<std::string>& folders() const { return folders_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  // Whether it asks for inputs to be run, and not for a campaign.
  [[nodiscard]] bool is_regression_run() const {
    return !has_output_ && (has_no_runs_ || !files_.empty());
  }

 private:
  std::vector<const char*> words_;
  std::vector<std::string> folders_;
  std::vector<std::string> files_;
  bool has_output_ = false;
  bool has_no_runs_ = false;
};

}  // namespace braid
