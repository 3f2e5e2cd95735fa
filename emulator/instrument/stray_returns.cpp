#include <braid/emulator/instrument/stray_returns.hpp>

#include <algorithm>

#include <braid/base/bytes.hpp>
#include <braid/binary/elf/code_pointer.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>

namespace braid::runtime {
namespace {

// The bytes around an address, or zeros if they cannot be read.
struct CodeAround {
  static constexpr std::int64_t reach = 8;

  explicit CodeAround(Address address) {
    bridge_try_read(bytes.data(), address - reach, bytes.size());
  }
  [[nodiscard]] binary::CodePointer pointer() const { return {bytes, reach}; }
  [[nodiscard]] unsigned at(std::int64_t distance) const {
    return pointer().at<std::uint8_t>(distance);
  }

  [[nodiscard]] bool starts_with(std::initializer_list<std::uint8_t> code) const {
    return std::ranges::equal(code, ByteView(bytes).subspan(reach, code.size()));
  }

  std::array<std::uint8_t, 2 * reach> bytes{};
};

bool is_plain_return(const CodeAround& code) {
  const bool has_prefix = code.at(0) == 0xf2 || code.at(0) == 0xf3;
  const unsigned opcode = code.at(has_prefix ? 1 : 0);
  // A retpoline moves its target to the top of the stack. It is too frequent to go uncached.
  const bool is_retpoline = code.at(-3) == 0x89 && (code.at(-2) & 0xc7) == 4 && code.at(-1) == 0x24;
  return (opcode == 0xc3 || opcode == 0xc2) && !is_retpoline;
}

// A handler returns to code that calls `rt_sigreturn`, or on i386 `sigreturn`.
bool is_signal_trampoline(const CodeAround& code) {
  return code.starts_with({0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f}) ||
         code.starts_with({0xb8, 15, 0, 0, 0, 0x0f, 0x05}) ||
         code.starts_with({0xb8, 173, 0, 0, 0, 0xcd, 0x80}) ||
         code.starts_with({0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80});
}

}  // namespace

bool is_stray_return(Address from, Address to) {
  static const Machine machine = protocol::cpu_named(bridge_cpu_name).machine;
  if (machine != Machine::x86_64 && machine != Machine::x86_32) return false;
  if (!is_plain_return(CodeAround(from))) return false;
  const CodeAround target(to);
  const bool is_readable = target.bytes != decltype(target.bytes){};
  const bool follows_direct_call = target.at(-5) == 0xe8;
  return is_readable && !follows_direct_call && !call_before(target.pointer(), machine) &&
         !is_signal_trampoline(target);
}

}  // namespace braid::runtime
