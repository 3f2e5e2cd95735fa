// One fuzzer's place among others: its supervisor and siblings under -j, and any peers. A fuzzer
// without -j is the first of a team of one, so that others can join it in a later session.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include <braid/base/progress_bar.hpp>
#include <braid/framework/store/resumption.hpp>
#include <braid/framework/team/journal.hpp>
#include <braid/framework/team/siblings.hpp>
#include <braid/framework/team/supervisor.hpp>

namespace braid::framework {

class Instance {
 public:
  // Alone.
  explicit Instance(const Settings& settings) : team_(settings) {}
  // Turns the user's settings into those of this member of the team.
  Instance(Settings& settings, const Assignment& assignment);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] bool is_first() const { return assignment_.member == Team::first; }
  // Whether it has the terminal and the team's common files to itself, until it is fuzzing.
  [[nodiscard]] bool opens_the_campaign() const { return is_first() && !was_restarted(); }
  [[nodiscard]] bool was_restarted() const { return assignment_.restarts > 0; }

  // Opens the journal, and makes void in it what the resumption has dropped.
  void join(const Session& session, OutputDirectory& output, const Resumption& resumption);
  [[nodiscard]] Journal& journal() { return *journal_; }
  [[nodiscard]] Siblings& siblings() { return *siblings_; }

  // Marks the directory as that of AFL++'s main instance, until this one ends.
  void become_main(OutputDirectory& output);

  // Notes that the stages have had nothing to try since this many executions. Returns for how long.
  std::chrono::steady_clock::duration idle_at(std::uint64_t execs);
  void give_up_at(std::uint64_t execs) { exhausted_at_ = execs; }
  [[nodiscard]] bool is_exhausted_at(std::uint64_t execs) const { return exhausted_at_ == execs; }

  std::optional<ProgressBar> loading;

 private:
  Team team_;
  Assignment assignment_;
  std::optional<Journal> journal_;
  std::optional<Siblings> siblings_;
  std::filesystem::path main_mark_;
  std::optional<std::uint64_t> idle_at_;
  std::optional<std::uint64_t> exhausted_at_;
  std::chrono::steady_clock::time_point idle_since_;
};

}  // namespace braid::framework
