#include <braid/observers/probes.hpp>

#include <functional>
#include <tuple>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

void check_argument(unsigned argument) { std::ignore = Operand::argument(argument); }

void check_size(std::uint32_t size) {
  if (size <= Probe::max_bytes) return;
  throw UsageError(fmt::format("a probe records at most {} bytes for an argument, not {}",
                               Probe::max_bytes, size));
}

// The first of the places whose operand is not yet in use.
auto& unused(auto& places, auto operand_of, std::string_view what) {
  for (auto& place : places) {
    if (std::invoke(operand_of, place).base == ProbeOperand::Base::none) return place;
  }
  throw UsageError(
      fmt::format("a probe has at most {} {}; add a second probe", places.size(), what));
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
  check_size(capture.limit);
  Probe extended = *this;
  extended.actions_.captures[argument] = capture;
  return extended;
}

Probe Probe::reading(const Operand& value) const {
  Probe extended = *this;
  unused(extended.actions_.reads, std::identity{}, "values") = value.data();
  return extended;
}

Probe Probe::with_memory(const Operand& pointer, std::uint32_t size) const {
  check_size(size);
  Probe extended = *this;
  extended.actions_.memory = pointer.data();
  extended.actions_.memory_size = size;
  return extended;
}

Probe Probe::on_return() const {
  Probe extended = *this;
  extended.actions_.on_return = true;
  return extended;
}

Probe Probe::writing(const Operand& place, std::uint64_t value) const {
  Probe extended = *this;
  unused(extended.actions_.writes, &ProbeActions::Write::place, "writes") = {place.data(), value};
  return extended;
}

Probe Probe::skipping(std::int64_t result) const {
  return ending(ProbeActions::Ending::skip, static_cast<std::uint64_t>(result));
}

Probe Probe::exiting(std::uint8_t status) const {
  return ending(ProbeActions::Ending::exit, status);
}

Probe Probe::ending(ProbeActions::Ending how, std::uint64_t result) const {
  Probe extended = *this;
  extended.actions_.ending = how;
  extended.actions_.result = result;
  return extended;
}

void Probe::check() const {
  using Base = ProbeOperand::Base;
  const auto refuse_if = [this](bool is_wrong, std::string_view why) {
    if (is_wrong) throw UsageError(fmt::format("the probe on {} {}", description(), why));
  };
  refuse_if(actions_.on_return && actions_.ending == ProbeActions::Ending::skip,
            "cannot skip a call that has returned; write Operand::result() instead");
  actions_.each_operand([&](const ProbeOperand& operand) {
    refuse_if(operand.base == Base::result && !actions_.on_return,
              "has no result yet; add on_return()");
    refuse_if(operand.base == Base::address && kind_ == ProbeKind::system_call,
              "has no module for an address to be in; name a symbol instead");
  });
  for (const auto& [place, value] : actions_.writes) {
    if (place.load_count > 0) continue;
    refuse_if(place.base == Base::symbol || place.base == Base::address,
              "cannot change an address; write Operand::global instead");
    refuse_if(place.base == Base::argument && actions_.on_return,
              "cannot change an argument after the call; take out on_return()");
  }
}

std::string Probe::description() const {
  const std::string where = module_.empty() ? "" : " in " + quoted(module_);
  if (kind_ == ProbeKind::address) return fmt::format("address {:#x}{}", address_, where);
  return (kind_ == ProbeKind::function ? "function " : "system call ") + quoted(name_) + where;
}

}  // namespace braid
