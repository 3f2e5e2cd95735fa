// The files that describe a campaign to other programs (docs/reference/formats.md).
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/status.hpp>

namespace braid::framework {

inline constexpr int format_version = 1;

[[nodiscard]] std::string stats_json(const Status& status, const Declarations& declarations);

// Restores the totals and each part's counters. Returns false, changing nothing, if the text is
// damaged. Throws UsageError if a later release wrote it.
bool restore_stats(std::string_view text, Totals& totals, const Declarations& declarations);

// Raises the totals to a time and a count that another file shows the campaign to have reached.
void advance(Totals& totals, double seconds, std::uint64_t execs);

// How many entries of the queue this instance has found, and has imported. The rest are seeds.
struct EntrySources {
  void count(const std::filesystem::path& entry);

  std::uint64_t found = 0;
  std::uint64_t imported = 0;
};

// What only fuzzer_stats shows.
struct AflFigures {
  std::vector<std::string> command_line;
  EntrySources sources;
  std::chrono::nanoseconds slowest_run{};
};

// AFL++'s files.
[[nodiscard]] std::string fuzzer_setup(std::vector<std::string> command_line);
[[nodiscard]] std::string fuzzer_stats(const Status& status, const Target& target,
                                       const AflFigures& figures = {});
[[nodiscard]] std::string plot_header();
[[nodiscard]] std::string plot_row(const Status& status);

// Returns the header and the undamaged rows of a stored plot_data, and advances the totals to the
// last row.
[[nodiscard]] std::string restore_plot_data(std::string_view text, Totals& totals);

}  // namespace braid::framework
