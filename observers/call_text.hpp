// The C string that an operand of a call holds, if it holds one.
#pragma once

#include <algorithm>

#include <braid/base/bytes.hpp>
#include <braid/base/records/comparison.hpp>

namespace braid {

[[nodiscard]] inline ByteView bytes_in(const CallOperands::Operand& operand) {
  return ByteView(operand.bytes).first(std::min<std::size_t>(operand.size, operand.bytes.size()));
}

// Without its terminator, which may lie beyond what was logged. Empty unless it is all text.
[[nodiscard]] inline ByteView text_in(const CallOperands::Operand& operand) {
  const ByteView bytes = bytes_in(operand);
  const auto end = std::ranges::find_if(bytes, [](std::uint8_t byte) {
    return (byte < ' ' || byte > '~') && byte != '\t' && byte != '\r' && byte != '\n';
  });
  return end == bytes.end() || *end == 0 ? ByteView(bytes.begin(), end) : ByteView{};
}

}  // namespace braid
