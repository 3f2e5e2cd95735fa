#include <bit>

#include <braid/binary/unwinding/frame_rule.hpp>

namespace braid::binary {
namespace {

constexpr std::int64_t longest_function = 32 << 10;
constexpr std::int64_t longest_prologue = 256;
constexpr unsigned link_register = 1 << 14;

// What an instruction does to the stack.
struct Effect {
  unsigned size = 4;
  unsigned pushed = 0;  // A bit for each register.
  std::uint32_t reserved = 0;
  bool branches = false;  // It branches unconditionally, and is no call.

  [[nodiscard]] std::int64_t growth() const { return 4 * std::popcount(pushed) + reserved; }
};

std::uint32_t thumb_constant(unsigned encoded) {
  return encoded < 0x100 ? encoded
                         : std::rotr(0x80U | (encoded & 0x7f), static_cast<int>(encoded >> 7));
}

Effect narrow_thumb_effect(unsigned half) {
  Effect effect{.size = 2};
  if ((half & 0xfe00) == 0xb400) effect.pushed = (half & 0xff) | (half & 0x100) << 6;
  if ((half & 0xff80) == 0xb080) effect.reserved = (half & 0x7f) * 4;
  effect.branches = half >> 11 == 0b11100 || half >> 8 == 0xbd || half >> 8 == 0x47;  // b, pop, bx
  return effect;
}

Effect thumb_effect(unsigned first, unsigned second) {
  if (first < 0xe800) return narrow_thumb_effect(first);
  Effect effect;
  const unsigned constant = (first & 0x400) << 1 | (second & 0x7000) >> 4 | (second & 0xff);
  const bool sets_sp = (second & 0x8f00) == 0x0d00;
  if (first == 0xe92d) effect.pushed = second;
  if (first == 0xf84d && (second & 0xfff) == 0xd04) effect.pushed = 1U << (second >> 12);
  if ((first & 0xfbef) == 0xf1ad && sets_sp) effect.reserved = thumb_constant(constant);
  if ((first & 0xfbff) == 0xf2ad && sets_sp) effect.reserved = constant;
  if ((first & 0xffbf) == 0xed2d) effect.reserved = (second & 0xff) * 4;  // vpush
  effect.branches = first == 0xe8bd || ((first & 0xf800) == 0xf000 && (second & 0xd000) == 0x9000);
  return effect;
}

Effect arm_effect(std::uint32_t word) {
  Effect effect;
  if (word >> 16 == 0xe92d) effect.pushed = word & 0xffff;
  if ((word & 0xffff0fff) == 0xe52d0004) effect.pushed = 1U << (word >> 12 & 15);
  if (word >> 12 == 0xe24dd)
    effect.reserved = std::rotr(word & 0xff, static_cast<int>(word >> 7 & 30));
  if ((word & 0xffbf0e00) == 0xed2d0a00) effect.reserved = (word & 0xff) * 4;  // vpush
  effect.branches = word >> 24 == 0xea || word >> 16 == 0xe8bd || word >> 8 == 0xe12fff;
  return effect;
}

Effect effect_at(const CodePointer& code, std::int64_t distance) {
  if (!code.thumb) return arm_effect(code.at<std::uint32_t>(distance));
  return thumb_effect(code.at<std::uint16_t>(distance), code.at<std::uint16_t>(distance + 2));
}

// A function with variable arguments pushes the last of r0 to r3 before anything else.
std::int64_t pushed_arguments(const CodePointer& code, std::int64_t prologue) {
  const std::int64_t step = code.thumb ? 2 : 4;
  for (std::int64_t at = prologue - step; at >= prologue - 4 * step; at -= step) {
    const Effect effect = effect_at(code, at);
    if (effect.branches) break;
    if (effect.pushed >> 3 == 1) return effect.growth();
  }
  return 0;
}

}  // namespace

std::optional<std::int64_t> arm_prologue_before(const CodePointer& code) {
  const std::int64_t step = code.thumb ? 2 : 4;
  for (std::int64_t at = -step; at >= -std::min(longest_function, code.position); at -= step) {
    if ((effect_at(code, at).pushed & link_register) != 0) return at;
  }
  return std::nullopt;
}

FrameRule arm_rule(const CodePointer& code, std::int64_t prologue) {
  using Base = FrameRule::Value::Base;
  FrameRule rule{.caller_sp = {Base::sp}, .return_address = {Base::lr}};
  std::int64_t& size = rule.caller_sp.offset;
  size = pushed_arguments(code, prologue);
  for (std::int64_t at = prologue; at < std::min<std::int64_t>(0, prologue + longest_prologue);) {
    const Effect effect = effect_at(code, at);
    if (effect.branches) break;
    if ((effect.pushed & link_register) != 0)
      rule.return_address = {Base::caller_sp, -size - 4, true};
    size += effect.growth();
    at += effect.size;
  }
  return rule;
}

// That call is followed by `pop {r1, pc}`, which no compiler writes.
bool calls_arm_division_trap(const CodePointer& code) {
  return code.thumb ? code.at<std::uint16_t>(4) == 0xbd02 : code.at<std::uint32_t>(4) == 0xe8bd8002;
}

}  // namespace braid::binary
