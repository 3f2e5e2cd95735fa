// All of the QEMU executor that does not depend on the types of its observers.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/module.hpp>
#include <braid/executors/detail/run_record.hpp>
#include <braid/executors/qemu/detail/probe_exchange.hpp>
#include <braid/executors/qemu/run_profile.hpp>
#include <braid/executors/target/executor_options.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/crash.hpp>
#include <braid/observers/output.hpp>
#include <braid/observers/trace.hpp>

namespace braid {

namespace detail {

using namespace executor_support;

class Driver {
 public:
  Driver();
  Driver(Driver&&) noexcept;
  Driver& operator=(Driver&&) noexcept;
  ~Driver();

  void declare(Declarations& declarations);
  void configure(const ExecutorOptions& options) { options_ = options; }
  void keep_output() { options_.keep_output = true; }
  void record_domain(std::size_t domain) { options_.domains.set(domain); }
  void record_hangs() { record_hangs_ = true; }
  [[nodiscard]] ProbeExchange& probes() { return probes_; }
  void start(const Session& session);
  void verify() const;

  // Runs the first few inputs, at least one, and returns how many.
  std::size_t run(std::span<const ByteView> inputs, Work limit, const ComparisonRequests& requests);
  // If false, the batch's unread inputs have to be run again.
  [[nodiscard]] bool holds_batch() const;
  [[nodiscard]] RunRecord read(std::size_t position);
  [[nodiscard]] Coverage read_features(std::size_t position, std::size_t domain);
  void read_output(std::size_t position, OutputObserver& observer);
  // Of the run that was last read, as in CrashObserver.
  [[nodiscard]] const Crash* crash() const { return crash_; }
  [[nodiscard]] const Stack* hang() const { return hang_; }
  void trace(ByteView input, Work limit, const TraceSymbolically& request, TraceObserver& observer);
  [[nodiscard]] Execution run_fresh(ByteView input);

  [[nodiscard]] Edge edge(std::uint32_t index) const;
  [[nodiscard]] std::vector<Module> modules() const;
  [[nodiscard]] std::vector<std::string> code_files() const;
  [[nodiscard]] std::string target_said() const;
  [[nodiscard]] std::string last_words() const;
  [[nodiscard]] double restored_share() const;
  [[nodiscard]] RunProfile profile() const;
  void forget_profile() { profile_ = {}; }
  [[nodiscard]] std::vector<std::string> advice() const;
  void report(Status& status) const;

 private:
  struct Running;

  std::size_t submit(std::span<const ByteView> inputs);
  void give_notices();

  ExecutorOptions options_;
  ProbeExchange probes_;
  bool record_hangs_ = false;
  std::unique_ptr<Running> running_;
  const Crash* crash_ = nullptr;
  const Stack* hang_ = nullptr;

  std::uint64_t restored_runs_ = 0;
  std::uint64_t forked_runs_ = 0;
  std::uint64_t restarts_ = 0;
  std::string fork_cause_;
  RunProfile profile_;
};

}  // namespace detail
}  // namespace braid
