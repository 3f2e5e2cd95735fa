// What system calls and signals do to the symbolic state. Input arrives here, and whatever else the
// emulator writes to the guest's memory is concrete.
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime::tracer {
namespace {

// Handlers that leave by longjmp never return, so the oldest are forgotten.
constexpr std::size_t max_nested_signals = 16;

}  // namespace

Result Tracer::call(const Make& make) {
  const Result result = make();
  if (result == bridge_restart) return result;
  for (const Register each : convention_->syscall_scratch) {
    bridge_trace_cpu()->shadows[each.number] = 0;
  }
  return result;
}

Result Tracer::sigreturn(const Syscall& /*call*/, const Make& make) {
  const Result result = make();
  if (result != bridge_restart) return_from_signal();
  return result;
}

// A 32-bit CPU's _llseek has the offset's lower half second.
Result Tracer::lseek(const Syscall& call, const Make& make) {
  fix_arguments({bridge_word_size == 4 && !call.narrow ? 2U : 1U});
  return this->call(make);
}

// Only MIPS has some on the stack, which also has a place for those that are in registers.
Term Tracer::syscall_argument(const TraceCpu& cpu, unsigned position) {
  const std::vector<Register>& in_registers = convention_->syscall_arguments;
  if (position < in_registers.size()) return term(cpu, in_registers[position]);
  const Term word =
      recorder_.load(bridge_stack_pointer() + position * bridge_word_size, 8 * bridge_word_size);
  return bridge_big_endian ? unary(Op::swap_bytes, word) : word;
}

// Fixes symbolic arguments, since another offset or size would read other bytes of the input.
void Tracer::fix_arguments(std::initializer_list<unsigned> positions) {
  TraceCpu& cpu = *bridge_trace_cpu();
  for (const unsigned position : positions) {
    const Term argument = syscall_argument(cpu, position);
    if (!argument.symbolic()) continue;
    recorder_.query(trace::QueryKind::address, argument,
                    site(cpu, location(bridge_program_counter())));
  }
}

Result Tracer::read(const Syscall& call, const Make& make) {
  const bool positioned = call.entry.offset != no_arg;
  const bool is_vector = call.entry.buffer.holds == BufferArg::Holds::iovecs;
  fix_arguments({1, 2});
  if (positioned) fix_arguments({is_vector ? 3 : convention_->pread_offset});
  std::optional<std::uint64_t> offset = files_.position_in_input(call.int_arg(0));
  if (offset && positioned) offset = call.args[call.entry.offset];

  thread.reading = true;
  const Result result = this->call(make);
  thread.reading = false;
  if (result <= 0) return result;
  call.each_buffer(static_cast<std::uint64_t>(result), [&](Buffer part) {
    received(part.address, part.size, offset);
    if (offset) *offset += part.size;
  });
  return result;
}

void Tracer::received(Address address, std::uint64_t size,
                      std::optional<std::uint64_t> file_offset) {
  recorder_.memory().clear(address, size);
  if (!file_offset || !claim_trace()) return;
  const std::size_t argument_bytes = recorder_.input().size() - files_.input().contents().size();
  recorder_.mark_input(address, size, argument_bytes + *file_offset);
  go_symbolic();
}

Result Tracer::mmap(const Syscall& call, const Make& make) {
  const Result result = this->call(make);
  if (failed(result)) return result;
  const auto address = static_cast<Address>(result);
  concretise(address, page_ceiling(call.args[1]));
  struct stat file{};
  const bool maps_input = call.entry.files[0] != no_arg && (call.int_arg(2) & PROT_READ) != 0 &&
                          fstat(call.int_arg(4), &file) == 0 && files_.input().is(file);
  const auto file_size = static_cast<std::uint64_t>(file.st_size);
  if (maps_input && call.args[5] < file_size) {
    received(address, std::min(call.args[1], file_size - call.args[5]), call.args[5]);
  }
  return result;
}

Result Tracer::mremap(const Syscall& call, const Make& make) {
  const Result result = this->call(make);
  if (failed(result)) return result;
  const auto address = static_cast<Address>(result);
  const std::uint64_t kept = std::min(call.args[1], call.args[2]);
  if (address != call.args[0]) emulator_copied(address, call.args[0], kept);
  concretise(address + kept, page_ceiling(call.args[2]) - kept);
  return result;
}

Result Tracer::madvise(const Syscall& call, const Make& make) {
  const Result result = this->call(make);
  if (!failed(result) && call.int_arg(2) == MADV_DONTNEED) concretise(call.args[0], call.args[1]);
  return result;
}

Result Tracer::brk(const Syscall& /*call*/, const Make& make) {
  const Address before = bridge_program_break();
  const Result result = call(make);
  const auto after = static_cast<Address>(result);
  if (!failed(result) && after > before) concretise(before, after - before);
  return result;
}

void Tracer::concretise(Address address, std::uint64_t size) {
  recorder_.memory().clear(address, size);
}

void Tracer::before_emulator_writes(Address start, std::uint64_t size) {
  if (following_ && !thread.reading) concretise(start, size);
}

void Tracer::emulator_copied(Address to, Address from, std::uint64_t size) {
  if (!following_) return;
  recorder_.memory().copy(to, from, size);
}

Tracer::Interrupted Tracer::set_aside() {
  TraceCpu& cpu = *bridge_trace_cpu();
  const std::span registers(cpu.shadows, bridge_register_count());
  Interrupted saved{std::exchange(thread.modes, {}),
                    cpu.context,
                    {registers.begin(), registers.end()},
                    std::vector<Cell>(bridge_vector_state_size())};
  Address address = vector_state();
  for (Cell& cell : saved.vectors) cell = recorder_.memory().get(address++);

  std::ranges::fill(registers, 0);
  recorder_.memory().clear(vector_state(), bridge_vector_state_size());
  cpu.helper_pending = 0;
  resume_mode(cpu);
  return saved;
}

void Tracer::resume(const Interrupted& saved) {
  TraceCpu& cpu = *bridge_trace_cpu();
  thread.modes = saved.modes;
  cpu.context = saved.context;
  std::ranges::copy(saved.registers, cpu.shadows);
  Address address = vector_state();
  recorder_.memory().clear(address, saved.vectors.size());
  for (const Cell cell : saved.vectors) {
    if (cell.symbolic()) recorder_.memory().set(address, 1, cell);
    ++address;
  }
  resume_mode(cpu);
}

// The registers go to the signal's frame and come back from it. Their shadows wait here.
void Tracer::signal_delivered() {
  if (!following_) return;
  if (thread.interrupted.size() == max_nested_signals) {
    thread.interrupted.erase(thread.interrupted.begin());
  }
  thread.interrupted.push_back(set_aside());
}

void Tracer::return_from_signal() {
  if (thread.interrupted.empty()) return;
  resume(thread.interrupted.back());
  thread.interrupted.pop_back();
}

void Tracer::switch_thread(pid_t from, pid_t to) {
  if (!following_) return;
  Interrupted registers = set_aside();
  auto next = other_threads_.exchange(from, {std::move(registers), std::move(thread)}, to);
  thread = std::move(next.second);
  resume(next.first);
}

}  // namespace braid::runtime::tracer
