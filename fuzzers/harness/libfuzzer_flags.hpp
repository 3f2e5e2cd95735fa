// The -name=value flags of libFuzzer.
#pragma once

#include <string>
#include <vector>

#include <braid/executors/in_process/exit_statuses.hpp>
#include <braid/framework/settings.hpp>
#include <braid/fuzzers/harness/libfuzzer_files.hpp>

namespace braid::detail {

// The values of the flags that `Settings` has no field for.
struct LibFuzzerFlags {
  // Applies one name=value, or tells the user that it does nothing here. Throws UsageError.
  void read(const std::string& word, Settings& settings);

  // How many instances -fork, -jobs and -workers ask for; 0 if none is given.
  [[nodiscard]] std::uint64_t instances() const;

  ExitStatuses statuses;
  ArtifactNames artifacts;
  std::vector<std::string> seed_inputs;
  bool has_max_len = false;
  bool detect_leaks = true;
  std::uint64_t fork = 0;
  std::uint64_t jobs = 0;
  std::uint64_t workers = 0;
  // These count only with -fork.
  bool ignore_crashes = false;
  bool ignore_timeouts = true;
  bool ignore_ooms = true;
};

}  // namespace braid::detail
