#include <braid/emulator/instrument/probes.hpp>

#include <dlfcn.h>

#include <braid/emulator/bridge/probes.h>

namespace braid::runtime {
namespace {

// Fills the buffer as far as memory is readable.
ByteView peek(std::span<std::uint8_t> buffer, Address address, bool stop_at_zero) {
  std::size_t size = 0;
  while (size < buffer.size()) {
    const Address at = address + size;
    const auto part = buffer.subspan(
        size, std::min<std::size_t>(buffer.size() - size, page_size - at % page_size));
    if (!bridge_peek(part.data(), at, part.size())) break;
    const auto end = stop_at_zero ? std::ranges::find(part, 0) : part.end();
    size += static_cast<std::size_t>(end - part.begin());
    if (end != part.end()) break;
  }
  return buffer.first(size);
}

std::vector<protocol::Probe> copy_of(std::span<const protocol::Probe> probes) {
  return {probes.begin(), probes.end()};
}

}  // namespace

Probes::Probes(protocol::Channel& channel, const Modules& modules)
    : channel_(channel), modules_(modules), probes_(copy_of(channel.probes.filled())) {
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    if (probes_[index].kind != ProbeKind::system_call) continue;
    for (int number = 0; number < bridge_max_guest_number; ++number) {
      const char* name = bridge_syscall_name(number);
      if (name == nullptr || name != probes_[index].name.get()) continue;
      system_calls_.push_back({bridge_host_syscall(number), number, index});
      channel.probes.items[index].matched = 1;
    }
  }
}

void Probes::start_run(Run& run) {
  if (probes_.empty()) return;
  protocol::ProbeLog& log = channel_.probe_log(run.job);
  log.records.claimed = 0;
  log.bytes_used = 0;
  sites_.start_run();
  join_run(run.job);
}

void Probes::join_run(protocol::Job& job) {
  log_ = job.watch.trace ? nullptr : &channel_.probe_log(job);
}

void Probes::leave_program() {
  sites_.start_run();
  constant_names_ = {};
}

void Probes::reached(const ProbeSite& site) {
  const MemoryLock lock;
  sites_.follow_resolvers(site);
  watch_environment(site);
  if (site.entered.none()) return;
  Arguments arguments{};
  for (unsigned index = 0; index < arguments.size(); ++index) {
    arguments[index] = bridge_function_argument(index);
  }
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    if (site.entered[probe]) record(probe, bridge_return_address(), arguments);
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

void Probes::record_system_call(std::size_t probe, const Syscall& call) {
  const MemoryLock lock;
  record(probe, bridge_program_counter(), call.args);
}

void Probes::record(std::size_t probe, Address caller, const Arguments& arguments) {
  protocol::ProbeLog::Record* const place = log_ != nullptr ? log_->records.claim() : nullptr;
  if (place == nullptr) return;
  protocol::ProbeLog::Record record{probe, modules_.location(caller), arguments, {}};
  std::array<std::uint8_t, max_probe_bytes> buffer;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const ProbeCapture& capture = probes_[probe].captures[index];
    std::uint64_t size = std::min(capture.limit, max_probe_bytes);
    if (capture.end == ProbeCapture::End::at_argument) {
      size = std::min(size, arguments[capture.size_argument % arguments.size()]);
    }
    if (size == 0) continue;
    record.bytes[index] = keep(peek(std::span(buffer).first(size), arguments[index],
                                    capture.end == ProbeCapture::End::at_zero));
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
