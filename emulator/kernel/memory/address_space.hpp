// The guest's mappings: where they go, how much they may grow, and how they are put back.
#pragma once

#include <atomic>

#include <braid/emulator/containment/ledger.hpp>
#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/kernel/memory/first_heap.hpp>
#include <braid/emulator/kernel/memory/huge_pages.hpp>
#include <braid/emulator/kernel/memory/main_stack.hpp>
#include <braid/emulator/kernel/memory/memory_meter.hpp>
#include <braid/emulator/kernel/memory/page_pool.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>
#include <braid/emulator/snapshot/memory_snapshot.hpp>

namespace braid::runtime {

class AddressSpace final : public Subsystem {
 public:
  AddressSpace(protocol::Channel& channel, const protocol::Config& config, Modules& modules)
      : modules_(modules),
        ledger_(channel, config),
        memory_limit_(config.memory_limit),
        meter_(channel, config) {}

  // The stack's own place, or the lowest free one. It depends only on what the guest has mapped.
  [[nodiscard]] static Address place(Address hint, std::uint64_t size);

  // Ends the run, and this process, if it uses too much memory. It is called before any is given
  // up.
  void check_usage() {
    if (meter_.could_exceed(mapped_at_start_ + mapped_)) measure();
  }

  // Now and then, while the guest computes.
  void tick(protocol::Clock::time_point now) {
    if (now >= next_look_.load(std::memory_order_relaxed)) look(now);
  }

  void resize_stack(std::uint64_t limit);

  Result brk(const Syscall& call);
  Result mmap(const Syscall& call);
  Result mremap(const Syscall& call);
  Result munmap(const Syscall& call);
  Result mprotect(const Syscall& call);
  Result madvise(const Syscall& call);

  void note_mapped(Pages pages, int protection, int fd, std::uint64_t offset);
  void* map_on_host(Pages pages, int protection, int flags, int fd, off_t offset);
  int unmap_on_host(Pages pages);

  [[nodiscard]] MemorySnapshot& pages() { return snapshot_; }
  [[nodiscard]] MemoryMeter& meter() { return meter_; }

 private:
  void snapshot() override;
  void start_worker(bool restorable) override;
  void leave_program() override;
  void join_run(protocol::Job& /*job*/) override { limit_growth(); }
  void abandon() override;
  void restore(Restoration& restoration) override;

  // From now on, writable mappings may grow by the memory limit, if there is one.
  void limit_growth();
  [[nodiscard]] bool may_grow(std::uint64_t bytes);
  Result map(Syscall call);
  void before_unmapping(Pages pages);
  void measure();
  void look(protocol::Clock::time_point now);

  Result grow_in_place(Pages pages, Pages added);
  Result move(Pages from, std::optional<Address> place, std::uint64_t size, bool unmaps);
  static Result move_by_copying(Pages from, std::uint64_t size);
  void note_grown(Pages added);

  Modules& modules_;
  Ledger ledger_;
  std::uint64_t memory_limit_;
  MemorySnapshot snapshot_;
  PagePool pool_;
  HugePages huge_pages_;
  MemoryMeter meter_;
  MainStack stack_;
  FirstHeap first_heap_;
  PageSet vacated_;  // What the guest has unmapped, whether or not it has been mapped again.
  PageSet vacated_at_start_;
  std::atomic<protocol::Clock::time_point> next_look_{};
  bool restoring_ = false;
  bool starting_up_ = true;
  std::uint64_t writable_at_start_ = 0;
  std::uint64_t mapped_at_start_ = 0;
  // In this run, and at least the real growth: of writable mappings, and of all.
  std::atomic<std::uint64_t> requested_ = 0;
  std::atomic<std::uint64_t> mapped_ = 0;
};

}  // namespace braid::runtime
