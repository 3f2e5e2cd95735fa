#include <braid/binary/elf/code_pointer.hpp>

#include <braid/binary/parsing.hpp>

namespace braid::binary {
namespace {

// The size of `call r/m`, from its ModRM and SIB bytes.
unsigned indirect_call_size(unsigned modrm, unsigned sib) {
  const unsigned mode = modrm >> 6;
  const bool has_sib = mode != 3 && (modrm & 7) == 4;
  const bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
  return 2U + (has_sib ? 1 : 0) + (mode == 1 ? 1 : 0) + (mode == 2 || has_no_base ? 4 : 0);
}

std::optional<Call> x86_call(const CodePointer& code) {
  if (code.at<std::uint8_t>(-5) == 0xe8) {
    const std::int64_t target = code.at<std::int32_t>(-4);
    if (static_cast<std::size_t>(code.position + target) < code.segment.size()) {
      return Call{5, target};
    }
  }
  for (const unsigned size : {6U, 7U, 2U, 3U, 4U}) {
    const std::int64_t start = -std::int64_t{size};
    const unsigned modrm = code.at<std::uint8_t>(start + 1);
    if (code.at<std::uint8_t>(start) == 0xff && (modrm >> 3 & 7) == 2 &&
        indirect_call_size(modrm, code.at<std::uint8_t>(start + 2)) == size) {
      return Call{size};
    }
  }
  return std::nullopt;
}

// The distance of `bl`, `blx` or the wide `b`, from its two halfwords.
std::int64_t thumb_distance(unsigned first, unsigned second) {
  const unsigned sign = first >> 10 & 1;
  const unsigned high =
      sign << 2 | (~(second >> 13 ^ sign) & 1) << 1 | (~(second >> 11 ^ sign) & 1);
  return sign_extended(high << 22 | (first & 0x3ff) << 12 | (second & 0x7ff) << 1, 25);
}

std::optional<Call> thumb_call(const CodePointer& code) {
  if (code.position % 2 != 0) return std::nullopt;
  const unsigned first = code.at<std::uint16_t>(-4);
  const unsigned second = code.at<std::uint16_t>(-2);
  if ((first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000) {  // bl, blx
    const bool leaves_thumb = (second & 0x1000) == 0;
    return Call{4, thumb_distance(first, second) - (leaves_thumb ? code.position % 4 : 0)};
  }
  return (second & 0xff87) == 0x4780 ? std::optional(Call{2}) : std::nullopt;  // blx Rm
}

std::optional<Call> arm_call(const CodePointer& code) {
  constexpr std::uint32_t mov_lr_pc = 0xe1a0e00f;  // How ARMv4 calls a pointer.
  const auto word = code.at<std::uint32_t>(-4);
  if (code.position % 4 != 0) return std::nullopt;
  if ((word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000) {  // bl, blx
    return Call{4, sign_extended(word << 2, 26) + 4};
  }
  const bool indirect =
      (word & 0x0ffffff0) == 0x012fff30 || code.at<std::uint32_t>(-8) == mov_lr_pc;
  return indirect ? std::optional(Call{4}) : std::nullopt;
}

std::optional<Call> aarch64_call(const CodePointer& code) {
  const auto word = code.at<std::uint32_t>(-4);
  if (code.position % 4 != 0) return std::nullopt;
  if (word >> 26 == 0b100101) return Call{4, sign_extended(word << 2, 28) - 4};      // bl
  return (word & 0xfffffc1f) == 0xd63f0000 ? std::optional(Call{4}) : std::nullopt;  // blr
}

std::optional<std::int64_t> thumb_jump(const CodePointer& code) {
  if (code.position % 2 != 0) return std::nullopt;
  const unsigned first = code.at<std::uint16_t>(-4);
  const unsigned second = code.at<std::uint16_t>(-2);
  if ((first & 0xf800) == 0xf000 && (second & 0xd000) == 0x9000)
    return thumb_distance(first, second);
  if ((second & 0xf800) == 0xe000) return sign_extended(second << 1, 12) + 2;
  return std::nullopt;
}

}  // namespace

std::optional<Call> call_before(const CodePointer& code, Machine machine) {
  if (machine == Machine::aarch64) return aarch64_call(code);
  if (machine == Machine::arm) return code.thumb ? thumb_call(code) : arm_call(code);
  return x86_call(code);
}

std::optional<std::int64_t> jump_before(const CodePointer& code, Machine machine) {
  if (code.thumb) return thumb_jump(code);
  const auto word = code.at<std::uint32_t>(-4);
  if (machine == Machine::aarch64) {
    if (code.position % 4 == 0 && word >> 26 == 0b000101) return sign_extended(word << 2, 28) - 4;
  } else if (machine == Machine::arm) {
    if (code.position % 4 == 0 && word >> 24 == 0xea) return sign_extended(word << 2, 26) + 4;
  } else if (code.at<std::uint8_t>(-5) == 0xe9) {
    return code.at<std::int32_t>(-4);
  } else if (code.at<std::uint8_t>(-2) == 0xeb) {
    return code.at<std::int8_t>(-1);
  }
  return std::nullopt;
}

}  // namespace braid::binary
