// What system calls and signals do to the symbolic state. Input arrives here, and whatever else the
// emulator writes to the guest's memory is concrete.
#include <sched.h>

#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime::tracer {
namespace {

// Handlers that leave by longjmp never return, so the oldest are forgotten.
constexpr std::size_t max_nested_signals = 16;

}  // namespace

Result Tracer::syscall(const Syscall& call, const std::function<Result()>& make) {
  Result result = 0;
  switch (call.number) {
    case SYS_read:
    case SYS_pread64:
    case SYS_readv:
    case SYS_preadv:
      result = read(call, make);
      break;
    case SYS_mmap:
    case SYS_mremap:
    case SYS_madvise:
    case SYS_brk:
      result = remap(call, make);
      break;
    case SYS_rt_sigreturn:
      result = make();
      if (result != bridge_restart) return_from_signal();
      return result;
    case SYS_lseek:
      // A 32-bit CPU's _llseek has the offset's lower half second.
      fix_arguments({bridge_word_size == 4 && !call.narrow ? 2U : 1U});
      result = make();
      break;
    case SYS_clone:
      // A new thread cannot be told later that input has arrived.
      if ((call.args[0] & CLONE_THREAD) != 0) {
        threaded_ = true;
        go_symbolic();
      }
      [[fallthrough]];
    default:
      result = make();
  }
  if (result == bridge_restart) return result;
  for (const Register each : convention_->syscall_scratch) {
    bridge_trace_cpu()->shadows[each.number] = 0;
  }
  return result;
}

// Another offset or size would bring other bytes of the input to the same place.
void Tracer::fix_arguments(std::initializer_list<unsigned> positions) {
  const Turn turn(*this);
  TraceCpu& cpu = *bridge_trace_cpu();
  for (const unsigned position : positions) {
    const Term argument = term(cpu, convention_->syscall_arguments[position]);
    if (!argument.symbolic()) continue;
    recorder_.query(trace::QueryKind::address, argument,
                    site(cpu, location(bridge_program_counter())));
  }
}

Result Tracer::read(const Syscall& call, const std::function<Result()>& make) {
  const bool positioned = call.number == SYS_pread64 || call.number == SYS_preadv;
  fix_arguments({1, 2});
  if (positioned) fix_arguments({call.number == SYS_pread64 ? convention_->pread_offset : 3});
  std::optional<std::uint64_t> offset = files_.position_in_input(call.int_arg(0));
  if (offset && positioned) offset = call.args[3];

  thread.reading = true;
  const Result result = make();
  thread.reading = false;
  if (result <= 0) return result;

  auto left = static_cast<std::uint64_t>(result);
  if (call.number == SYS_read || call.number == SYS_pread64) {
    received(call.args[1], left, offset);
    return result;
  }
  for (std::uint64_t index = 0; index < call.args[2] && left > 0; ++index) {
    const auto part = load_buffer(call.args[1], index);
    const std::uint64_t size = part ? std::min(left, part->size) : 0;
    if (size > 0) received(part->address, size, offset);
    if (offset) *offset += size;
    left -= size;
  }
  return result;
}

void Tracer::received(Address address, std::uint64_t size,
                      std::optional<std::uint64_t> file_offset) {
  const Turn turn(*this);
  recorder_.memory().clear(address, size);
  if (!file_offset) return;
  const std::size_t argument_bytes = recorder_.input().size() - files_.input().contents().size();
  recorder_.mark_input(address, size, argument_bytes + *file_offset);
  go_symbolic();
}

Result Tracer::remap(const Syscall& call, const std::function<Result()>& make) {
  const Address old_break = bridge_program_break();
  const Result result = make();
  if (failed(result)) return result;

  const Turn turn(*this);
  ShadowMemory& memory = recorder_.memory();
  const auto address = static_cast<Address>(result);
  if (call.number == SYS_brk) {
    if (address > old_break) memory.clear(old_break, address - old_break);
  } else if (call.number == SYS_madvise) {
    if (call.int_arg(2) == MADV_DONTNEED) memory.clear(call.args[0], call.args[1]);
  } else if (call.number == SYS_mremap) {
    const std::uint64_t kept = std::min(call.args[1], call.args[2]);
    if (address != call.args[0]) memory.copy(address, call.args[0], kept);
    memory.clear(address + kept, page_ceiling(call.args[2]) - kept);
  } else {
    memory.clear(address, page_ceiling(call.args[1]));
    struct stat file{};
    const bool maps_input = (call.int_arg(3) & MAP_ANONYMOUS) == 0 &&
                            (call.int_arg(2) & PROT_READ) != 0 &&
                            fstat(call.int_arg(4), &file) == 0 && files_.input().is(file);
    const auto file_size = static_cast<std::uint64_t>(file.st_size);
    if (maps_input && call.args[5] < file_size) {
      received(address, std::min(call.args[1], file_size - call.args[5]), call.args[5]);
    }
  }
  return result;
}

void Tracer::before_emulator_writes(Address start, std::uint64_t size) {
  if (!following_ || thread.reading) return;
  const Turn turn(*this);
  recorder_.memory().clear(start, size);
}

void Tracer::emulator_copied(Address to, Address from, std::uint64_t size) {
  if (!following_) return;
  const Turn turn(*this);
  recorder_.memory().copy(to, from, size);
}

// The registers go to the signal's frame and come back from it. Their shadows wait here.
void Tracer::signal_delivered() {
  if (!following_) return;
  const Turn turn(*this);
  TraceCpu& cpu = *bridge_trace_cpu();
  const std::span registers(cpu.shadows, bridge_register_count());
  if (thread.interrupted.size() == max_nested_signals) {
    thread.interrupted.erase(thread.interrupted.begin());
  }
  thread.interrupted.push_back({std::exchange(thread.modes, {}),
                                cpu.context,
                                {registers.begin(), registers.end()},
                                std::vector<Cell>(bridge_vector_state_size())});
  Address address = vector_state();
  for (Cell& cell : thread.interrupted.back().vectors) cell = recorder_.memory().get(address++);

  std::ranges::fill(registers, 0);
  recorder_.memory().clear(vector_state(), bridge_vector_state_size());
  cpu.helper_pending = 0;
  resume_mode(cpu);
}

void Tracer::return_from_signal() {
  if (thread.interrupted.empty()) return;
  const Turn turn(*this);
  TraceCpu& cpu = *bridge_trace_cpu();
  const Interrupted& saved = thread.interrupted.back();
  thread.modes = saved.modes;
  cpu.context = saved.context;
  std::ranges::copy(saved.registers, cpu.shadows);
  Address address = vector_state();
  recorder_.memory().clear(address, saved.vectors.size());
  for (const Cell cell : saved.vectors) {
    if (cell.symbolic()) recorder_.memory().set(address, 1, cell);
    ++address;
  }
  thread.interrupted.pop_back();
  resume_mode(cpu);
}

}  // namespace braid::runtime::tracer
