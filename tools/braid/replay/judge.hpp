// Asks the oracles of the fuzzer that has made a campaign. Only that program has them, so it is
// started again as it was, with --judge.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/process/child_process.hpp>
#include <braid/executors/target/scratch.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid {

// The oracle that has objected to a saved finding, by its file's name. Empty if that names none.
[[nodiscard]] std::string oracle_of(const std::filesystem::path& finding);

class Judge {
 public:
  struct Verdict {
    std::string oracle;  // Empty if none objects.
    std::string text;    // Its reason, or else how the run has ended.
  };

  // For the campaign in which this finding lies. Throws UsageError if its fuzzer is not known.
  explicit Judge(const std::filesystem::path& finding);
  ~Judge();
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  // Throws UsageError if the fuzzer does not answer.
  [[nodiscard]] Verdict verdict_on(ByteView input);

  // A line for a shell that prints the verdict on a file.
  [[nodiscard]] std::string command_for(const std::filesystem::path& file) const;

 private:
  [[nodiscard]] std::string read_line();

  framework::StoredTarget stored_;
  executor_support::Scratch scratch_{Target{}};
  UniqueFd socket_;
  std::optional<ChildProcess> fuzzer_;
};

}  // namespace braid
