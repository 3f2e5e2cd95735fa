// Restores what earlier sessions have left in an instance's directory. Only the inputs are
// essential: any other file that is damaged or missing is rebuilt, and the user is told.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>
#include <braid/framework/store/code_watch.hpp>
#include <braid/framework/store/output_directory.hpp>
#include <braid/framework/store/saved_state.hpp>

namespace braid::framework {

// The target and the parts for which a saved state is valid. It is saved with the state.
struct Setup {
  static constexpr std::string_view name = "setup";

  [[nodiscard]] static Setup of(const Session& session, const Declarations& declarations);

  std::uint64_t program_hash = 0;
  std::uint64_t options_hash = 0;  // Of the arguments and options that decide what the target does.
  std::vector<std::string> parts;  // Those that are enabled.

  void persist(Archive& archive) { archive(program_hash, options_hash, parts); }
};

struct Resumption {
  // Whether the parts' records of what they have tried are still there, and still valid.
  enum class Memory : std::uint8_t { intact, lost, outdated };

  SavedState state;
  Memory memory = Memory::lost;
  bool target_changed = false;
  Libraries libraries{};  // Those of the last session that have not changed.
};

// Restores the totals and the parts' counters, and numbers the files that the user has put into the
// queue. Throws UsageError, having changed nothing, if a later release wrote the campaign.
[[nodiscard]] Resumption resume(OutputDirectory& output, const Session& session,
                                const Declarations& declarations, Totals& totals);

// The text of a file that describes a campaign. Nothing if it is not there, and empty if it cannot
// be read.
[[nodiscard]] std::optional<std::string> stored_text(const std::filesystem::path& file);

}  // namespace braid::framework
