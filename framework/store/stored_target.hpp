// The file target.json: all that it takes to run a campaign's inputs again
// (docs/reference/formats.md).
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid::framework {

struct StoredTarget {
  Target target;
  std::string launch_directory;  // What its relative paths start from.
  std::uint64_t program_hash = 0;
  bool is_harness = false;  // The target is linked into the fuzzer, which `command` runs.
  // The fuzzer's own program and arguments, with which the tools can ask its oracles.
  std::vector<std::string> fuzzer{};
  std::vector<std::string> part_options{};  // See Declarations::stored_options.

  // Turns the command of a libFuzzer harness, which is its name and its own arguments, into one
  // that runs an input file.
  void make_harness_run_a_file();
  // The target without the arguments that `make_harness_run_a_file` has added.
  [[nodiscard]] Target as_fuzzed() const;

  [[nodiscard]] std::string encode() const;

  // The target for a command line that names no program, valid in the current directory. What
  // `given` sets replaces what is stored, but variables and writable folders add up.
  [[nodiscard]] Target overridden_by(const Target& given) const;
  // The same for a fuzzer that resumes. It gains no setting that the user has never given, since
  // that would make it another target.
  [[nodiscard]] Target resumed_with(const Target& given) const;

  // Nothing if the text is damaged.
  [[nodiscard]] static std::optional<StoredTarget> decode(std::string_view text);
  [[nodiscard]] static std::optional<StoredTarget> in_folder(const std::filesystem::path& instance);
};

// The content_hash of a program's file, or 0 if that cannot be read.
[[nodiscard]] std::uint64_t hash_of_program(const std::string& path);

}  // namespace braid::framework
