// --fuzz-args. Each fuzzed argument takes a fixed share of the front of the input, and overwrites a
// placeholder of that size at the end of the guest's command line.
#pragma once

#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime {

class FuzzedArguments final : public Subsystem {
 public:
  FuzzedArguments(const protocol::Config& config, tracer::Tracer& tracer)
      : sizes_(config.argument_sizes.begin(), std::ranges::find(config.argument_sizes, 0U)),
        are_optional_(config.optional_arguments),
        tracer_(tracer) {}

  [[nodiscard]] bool any() const { return !sizes_.empty(); }

  // Empty arguments can be left out only at the entry point, since that moves the stack. A run
  // starts there, unless a library's constructor has brought the snapshot forward.
  [[nodiscard]] bool awaits(Address address) const { return drop_at_ == address; }
  void at_safe_point() {
    if (!drop_at_ || *drop_at_ != bridge_program_counter()) return;
    drop_at_.reset();
    bridge_drop_empty_arguments(static_cast<unsigned>(sizes_.size()));
  }

 private:
  void start_run(Run& run) override {
    auto from_end = static_cast<unsigned>(sizes_.size());
    for (const std::size_t size : sizes_) {
      const ByteView share = run.file.first(std::min(size, run.file.size()));
      run.file = run.file.subspan(share.size());
      const Address address = bridge_argument_from_end(--from_end);
      std::uint8_t* const argument = host_bytes(address);
      std::fill(std::copy(share.begin(), std::ranges::find(share, 0), argument), argument + size,
                0);
      tracer_.mark_argument(address, share);
      if (are_optional_) tracer_.branch_on_emptiness(address, from_end);
    }
    if (are_optional_) drop_at_ = bridge_entry_point();
    at_safe_point();
  }

  void leave_program() override { drop_at_.reset(); }

  std::span<const std::uint32_t> sizes_;
  bool are_optional_;
  std::optional<Address> drop_at_;
  tracer::Tracer& tracer_;
};

}  // namespace braid::runtime
