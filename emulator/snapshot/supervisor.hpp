// The emulator that reached the snapshot. It never runs the guest again: it forks one worker after
// another, ends those that overstay, clears up after them and learns what they translated. If the
// snapshot has several processes, the others assist it (keepers.hpp).
#pragma once

#include <braid/emulator/kernel/processes/process_tree.hpp>
#include <braid/emulator/snapshot/translation_log.hpp>

namespace braid::runtime {

class Supervisor {
 public:
  explicit Supervisor(Runtime& runtime);

  // Returns only in a worker. The result says whether it should try to restore its runs: if the
  // last run could not be, the next probably cannot either, and watching memory would be wasted.
  bool serve();

 private:
  // Why a job has to end. A cancelled one has no outcome.
  struct Verdict {
    std::uint32_t job;
    std::optional<Outcome> outcome;
  };

  struct Death {
    int status = 0;
    std::optional<Verdict> verdict;  // If the supervisor killed it.
  };

  void lead();
  void end_workers();
  Death watch(pid_t worker);
  [[nodiscard]] std::optional<Verdict> look_at_job();
  [[nodiscard]] bool over_quota() const;
  [[nodiscard]] bool killed_for_memory(int status);
  void settle(const Death& death);
  [[noreturn]] void shut_down(pid_t worker);

  protocol::Channel& channel_;
  const protocol::Config& config_;
  Jobs& jobs_;
  Lifecycle& lifecycle_;
  const ProcessTree& tree_;
  TranslationLog& translations_;
  pid_t worker_ = 0;
  std::optional<std::uint32_t> job_last_seen_;
  std::uint64_t oom_kills_ = 0;  // By the kernel, on the whole machine.
  unsigned irreversible_in_a_row_ = 0;
  unsigned idle_deaths_ = 0;
};

}  // namespace braid::runtime
