#include <braid/emulator/kernel/memory/address_space.hpp>

#include <sys/sysinfo.h>

namespace braid::runtime {
namespace {

// Filling a huge page's worth of small ones takes longer than this.
constexpr std::chrono::microseconds look_period{250};

// Of the mappings that have at least this protection.
std::uint64_t mapped_bytes(int protection) {
  std::uint64_t total = 0;
  for (const Region& region : guest_regions()) {
    if ((region.protection & protection) == protection) total += region.size();
  }
  return total;
}

// JIT compilers ask so for pointers that fit in 32 bits. QEMU ignores the flag.
bool wants_low_address(const Syscall& call) {
  return (call.int_arg(3) & (MAP_32BIT | MAP_FIXED | MAP_FIXED_NOREPLACE)) == MAP_32BIT &&
         call.args[1] != 0 && std::string_view(bridge_cpu_name) == "x86_64";
}

// Every worker has to inherit a mapping that is made before the snapshot. The kernel joins
// neighbouring mappings, and refuses to fork one that is larger than the machine's memory, unless
// it has no reserve. A request that is too large by itself still has to fail.
Syscall fit_for_forking(Syscall call) {
  constexpr std::uint64_t large = 16 << 20;
  struct sysinfo machine{};
  if (call.args[1] < large || sysinfo(&machine) != 0) return call;
  if ((call.int_arg(2) & PROT_WRITE) == 0 ||
      call.args[1] <= (machine.totalram + machine.totalswap) * machine.mem_unit) {
    call.args[3] |= MAP_NORESERVE;
  }
  return call;
}

}  // namespace

Address AddressSpace::place(Address hint, std::uint64_t size) {
  hint = page_floor(hint);
  if (hint != 0 && hint < bridge_layout.end && bridge_find_free_range(hint, size) == hint)
    return hint;
  // QEMU's loader maps the stack before anything else whose place is free to choose.
  const Address stack = page_floor(bridge_layout.stack_top - size);
  if (hint == 0 && !bridge_is_mapped(bridge_layout.stack_top - page_size) &&
      bridge_find_free_range(stack, size) == stack) {
    return stack;
  }
  const Address lowest = bridge_find_free_range(bridge_layout.mappings, size);
  return lowest == ~Address{0} ? bridge_layout.mappings : lowest;
}

void AddressSpace::limit_growth() {
  starting_up_ = false;
  writable_at_start_ = mapped_bytes(PROT_WRITE);
  mapped_at_start_ = mapped_bytes(PROT_NONE);
  requested_ = mapped_ = 0;
  vacated_at_start_ = vacated_;
  huge_pages_.note_unmapped({0, ~Address{0}});
}

void AddressSpace::measure() {
  const MemoryLock lock;
  meter_.check(huge_pages_.granted());
}

void AddressSpace::look(protocol::Clock::time_point now) {
  next_look_.store(now + look_period, std::memory_order_relaxed);
  const MemoryLock lock;
  huge_pages_.advance();
  check_usage();
}

// A stack is not an allocation, so it leaves the limit on those as it was.
void AddressSpace::resize_stack(std::uint64_t limit) {
  writable_at_start_ += static_cast<std::uint64_t>(stack_.resize(limit));
}

bool AddressSpace::may_grow(std::uint64_t bytes) {
  if (starting_up_ || memory_limit_ == 0) return true;
  if (bytes > memory_limit_) return false;
  return (requested_ += bytes) <= memory_limit_ ||
         mapped_bytes(PROT_WRITE) + bytes <= writable_at_start_ + memory_limit_;
}

Result AddressSpace::mmap(const Syscall& call) {
  const bool too_much = (call.int_arg(2) & PROT_WRITE) != 0 && !may_grow(call.args[1]);
  const Result result = too_much ? -ENOMEM : map(starting_up_ ? fit_for_forking(call) : call);
  if (result == -ENOMEM && memory_limit_ != 0) ledger_.note(Refusal::memory);
  constexpr int stack_flags = MAP_ANONYMOUS | MAP_FIXED | MAP_GROWSDOWN;
  if (!failed(result) && (call.int_arg(3) & stack_flags) == stack_flags) {
    stack_.extend_other(Pages::covering(call.args[0], call.args[1]), call.int_arg(2));
  }
  return result;
}

Result AddressSpace::munmap(const Syscall& call) {
  const Pages pages = Pages::covering(call.args[0], call.args[1]);
  if (pages.start == call.args[0] && Buffer{call.args[0], call.args[1]}.in_user_space()) {
    modules_.unload(pages);
  }
  before_unmapping(pages);
  return call.pass_on();
}

Result AddressSpace::mprotect(const Syscall& call) {
  const Pages pages = Pages::covering(call.args[0], call.args[1]);
  const bool becomes_writable =
      (call.int_arg(2) & ~bridge_protection(pages.start) & PROT_WRITE) != 0;
  if (becomes_writable && !may_grow(pages.size())) return -ENOMEM;
  modules_.note_protected(pages, call.int_arg(2));
  const Result result = call.pass_on();
  snapshot_.note_protected(pages, call.int_arg(2), result);
  return result;
}

// QEMU ignores any other advice that would change what the guest sees, and a range with a hole.
Result AddressSpace::madvise(const Syscall& call) {
  if (call.int_arg(2) == MADV_DONTNEED) {
    check_usage();
    const Pages pages = Pages::covering(call.args[0], call.args[1]);
    if (pages.start == call.args[0] && bridge_can_access(pages.start, pages.size(), PROT_NONE)) {
      snapshot_.set_aside_contents(pages);
    }
  }
  return call.pass_on();
}

void AddressSpace::before_unmapping(Pages pages) {
  const MemoryLock lock;
  modules_.note_unmapped(pages);
  vacated_.insert(pages);
}

Result AddressSpace::map(Syscall call) {
  if (wants_low_address(call)) {
    constexpr Pages low{0x4000'0000, 0x8000'0000};
    call.args[0] = bridge_find_free_range(low.start, page_ceiling(call.args[1]));
    if (!low.contains(call.args[0]) || call.args[1] > low.end - call.args[0]) return -ENOMEM;
  }
  if ((call.int_arg(3) & MAP_FIXED) != 0) check_usage();
  // QEMU takes a shared mapping for a sign of another process, but the runtime knows when one
  // starts.
  const bool atomic = bridge_use_atomics(true);
  const Result result = call.pass_on();
  bridge_use_atomics(atomic);
  return result;
}

Result AddressSpace::brk(const Syscall& call) {
  const Address current = bridge_program_break();
  const Address wanted = call.args[0];
  if (wanted > current && !may_grow(wanted - current)) return static_cast<Result>(current);
  first_heap_.hand_over(wanted);
  return call.pass_on();
}

void AddressSpace::note_mapped(Pages pages, int protection, int fd, std::uint64_t offset) {
  if (restoring_) return;
  mapped_ += pages.size();
  snapshot_.note_mapped(pages);
  huge_pages_.note_unmapped(pages);
  if (fd < 0) huge_pages_.note_mapped(pages, protection);
  modules_.note_mapped(pages, protection, fd, offset);
}

void* AddressSpace::map_on_host(Pages pages, int protection, int flags, int fd, off_t offset) {
  const bool replaces = (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == MAP_FIXED;
  const std::size_t set_aside = replaces ? snapshot_.set_aside(pages) : 0;
  void* const start = pool_.map(pages, protection, flags, fd, offset);
  if (start != MAP_FAILED) return start;
  const int error = errno;
  snapshot_.put_back(set_aside);
  errno = error;
  return start;
}

int AddressSpace::unmap_on_host(Pages pages) {
  if (!restoring_) {
    check_usage();
    snapshot_.note_unmapped(pages);
  }
  huge_pages_.note_unmapped(pages);
  snapshot_.set_aside(pages);
  return pool_.unmap(pages, snapshot_.first_gap(pages));
}

void AddressSpace::snapshot() {
  first_heap_.map_if_empty();
  modules_.take_snapshot();
  limit_growth();
  meter_.take_snapshot();
}

void AddressSpace::start_worker(bool restorable) {
  meter_.start_worker();
  if (!restorable) return;
  snapshot_.watch();
  pool_.enable();
}

void AddressSpace::abandon() {
  snapshot_.abandon();
  pool_.disable();
}

// The kernel's own page of x86-64, which lies beyond user space, stays.
void AddressSpace::leave_program() {
  const MemoryLock lock;
  modules_.leave_program();
  PageSet mapped;
  for (const Region& region : guest_regions()) {
    if (Buffer{region.start, region.size()}.in_user_space()) mapped.insert(region);
  }
  restoring_ = true;
  modules_.keep_code([&] {
    for (const Pages pages : mapped.ranges()) bridge_unmap(pages.start, pages.size());
  });
  restoring_ = false;
  stack_ = {};
  first_heap_ = {};
  vacated_.clear();
  meter_.forget_snapshot();
}

// A file that the run has changed may not be the same when it is next mapped.
void AddressSpace::restore(Restoration& restoration) {
  restoring_ = true;
  const PageSet kept_code = modules_.restore(!restoration.files_changed);
  if (!snapshot_.restore(kept_code)) _exit(0);  // The supervisor forks another worker.
  restoring_ = false;
  requested_ = mapped_ = 0;
  vacated_ = vacated_at_start_;
  meter_.set_residue(pool_.size() + snapshot_.changed_bytes());
  bridge_free_deferred();
}

}  // namespace braid::runtime
