// Everything that one instance keeps on the disk: its inputs and findings, and the files that
// describe the campaign (docs/reference/formats.md). Each `now` is in seconds of this session.
#pragma once

#include <braid/framework/command_line/configuration.hpp>
#include <braid/framework/store/code_watch.hpp>
#include <braid/framework/store/finding_store.hpp>
#include <braid/framework/store/form_store.hpp>
#include <braid/framework/store/resumption.hpp>
#include <braid/framework/store/status_files.hpp>

namespace braid::framework {

class CampaignStore {
 public:
  // Locks the instance's directory, and restores the totals and counters of earlier sessions.
  // Throws UsageError.
  CampaignStore(const Configuration& config, const Session& session, Totals& totals);

  // Saves an input in queue/, and returns its number.
  std::uint32_t add_entry(std::string_view label, ByteView input);

  // Writes target.json and the other files that say what is fuzzed.
  void write_target();

  [[nodiscard]] bool statistics_due(double now) const { return now >= next_statistics_; }
  void write_statistics(const Status& status, std::chrono::nanoseconds slowest_run, double now);

  [[nodiscard]] bool state_due(double now) const { return now >= next_state_; }
  void write_state(SavedState state, double now);

  OutputDirectory output;
  Resumption resumption;
  FindingStore findings;
  FormStore forms;
  CodeWatch code;

 private:
  const Configuration& config_;
  const Session& session_;
  EntrySources sources_;
  double next_statistics_ = 0;
  double next_state_ = 0;
};

}  // namespace braid::framework
