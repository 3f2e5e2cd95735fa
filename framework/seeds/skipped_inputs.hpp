// Tells the user which seeds and stored entries are not fuzzed and why, and what to do if that
// leaves none.
#pragma once

#include <optional>
#include <set>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::framework {

class SkippedInputs {
 public:
  explicit SkippedInputs(const Session& session) : session_(session) {}

  // Reads a seed or a stored entry, or skips it if it cannot be used.
  [[nodiscard]] std::optional<Bytes> read_or_skip(const InputFile& file);

  void skip_undecodable(const InputFile& file);
  void skip_unprocessable(const InputFile& file);
  void skip_for_outcome(const InputFile& file, const Execution& run);

  // Says how many more were skipped than have been named.
  void summarise() const;

  // Throws the UsageError for a campaign without a usable input. `output` is its directory.
  [[noreturn]] void fail(const std::filesystem::path& output, std::string_view target_said) const;

 private:
  enum class Cause : std::uint8_t { unusable, too_large, crash, deadlock, timeout, out_of_memory };
  static bool is_finding(Cause cause) { return cause >= Cause::crash; }

  // `reason` completes the sentence "it ...".
  void skip(const InputFile& file, Cause cause, std::string reason);

  const Session& session_;
  std::set<Cause> causes_;
  std::set<std::string> reasons_;
  std::size_t count_ = 0;
};

}  // namespace braid::framework
