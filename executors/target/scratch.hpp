// A private directory for the input file and the target's temporary files, in memory if possible.
#pragma once

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/executors/target/fixed_input.hpp>
#include <braid/framework/settings.hpp>

namespace braid::executor_support {

class Scratch {
 public:
  // Creates the input file too. A file that is already at `target.file` is set aside until the end.
  explicit Scratch(const Target& target);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] const std::filesystem::path& input() const { return input_; }
  [[nodiscard]] std::filesystem::path temporary_folder() const { return root_ / "tmp"; }

  // The root of the overlay that takes a contained target's writes. It is created on demand.
  [[nodiscard]] std::filesystem::path overlay() const { return root_ / ".ov"; }

  // Whether the path names a scratch directory of this user's, and whether no command holds its
  // lock.
  [[nodiscard]] static bool is_one(const std::filesystem::path& root);
  [[nodiscard]] static bool is_abandoned(const std::filesystem::path& root);

  // Removes what a target has left.
  void clear() const;

 private:
  void claim_directory();

  std::filesystem::path root_;
  UniqueFd lock_;
  std::filesystem::path input_;
  std::shared_ptr<FixedInput> fixed_input_;  // Null without --file.
};

}  // namespace braid::executor_support
