#include <braid/emulator/instrument/probe_operands.hpp>

#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/bridge/probes.h>

namespace braid::runtime {
namespace {

using Base = ProbeOperand::Base;

std::size_t size_of(const ProbeOperand::Load& load) {
  return load.size != 0 ? load.size : bridge_word_size;
}

std::optional<std::uint64_t> peek_number(Address address, std::size_t size) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> buffer;
  const ByteView bytes = peek(std::span(buffer).first(size), address);
  if (bytes.size() < size) return std::nullopt;
  return binary::number_in(bytes, 0, size, bridge_big_endian);
}

}  // namespace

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

ProbeOperands::ProbeOperands(std::span<const protocol::Probe> probes, const Modules& modules)
    : modules_(modules) {
  for (const protocol::Probe& probe : probes) {
    probe.actions.each_operand([this](const ProbeOperand& operand) {
      if (operand.base == Base::symbol) symbols_.try_emplace(operand.name.data());
    });
  }
}

// The first definition wins, as in the loader. That matters when a program has its own copy of a
// library's variable.
void ProbeOperands::note_mapped(const binary::ElfFile& file, Pages pages, Address bias) {
  const Modules::Mapping& mapping = modules_.mapping_at(pages.start);
  shifts_[mapping.path_id] = bias - mapping.file_start;
  if (symbols_.empty()) return;
  for (const binary::Symbol& symbol : file.defined_symbols()) {
    const auto wanted = symbols_.find(symbol.name.substr(0, symbol.name.find('@')));
    if (wanted == symbols_.end() || wanted->second) continue;
    wanted->second = CodeLocation{mapping.path_id} << 32 |
                     static_cast<std::uint32_t>(symbol.address + bias - mapping.file_start);
  }
}

std::string_view ProbeOperands::unknown_name_in(const protocol::Probe& probe) const {
  std::string_view unknown;
  probe.actions.each_operand([&](const ProbeOperand& operand) {
    const char* const name = operand.name.data();
    if ((operand.base == Base::in_register && bridge_find_register(name) < 0) ||
        (operand.base == Base::symbol && !symbols_.find(name)->second)) {
      unknown = name;
    }
  });
  return unknown;
}

std::optional<std::uint64_t> ProbeOperands::base_of(const ProbeOperand& operand,
                                                    const ProbeFrame& frame) const {
  switch (operand.base) {
    case Base::argument:
      return frame.arguments.at(operand.number);
    case Base::result:
      return frame.result;
    case Base::in_register: {
      const int number = bridge_find_register(operand.name.data());
      return number >= 0 ? std::optional(bridge_read_register(number)) : std::nullopt;
    }
    case Base::symbol: {
      const std::optional<CodeLocation> place = symbols_.find(operand.name.data())->second;
      return place ? modules_.address_of(*place) : std::nullopt;
    }
    case Base::address: {
      const Modules::Mapping& mapping = modules_.mapping_at(frame.pc);
      const auto shift = shifts_.find(mapping.path_id);
      if (shift == shifts_.end()) return std::nullopt;
      return mapping.file_start + shift->second + operand.number;
    }
    case Base::none:
      break;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ProbeOperands::follow(const ProbeOperand& operand, std::size_t loads,
                                                   const ProbeFrame& frame) const {
  std::optional<std::uint64_t> value = base_of(operand, frame);
  for (const ProbeOperand::Load& load : std::span(operand.loads).first(loads)) {
    if (value) value = peek_number(*value + static_cast<Address>(load.offset), size_of(load));
  }
  return value;
}

std::optional<std::uint64_t> ProbeOperands::read(const ProbeOperand& operand,
                                                 const ProbeFrame& frame) const {
  return follow(operand, operand.load_count, frame);
}

void ProbeOperands::write(const ProbeOperand& operand, std::uint64_t value,
                          ProbeFrame& frame) const {
  if (operand.load_count > 0) {
    const ProbeOperand::Load& last = operand.loads.at(operand.load_count - 1U);
    if (const std::optional<Address> pointer = follow(operand, operand.load_count - 1U, frame)) {
      std::ignore = write_guest(*pointer + static_cast<Address>(last.offset),
                                GuestWord(value, size_of(last)).bytes());
    }
  } else if (operand.base == Base::argument) {
    frame.arguments.at(operand.number) = value;
    if (!frame.is_system_call) bridge_set_argument(static_cast<unsigned>(operand.number), value);
  } else if (operand.base == Base::result) {
    frame.result = value;
    if (!frame.is_system_call) bridge_write_register(bridge_result_register(), value);
  } else if (operand.base == Base::in_register) {
    const int number = bridge_find_register(operand.name.data());
    if (number >= 0) bridge_write_register(number, value);
  }
}

}  // namespace braid::runtime
