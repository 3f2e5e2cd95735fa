#include <braid/emulator/kernel/memory/memory_meter.hpp>

#include <sys/resource.h>

#include <cstdio>
#include <memory>

#include <braid/base/process/processes.hpp>
#include <braid/emulator/containment/ledger.hpp>

namespace braid::runtime {
namespace {

// Under an explicit --memory, allocations should fail first. This is for the stack and the like,
// which were mapped before the run.
constexpr std::uint64_t allocation_slack = 16 << 20;

constexpr std::uint64_t least_growth_counted = 1 << 20;

// A process tells the others of its memory only once it may hold this part of the limit. Counting
// takes as long as a small helper's whole life, and the supervisor catches a crowd of small ones.
constexpr std::uint64_t parts_of_limit = 64;

struct GuestUsage {
  std::uint64_t anonymous = 0;
  std::uint64_t exclusive = 0;  // The part that no other process has mapped.
};

// From the kernel's account of each mapping, in which `Private_Dirty` comes before `Anonymous`.
GuestUsage read_guest_usage() {
  GuestUsage usage;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen("/proc/thread-self/smaps", "re"),
                                                   std::fclose);
  bool is_guests = false;
  bool is_shared_memory = false;
  std::uint64_t dirty = 0;
  std::array<char, 2 * PATH_MAX> buffer;
  while (file && std::fgets(buffer.data(), buffer.size(), file.get()) != nullptr) {
    const std::string_view line = buffer.data();
    const auto bytes = [&] {
      return std::strtoull(&buffer[line.find(':') + 1], nullptr, 10) << 10;
    };
    if (line.starts_with("Private_Dirty:")) {
      dirty = bytes();
    } else if (line.starts_with("Anonymous:") && is_guests) {
      const std::uint64_t anonymous = is_shared_memory ? dirty : bytes();
      usage.anonymous += anonymous;
      usage.exclusive += std::min(anonymous, dirty);
    } else if (line.find('-') < line.find(' ')) {
      is_guests =
          bridge_is_mapped(std::strtoull(buffer.data(), nullptr, 16) - bridge_layout.on_host);
      is_shared_memory = line.ends_with(" /dev/zero (deleted)\n");
    }
  }
  return usage;
}

}  // namespace

MemoryMeter::MemoryMeter(protocol::Channel& channel, const protocol::Config& config)
    : channel_(channel),
      config_(config),
      limit_(config.containment.quota.memory + (config.memory_limit != 0 ? allocation_slack : 0)) {}

void MemoryMeter::take_snapshot() { at_snapshot_ = read_guest_usage().anonymous; }

void MemoryMeter::start_worker() {
  channel_.memory_shares.claimed = 0;
  running_ = true;
  signs_ = read_signs();
}

void MemoryMeter::start_process(bool is_main) {
  running_ = shared_run_ = true;
  is_main_ = is_main;
  used_ = 0;
  signs_ = read_signs();
}

MemoryMeter::Signs MemoryMeter::read_signs() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {static_cast<std::uint64_t>(usage.ru_minflt) * page_size,
          static_cast<std::uint64_t>(usage.ru_maxrss) << 10};
}

void MemoryMeter::check(std::uint64_t huge) {
  const Signs signs = read_signs();
  const std::uint64_t growth =
      std::max(signs.faulted - signs_.faulted + huge - huge_, signs.peak - signs_.peak);
  if (growth < least_growth_counted) return;
  const bool worth_publishing = shared_run_ && growth > limit_ / parts_of_limit + used_ / 8;
  if (!worth_publishing && used_ + growth <= limit_) return;

  used_ = count_own();
  signs_ = signs;
  huge_ = huge;
  if (shared_run_) publish();
  if (used_ + (shared_run_ ? count_others() : 0) <= limit_ + residue_) return;
  Ledger(channel_, config_).note(Refusal::memory);
  channel_.current_job().end(Outcome::out_of_memory, 0);
  _exit(0);
}

// What a child still shares with its parent is counted by the parent.
std::uint64_t MemoryMeter::count_own() const {
  const GuestUsage usage = read_guest_usage();
  return is_main_ ? usage.anonymous - std::min(usage.anonymous, at_snapshot_) : usage.exclusive;
}

// One that has since ended, or has freed its memory, holds less than it said.
std::uint64_t MemoryMeter::count_others() const {
  const pid_t own = getpid();
  std::uint64_t total = 0;
  for (const protocol::MemoryShare& share : channel_.memory_shares.filled()) {
    if (share.process == own) continue;
    total += std::min(share.bytes.load(), usage_of(share.process).resident);
  }
  return total;
}

void MemoryMeter::publish() const {
  const pid_t own = getpid();
  const auto shares = channel_.memory_shares.filled();
  const auto known = std::ranges::find_if(shares, [&](auto& each) { return each.process == own; });
  protocol::MemoryShare* share = known != shares.end() ? &*known : channel_.memory_shares.claim();
  if (share == nullptr) return;
  share->bytes = used_;
  share->process = own;
}

}  // namespace braid::runtime
