#include <braid/emulator/instrument/probes.hpp>

#include <dlfcn.h>

#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/bridge/probes.h>

namespace braid::runtime {
namespace {

// A longjmp leaves calls that never return, so the oldest have to make way.
constexpr std::size_t most_open_calls = 4096;

std::vector<protocol::Probe> copy_of(std::span<const protocol::Probe> probes) {
  return {probes.begin(), probes.end()};
}

}  // namespace

Probes::Probes(protocol::Channel& channel, const Modules& modules)
    : channel_(channel), modules_(modules), probes_(copy_of(channel.probes.filled())) {
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    intervene_ = intervene_ || probes_[index].actions.intervenes();
    if (probes_[index].kind != ProbeKind::system_call) continue;
    for (int number = 0; number < bridge_max_guest_number; ++number) {
      const char* name = bridge_syscall_name(number);
      if (name == nullptr || name != probes_[index].name.get()) continue;
      system_calls_.push_back({bridge_host_syscall(number), number, index});
      channel.probes.items[index].matched = 1;
    }
  }
}

void Probes::note_mapped(Pages pages, int fd, std::uint64_t offset) {
  if (fd < 0) return;
  sites_.note_mapped(pages, fd, offset, &operands_);
  for (std::size_t probe = 0; in_run_ && probe < probes_.size(); ++probe) {
    if (operands_.unknown_name_in(probes_[probe]).empty())
      channel_.probes.items[probe].unknown_name.set({});
  }
}

void Probes::snapshot() {
  open_at_snapshot_ = open_calls_;
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    channel_.probes.items[probe].unknown_name.set(operands_.unknown_name_in(probes_[probe]));
  }
}

void Probes::start_run(Run& run) {
  if (probes_.empty()) return;
  protocol::ProbeLog& log = channel_.probe_log(run.job);
  log.records.claimed = 0;
  log.bytes_used = 0;
  sites_.start_run();
  open_calls_ = open_at_snapshot_;
  join_run(run.job);
}

void Probes::join_run(protocol::Job& job) {
  in_run_ = true;
  log_ = job.watch.trace ? nullptr : &channel_.probe_log(job);
}

void Probes::leave_program() {
  sites_.start_run();
  open_calls_.clear();
  constant_names_ = {};
}

ProbeEnding Probes::reached(const ProbeSite& site, Address pc) {
  const MemoryLock lock;
  sites_.follow_resolvers(site);
  watch_environment(site);
  ProbeEnding ending;
  if (site.follows_call) finish_calls(pc, ending);
  if (site.entered.none()) return ending;
  ProbeFrame frame{pc, bridge_return_address()};
  for (unsigned index = 0; index < frame.arguments.size(); ++index) {
    frame.arguments[index] = bridge_function_argument(index);
  }
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    if (!site.entered[probe]) continue;
    probes_[probe].actions.on_return ? await_return(probe, frame) : pass(probe, frame, ending);
  }
  return ending;
}

void Probes::await_return(std::size_t probe, const ProbeFrame& frame) {
  const OpenCall call{probe, frame, bridge_registers_after_return().sp};
  std::erase_if(open_calls_, [&](const OpenCall& each) {
    return each.probe == probe && each.stack_after == call.stack_after;
  });
  if (open_calls_.size() == most_open_calls) open_calls_.erase(open_calls_.begin());
  open_calls_.push_back(call);
  sites_.follow_call();
}

// On i386, a function may take some of its arguments off the stack.
void Probes::finish_calls(Address pc, ProbeEnding& ending) {
  const Address most_popped = bridge_word_size == 4 ? 4 : 0;
  const Address stack = bridge_stack_pointer();
  std::erase_if(open_calls_, [&](OpenCall call) {
    if (call.frame.caller != pc || stack - call.stack_after > most_popped) return false;
    call.frame.result = bridge_read_register(bridge_result_register());
    pass(call.probe, call.frame, ending);
    return true;
  });
}

ProbeEnding Probes::before(Syscall& call) {
  ProbeFrame frame{.arguments = call.args};
  const ProbeEnding ending = pass_system_call(call, false, frame);
  call.args = frame.arguments;
  return ending;
}

ProbeEnding Probes::after(const Syscall& call, Result& result) {
  ProbeFrame frame{.arguments = call.args, .result = static_cast<std::uint64_t>(result)};
  const ProbeEnding ending = pass_system_call(call, true, frame);
  result = static_cast<Result>(frame.result);
  return ending;
}

ProbeEnding Probes::pass_system_call(const Syscall& call, bool has_returned, ProbeFrame& frame) {
  frame.pc = frame.caller = bridge_program_counter();
  frame.is_system_call = true;
  ProbeEnding ending;
  for (const auto& [number, guest_number, probe] : system_calls_) {
    const bool is_it = number >= 0 ? number == call.number : guest_number == call.guest_number;
    if (!is_it || probes_[probe].actions.on_return != has_returned) continue;
    const MemoryLock lock;
    pass(probe, frame, ending);
  }
  return ending;
}

// Start-up has no run to end.
void Probes::pass(std::size_t probe, ProbeFrame& frame, ProbeEnding& ending) {
  const ProbeActions& actions = probes_[probe].actions;
  record(probe, frame);
  for (const auto& [place, value] : actions.writes) operands_.write(place, value, frame);
  if (actions.ending > ending.how && (in_run_ || actions.ending != ProbeActions::Ending::exit)) {
    ending = {actions.ending, actions.result};
  }
}

void Probes::watch_environment(const ProbeSite& site) {
  if (site.is_dlopen && (bridge_function_argument(1) & RTLD_NOW) == 0) sites_.follow_lazy_dlopen();
  if (site.follows_lazy_dlopen && bridge_returned_function() == 0) {
    channel_.control.lazy_dlopen_failed = true;
  }
  if (site.is_getenv) note_variable(bridge_function_argument(0));
}

// Reading a constant costs a system call, and gettext asks for the same one at every message.
void Probes::note_variable(Address address) {
  Address& noted = constant_names_[address % constant_names_.size()];
  if (noted == address) return;
  if ((bridge_protection(address) & PROT_WRITE) == 0) noted = address;
  std::array<std::uint8_t, protocol::VariableName::max_size> buffer;
  const std::string_view name = text_of(peek(buffer, address, true));
  auto& asked = channel_.control.asked_variables;
  if (std::ranges::count(asked.filled(), name, &protocol::VariableName::get) > 0) return;
  if (protocol::VariableName* place = asked.claim()) place->set(name);
}

void Probes::record(std::size_t probe, const ProbeFrame& frame) {
  protocol::ProbeLog::Record* const place = log_ != nullptr ? log_->records.claim() : nullptr;
  if (place == nullptr) return;
  const ProbeActions& actions = probes_[probe].actions;
  const auto& arguments = frame.arguments;
  protocol::ProbeLog::Record record{
      probe, modules_.location(frame.caller), arguments, {}, frame.result, {}, {}};
  std::array<std::uint8_t, max_probe_bytes> buffer;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const ProbeCapture& capture = actions.captures[index];
    std::uint64_t size = std::min(capture.limit, max_probe_bytes);
    if (capture.end == ProbeCapture::End::at_argument) {
      size = std::min(size, arguments[capture.size_argument % arguments.size()]);
    }
    if (size == 0) continue;
    record.bytes[index] = keep(peek(std::span(buffer).first(size), arguments[index],
                                    capture.end == ProbeCapture::End::at_zero));
  }
  std::ranges::transform(actions.reads, record.values.begin(), [&](const ProbeOperand& operand) {
    return operands_.read(operand, frame).value_or(0);
  });
  if (const std::optional<Address> pointer = operands_.read(actions.memory, frame)) {
    record.memory = keep(
        peek(std::span(buffer).first(std::min(actions.memory_size, max_probe_bytes)), *pointer));
  }
  *place = record;
}

protocol::ProbeLog::Extent Probes::keep(ByteView bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  const std::uint32_t offset = log_->bytes_used.fetch_add(size, std::memory_order_relaxed);
  if (offset > log_->bytes.size() - size) return {};
  std::ranges::copy(bytes, log_->bytes.begin() + offset);
  return {offset, size};
}

}  // namespace braid::runtime
