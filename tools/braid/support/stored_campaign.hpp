// A campaign's output directory, for the commands that read one.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid {

// An input in spool/. A running campaign may move its file at any time, so it comes with its bytes.
struct SpooledInput {
  InputFile file;
  Bytes bytes;
  bool is_in_flight = false;  // It shares its file with others.
};

class StoredCampaign {
 public:
  // `out` is an instance's directory, or holds some. Throws UsageError if it is neither.
  explicit StoredCampaign(const std::filesystem::path& out);

  // Whether the constructor would find an instance there.
  [[nodiscard]] static bool is_at(const std::filesystem::path& out);

  // The campaign that `path` is, or lies in.
  [[nodiscard]] static std::optional<StoredCampaign> around(const std::filesystem::path& path);

  // Absolute, and in name order. Those of other fuzzers, such as afl-fuzz, count too.
  [[nodiscard]] const std::vector<std::filesystem::path>& instances() const { return instances_; }

  // The inputs in one folder of each instance, such as "queue". Their names are relative to `out`.
  [[nodiscard]] std::vector<InputFile> inputs(std::string_view folder) const;

  // The inputs that have yet to be confirmed. Call this before `inputs`, because a running campaign
  // moves them to the other folders.
  [[nodiscard]] std::vector<SpooledInput> spooled() const;

  [[nodiscard]] const Target& target() const { return stored_.target; }

  // Whether `other` has the campaign's program, or another build of the same name.
  [[nodiscard]] bool has_program_of(const Target& other) const;

  // Goes to where the campaign was started, so that the target's relative paths hold, and warns if
  // the program has changed since. Make your own paths absolute first.
  void return_to_launch_directory() const;

  // For a command that names no program: the campaign's target with the flags that were given,
  // valid in the current directory. It says which command that is, and warns as above.
  [[nodiscard]] Target target_with(const Target& given) const;

 private:
  void warn_of_changes(const Target& target) const;

  std::filesystem::path root_;
  std::vector<std::filesystem::path> instances_;
  framework::StoredTarget stored_;
};

// Sets the target's command or, if that is empty, takes the target from the campaign that `input`
// is or lies in. Returns false if there is none. A command that names that campaign's program gets
// what the campaign has learnt from its seeds.
[[nodiscard]] bool complete_target(Target& target, std::vector<std::string> command,
                                   const std::filesystem::path& input);

}  // namespace braid
