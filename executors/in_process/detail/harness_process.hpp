// A copy of this program that runs the harness, as the fuzzer sees it.
#pragma once

#include <braid/executors/detail/native_setup.hpp>
#include <braid/executors/detail/shared_segment.hpp>
#include <braid/executors/in_process/detail/channel.hpp>

namespace braid::detail::harness {

class HarnessProcess {
 public:
  HarnessProcess(const NativeSetup& setup, NativePlan plan, bool timed);
  ~HarnessProcess();
  HarnessProcess(const HarnessProcess&) = delete;
  HarnessProcess& operator=(const HarnessProcess&) = delete;

  // Also to start it again.
  [[nodiscard]] std::optional<StartFailure> start();

  // Runs the first few inputs, and returns how many: none if the process has been lost.
  std::size_t run(std::span<const ByteView> inputs, Work limit, const ComparisonRequests& requests);

  // Of one of those.
  [[nodiscard]] Execution execution(std::size_t position) const;

  [[nodiscard]] Channel& channel() const { return *segment_.as<Channel>(); }
  [[nodiscard]] std::string complaints() const { return process_->complaints(); }

 private:
  [[nodiscard]] bool await_baton() const;

  const NativeSetup& setup_;
  NativePlan plan_;
  bool timed_;
  std::size_t input_capacity_;
  SharedSegment segment_;
  std::optional<NativeProcess> process_;
  Work limit_ = unlimited_work;  // Of the last batch.
};

}  // namespace braid::detail::harness
