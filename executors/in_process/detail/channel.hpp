// The memory that three processes share. The fuzzer writes a batch of jobs and passes the baton.
// The worker runs them and passes it back. The supervisor starts workers, holds them to their
// limits, and finishes the job of one that dies.
#pragma once

#include <array>
#include <atomic>
#include <ctime>

#include <braid/executors/detail/counters.hpp>
#include <braid/executors/detail/run_record.hpp>
#include <braid/executors/target/watchdog.hpp>

namespace braid::detail::harness {

using namespace executor_support;

// These variables tell a copy of the program which role to take. The value is the shared segment's
// id.
inline constexpr const char* supervisor_variable = "BRAID_HARNESS_SUPERVISOR";
inline constexpr const char* worker_variable = "BRAID_HARNESS_WORKER";

// A run whose coverage was lost gets one of these two edges, which sets it apart from other runs.
// The harness's edges follow.
inline constexpr std::uint32_t unseen_death = 1;
inline constexpr std::uint32_t unseen_exit = 2;
inline constexpr std::uint32_t first_harness_edge = 3;

enum class Side : std::uint32_t { worker, fuzzer };

class Baton {
 public:
  [[nodiscard]] bool is_with(Side side) const {
    return holder_.load(std::memory_order_acquire) == side;
  }
  void pass_to(Side side);

  // Waits for the baton, and returns whether this side has it. A signal ends the wait too.
  bool await(Side side, const timespec* patience);

 private:
  std::atomic<Side> holder_;
};

struct Job {
  std::uint32_t input_offset = 0;
  std::uint32_t input_size = 0;
  bool wants_fresh_worker = false;
  // The job has killed a worker that could report nothing, and is to run again for its coverage.
  bool wants_rerun = false;

  Execution execution{};
  std::uint32_t hits_end = 0;  // Its hits start where the previous job's end.
  std::chrono::nanoseconds elapsed{};
  Work waited = 0;  // See Watchdog::work.
};

template <class Record, std::size_t Capacity>
struct Log {
  std::atomic<std::uint32_t> claimed;  // Above the limit if there was more to log.
  std::array<Record, Capacity> records;
};

// What all workers together have checked for leaks.
struct LeakHistory {
  std::uint64_t checks;
  std::array<std::uint64_t, 4096> culprits;        // Hashes of inputs, each at its remainder.
  std::array<std::uint8_t, max_counters> buckets;  // By edge.
};

struct Channel {
  static constexpr std::uint32_t max_batch = 256;
  static constexpr std::uint32_t max_jobs = 2 * max_batch;  // A fresh run goes after the batch.

  [[nodiscard]] std::uint8_t* inputs() { return reinterpret_cast<std::uint8_t*>(this + 1); }
  [[nodiscard]] std::uint32_t hits_begin(std::size_t job) const {
    return job == 0 ? 0 : jobs[job - 1].hits_end;
  }

  // From the fuzzer.
  std::atomic<bool> closing;
  bool always_fork;
  bool timed;
  bool check_leaks;  // The supervisor clears it if they cannot be checked.
  RunLimits limits;
  Work work_limit;
  ComparisonRequests requests;  // Only for a batch of one.
  std::uint32_t submitted;

  Baton baton;

  // From the worker.
  std::atomic<bool> ready;
  std::atomic<std::uint32_t> done;
  std::atomic<std::uint64_t> run;  // Which of this worker's runs is going on, from 1; or 0.
  // The same, but cleared once the worker or a child has submitted coverage.
  std::atomic<std::uint64_t> open_run;
  std::atomic<bool> dying;  // A finding is on its way to the fuzzer.
  std::uint32_t counters;
  LeakHistory leaks;

  std::array<Job, max_jobs> jobs;
  Log<Comparison, LogComparisons::largest_limit> comparisons;
  Log<CallOperands, LogCalls::largest_limit> calls;
  std::array<EdgeHit, max_counters> hits;
};

}  // namespace braid::detail::harness
