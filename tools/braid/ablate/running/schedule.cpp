#include "ablate/running/schedule.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/core_claim.hpp>

#include "ablate/running/reaper.hpp"
#include "ablate/running/trial.hpp"

namespace braid::ablate {
namespace {

using Clock = std::chrono::steady_clock;

// A place for one running command, with its own core if one was free.
using Slot = std::optional<std::size_t>;

// Claims cores to which no other fuzzer is bound, as each fuzzer would for itself.
std::vector<Slot> claim_cores(std::size_t most, std::list<executor_support::CoreClaim>& claims) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<Slot> cores;
  while (cores.size() < most) {
    claims.emplace_back();
    cpu_set_t now{};
    sched_getaffinity(0, sizeof now, &now);
    if (CPU_EQUAL(&now, &allowed)) break;
    cores.emplace_back(sched_getcpu());
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
  return cores;
}

struct Running {
  Running(Record& what, std::vector<Slot> where, const std::function<void()>& job)
      : record(what), slots(std::move(where)), reaper(job) {}

  Record& record;
  std::vector<Slot> slots;
  Reaper reaper;
  Clock::time_point start = Clock::now();
};

class Scheduler {
 public:
  Scheduler(std::deque<Record*> waiting, std::vector<Slot> slots, const Provenance& provenance,
            const Store& store, const Interrupt& interrupt)
      : waiting_(std::move(waiting)),
        free_(std::move(slots)),
        all_slots_(free_.size()),
        provenance_(provenance),
        store_(store),
        interrupt_(interrupt),
        progress_("trials", waiting_.size()) {}

  void run() {
    while (!waiting_.empty() || !running_.empty()) {
      while (!waiting_.empty() && !interrupt_.requested() && start(*waiting_.front()))
        waiting_.pop_front();
      show_progress();
      std::this_thread::sleep_for(poll_period);
      if (interrupt_.requested()) {
        waiting_.clear();
        for (const Running& each : running_) each.reaper.interrupt();
      }
      running_.remove_if([this](Running& each) { return collect(each); });
    }
  }

 private:
  bool start(Record& record) {
    const Trial& trial = record.trial;
    const std::size_t needed = std::min(trial.variant->cores(), all_slots_);
    const auto clashes = [&](const Running& other) {
      return provenance_.subjects.at(trial.subject).has_fixed_input &&
             provenance_.subjects.at(other.record.trial.subject).has_fixed_input;
    };
    if (free_.size() < needed || std::ranges::any_of(running_, clashes)) return false;
    std::vector<Slot> slots;
    std::vector<std::size_t> cores;
    for (; slots.size() < needed; free_.pop_back()) {
      slots.push_back(free_.back());
      if (slots.back()) cores.push_back(*slots.back());
    }
    if (cores.size() < needed) cores.clear();
    std::filesystem::remove(store_.folder_of(trial) / "result.json");
    running_.emplace_back(record, std::move(slots), [&] {
      run_trial(trial, provenance_.setup_of(trial), cores, store_, interrupt_);
    });
    return true;
  }

  bool collect(Running& running) {
    if (!running.reaper.ended()) return false;
    free_.insert(free_.end(), running.slots.begin(), running.slots.end());
    auto& [trial, result] = running.record;
    result = store_.result_of(trial);
    if (!result && !interrupt_.requested()) {
      result.emplace().failure = "it was killed, or could not write its result";
    }
    if (result && !result->counts()) {
      progress_.erase();
      fmt::print(stderr, "{} failed: {}\n", trial.text(), printable(result->failure));
    }
    ++ended_;
    return true;
  }

  void show_progress() {
    if (running_.empty()) return;
    const Running& oldest = running_.front();
    const double seconds = std::chrono::duration<double>(Clock::now() - oldest.start).count();
    progress_.set(ended_, fmt::format("{} at {}", oldest.record.trial.text(), clock_time(seconds)));
  }

  std::deque<Record*> waiting_;
  std::vector<Slot> free_;
  std::size_t all_slots_;
  const Provenance& provenance_;
  const Store& store_;
  const Interrupt& interrupt_;
  ProgressBar progress_;
  std::list<Running> running_;
  std::uint64_t ended_ = 0;
};

std::string first_difference(const Setup& before, const Setup& now) {
  for (const auto& [description, value] : now) {
    if (!before.contains(description) || before.at(description) != value) return description;
  }
  for (const auto& [description, value] : before) {
    if (!now.contains(description)) return description;
  }
  return {};
}

}  // namespace

std::vector<Record> load_records(const Experiment& experiment, const Provenance& provenance,
                                 const Store& store) {
  std::vector<Record> records;
  for (const Trial& trial : trials_of(experiment)) {
    std::optional<Result> result = store.result_of(trial);
    if (result && !result->counts()) result.reset();
    if (const Setup now = provenance.setup_of(trial); result && result->setup != now) {
      throw UsageError(fmt::format(
          "the experiment has changed since {} ran, in {}; give another -o, or remove {} to run "
          "those trials again",
          trial.text(), printable(first_difference(result->setup, now)),
          quoted(store.folder_of(trial).parent_path().native())));
    }
    records.push_back({trial, std::move(result)});
  }
  return records;
}

void run_missing(std::vector<Record>& records, const Provenance& provenance, const Store& store,
                 std::optional<std::uint64_t> jobs, const Interrupt& interrupt) {
  std::deque<Record*> waiting;
  std::size_t commands = 0;
  for (Record& record : records) {
    if (record.result) continue;
    waiting.push_back(&record);
    commands += record.trial.variant->cores();
  }
  if (waiting.empty()) return;

  std::list<executor_support::CoreClaim> claims;
  std::vector<Slot> slots = claim_cores(std::min(jobs.value_or(commands), commands), claims);
  slots.resize(std::min(jobs.value_or(std::max<std::size_t>(slots.size(), 1)), commands));
  const Variant& widest = *std::ranges::max(waiting, {}, [](const Record* record) {
                             return record->trial.variant->cores();
                           })->trial.variant;
  if (widest.cores() > slots.size()) {
    fmt::print(stderr, "warning: the variant {} has work for {}, and gets {}\n",
               quoted(widest.name.text), counted(widest.cores(), "core"), slots.size());
  }
  const std::size_t done = records.size() - waiting.size();
  fmt::print(stderr, "running {} of {}{}, {} at a time\n", counted(waiting.size(), "trial"),
             records.front().trial.experiment->budget.text(),
             done > 0 ? fmt::format(" ({} already done)", with_commas(done)) : "",
             counted(slots.size(), "command"));
  Scheduler(std::move(waiting), std::move(slots), provenance, store, interrupt).run();
}

}  // namespace braid::ablate
