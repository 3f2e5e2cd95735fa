// Decides from the emulator's records whether a run has crashed, and makes a Crash of them. The
// target may have overwritten the records, so the result is within bounds but not necessarily true.
#pragma once

#include <unordered_map>

#include <braid/binary/unwinding/address_space.hpp>
#include <braid/executors/qemu/detail/crashes/fatal_helpers.hpp>
#include <braid/executors/qemu/detail/shared_channel.hpp>

namespace braid::detail {

// Each result is valid until the next call.
class CrashReader {
 public:
  explicit CrashReader(std::vector<std::uint64_t> crash_exit_codes = {})
      : crash_exit_codes_(std::move(crash_exit_codes)) {}

  // `execution` is how the job's main process ended. The run is a crash if that was by a signal, a
  // panic or a chosen exit status, or if a child crashed. Then this updates `execution`, and
  // otherwise it returns null. It sets `has_strayed` in either case.
  const Crash* judge(const SharedChannel& channel, const protocol::Job& job, Execution& execution);

  // Null unless the emulator has recorded where the job hung.
  [[nodiscard]] const Stack* read_hang(const SharedChannel& channel, const protocol::Job& job);

 private:
  [[nodiscard]] std::optional<Crash> read(const SharedChannel& channel, const protocol::Job& job,
                                          protocol::Crasher who);
  void read_mappings(const SharedChannel& channel, const protocol::CrashRecord& record);
  [[nodiscard]] bool is_smashed(protocol::Jump stray);
  [[nodiscard]] bool exited_by_call(const protocol::StackSample& at_exit);
  [[nodiscard]] Stack read_sample(const protocol::StackSample& sample);

  std::vector<std::uint64_t> crash_exit_codes_;
  binary::AddressSpace space_;
  FatalHelpers helpers_;
  // By a jump's address: whether it went to a wild address before any run survived its straying.
  std::unordered_map<std::uint64_t, bool> was_wild_first_;
  Crash crash_;
  Stack hang_;
};

}  // namespace braid::detail
