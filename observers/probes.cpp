#include <braid/observers/probes.hpp>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

void check_argument(unsigned argument) {
  if (argument < Probe::max_arguments) return;
  throw UsageError(fmt::format("a probe sees arguments 0 to {}, not argument {}",
                               Probe::max_arguments - 1, argument));
}

}  // namespace

Probe::Probe(ProbeKind kind, std::string name, std::string module, std::uint64_t address)
    : kind_(kind), name_(std::move(name)), module_(std::move(module)), address_(address) {}

Probe Probe::function(std::string name, std::string module) {
  if (name.empty()) throw UsageError("a probe on a function needs the function's name");
  return {ProbeKind::function, std::move(name), std::move(module), 0};
}

Probe Probe::address(std::string module, std::uint64_t address) {
  if (module.empty()) throw UsageError("a probe on an address needs the name of its module");
  return {ProbeKind::address, {}, std::move(module), address};
}

Probe Probe::system_call(std::string name) {
  return {ProbeKind::system_call, std::move(name), {}, 0};
}

Probe Probe::with_bytes(unsigned argument, std::uint32_t size) const {
  return with(argument, {size, ProbeCapture::End::at_limit});
}

Probe Probe::with_string(unsigned argument, std::uint32_t limit) const {
  return with(argument, {limit, ProbeCapture::End::at_zero});
}

Probe Probe::with_buffer(unsigned argument, unsigned size_argument, std::uint32_t limit) const {
  check_argument(size_argument);
  return with(argument,
              {limit, ProbeCapture::End::at_argument, static_cast<std::uint8_t>(size_argument)});
}

Probe Probe::with(unsigned argument, ProbeCapture capture) const {
  check_argument(argument);
  if (capture.limit > max_bytes) {
    throw UsageError(fmt::format("a probe records at most {} bytes for an argument, not {}",
                                 max_bytes, capture.limit));
  }
  Probe extended = *this;
  extended.captures_[argument] = capture;
  return extended;
}

std::string Probe::description() const {
  const std::string where = module_.empty() ? "" : " in " + quoted(module_);
  if (kind_ == ProbeKind::address) return fmt::format("address {:#x}{}", address_, where);
  return (kind_ == ProbeKind::function ? "function " : "system call ") + quoted(name_) + where;
}

}  // namespace braid
