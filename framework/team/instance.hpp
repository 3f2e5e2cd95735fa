// One fuzzer's place among others. Its siblings are the other instances of the same -j campaign,
// and its peers are fuzzers that were started apart from it. A fuzzer without -j is the first of a
// team of one, so that siblings can join it in a later session.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include <braid/framework/store/campaign_store.hpp>
#include <braid/framework/team/journal.hpp>
#include <braid/framework/team/siblings.hpp>
#include <braid/framework/team/supervisor.hpp>

namespace braid::framework {

class Instance {
 public:
  // For a fuzzer without -j.
  explicit Instance(const Settings& settings) : settings_(settings), team_(settings) {}
  // Turns the user's settings into those of this member of the team.
  Instance(Settings& settings, const Assignment& assignment);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] bool is_first() const { return assignment_.member == Team::first; }
  // Whether this is the first start of the first instance. It has the terminal and the team's
  // common files to itself until it is fuzzing.
  [[nodiscard]] bool opens_the_campaign() const { return is_first() && assignment_.restarts == 0; }

  // Opens the journal, and drops from it the claims that the resumption has made void.
  void join(const Session& session, CampaignStore& store);
  [[nodiscard]] Journal& journal() { return *journal_; }

  // Marks the directory as that of AFL++'s main instance, until this one ends.
  void become_main(OutputDirectory& output);

  // The findings of earlier sessions that this instance has to run again.
  [[nodiscard]] std::vector<SavedFinding> saved_findings(const OutputDirectory& output) const;

  // What the siblings have found, including those of an earlier and larger team.
  [[nodiscard]] bool imports_due() const { return next_imports_ && Clock::now() >= *next_imports_; }
  [[nodiscard]] std::optional<Import> next_import();
  void save_bookmarks() { siblings_->save_bookmarks(); }

  // For when the stages have nothing to try, after `execs` executions in all. Waits a moment for
  // another fuzzer to find something, or returns false if there is no point in waiting.
  [[nodiscard]] bool wait_for_others(bool has_remote_peers, std::uint64_t execs);
  // Whether it has given up waiting, and has run nothing since.
  [[nodiscard]] bool is_exhausted_at(std::uint64_t execs) const { return exhausted_at_ == execs; }

 private:
  using Clock = std::chrono::steady_clock;

  const Settings& settings_;
  Team team_;
  Assignment assignment_;
  std::optional<Journal> journal_;
  std::optional<Siblings> siblings_;
  std::filesystem::path main_mark_;
  std::optional<Clock::time_point> next_imports_ = Clock::time_point{};
  std::optional<std::uint64_t> idle_at_;
  std::optional<std::uint64_t> exhausted_at_;
  Clock::time_point idle_since_;
};

}  // namespace braid::framework
