// The files that describe a campaign to other programs (docs/reference/formats.md).
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/status.hpp>
#include <braid/framework/store/output_directory.hpp>

namespace braid::framework {

inline constexpr int format_version = 1;

[[nodiscard]] std::string stats_json(const Status& status, const Declarations& declarations);

// Restores the totals and each part's counters. Returns false, changing nothing, if the text is
// damaged. Throws UsageError if a later release wrote it.
bool restore_stats(std::string_view text, Totals& totals, const Declarations& declarations);

// Raises the totals to a moment that some other file shows the campaign to have reached.
void advance(Totals& totals, double seconds, std::uint64_t execs);

// How many entries of a queue came from where. The rest are seeds.
struct Census {
  std::uint64_t found = 0;
  std::uint64_t imported = 0;
};

[[nodiscard]] Census census_of(const OutputDirectory::Files& queue);

// What only fuzzer_stats shows.
struct AflFigures {
  std::vector<std::string> command_line;
  Census census;
  std::chrono::nanoseconds slowest_run{};
};

// AFL++'s files.
[[nodiscard]] std::string fuzzer_setup(const std::vector<std::string>& command_line);
[[nodiscard]] std::string fuzzer_stats(const Status& status, const Target& target,
                                       const AflFigures& figures = {});
[[nodiscard]] std::string plot_header();
[[nodiscard]] std::string plot_row(const Status& status);

// The header and the sound rows of a stored plot_data. Advances the totals to the last.
[[nodiscard]] std::string restore_plot_data(std::string_view text, Totals& totals);

}  // namespace braid::framework
