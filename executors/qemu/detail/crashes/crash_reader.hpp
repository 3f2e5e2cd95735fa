// Decides from what the runtime has recorded whether a run has crashed, and makes a Crash of that.
// The target may have written anything there, so what comes out is within bounds, if not
// necessarily true.
#pragma once

#include <braid/executors/qemu/detail/crashes/code_layout.hpp>
#include <braid/executors/qemu/detail/crashes/helpers.hpp>
#include <braid/executors/qemu/detail/shared_channel.hpp>

namespace braid::detail {

// What it returns is valid until it reads the next.
class CrashReader {
 public:
  explicit CrashReader(std::vector<std::uint64_t> crash_exit_codes = {})
      : crash_exit_codes_(std::move(crash_exit_codes)) {}

  // `execution` is how the job's main process ended. If the run is a crash, by that or by a panic,
  // an exit status or a child, this makes `execution` say so. Otherwise it returns null.
  const Crash* judge(const SharedChannel& channel, const protocol::Job& job, Execution& execution);

  // Null unless the runtime has recorded where the job hung.
  [[nodiscard]] const Stack* read_hang(const SharedChannel& channel, const protocol::Job& job);

 private:
  [[nodiscard]] std::optional<Crash> read(const SharedChannel& channel, const protocol::Job& job,
                                          protocol::Crasher who);
  [[nodiscard]] bool exited_by_call(const protocol::StackSample& at_exit);
  [[nodiscard]] Stack read_sample(const protocol::StackSample& sample);

  std::vector<std::uint64_t> crash_exit_codes_;
  CodeLayout layout_;
  Helpers helpers_;
  Crash crash_;
  Stack hang_;
};

}  // namespace braid::detail
