// A copy of this program that runs the harness, as the fuzzer sees it.
#pragma once

#include <braid/base/process/shared_segment.hpp>
#include <braid/executors/in_process/detail/channel.hpp>
#include <braid/executors/target/native_setup.hpp>

namespace braid::detail::harness {

class HarnessProcess {
 public:
  struct Options {
    bool timed = false;
    bool check_leaks = false;
  };

  HarnessProcess(const NativeSetup& setup, NativePlan plan, Options options);
  ~HarnessProcess();
  HarnessProcess(const HarnessProcess&) = delete;
  HarnessProcess& operator=(const HarnessProcess&) = delete;

  // Starts the process, or starts it again.
  [[nodiscard]] std::optional<StartFailure> start();

  // Runs the first few inputs, and returns how many: none if the process has been lost.
  std::size_t run(std::span<const ByteView> inputs, Work limit, const ComparisonRequests& requests);

  // Runs an input in a new worker, with ample time. The results of the last batch stay. Returns
  // nothing if the process has been lost, or is still busy with a batch that was stopped.
  [[nodiscard]] std::optional<Execution> run_fresh(ByteView input);

  // The result of a run in the last batch.
  [[nodiscard]] Execution execution(std::size_t position) const;

  [[nodiscard]] Channel& channel() const { return *segment_.as<Channel>(); }
  [[nodiscard]] std::string error_output() const { return process_->error_output(); }

 private:
  [[nodiscard]] bool submit(std::uint32_t first, std::uint32_t end);
  [[nodiscard]] bool await_baton() const;

  const NativeSetup& setup_;
  NativePlan plan_;
  Options options_;
  std::size_t input_capacity_;
  SharedSegment segment_;
  std::optional<NativeProcess> process_;
  // Of the last batch.
  Work limit_ = unlimited_work;
  std::uint32_t finished_ = 0;
};

}  // namespace braid::detail::harness
