#include <braid/emulator/instrument/stray_returns.hpp>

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

  std::array<std::uint8_t, reach + 2> bytes{};
};

bool is_plain_return(const CodeAround& code) {
  const bool has_prefix = code.at(0) == 0xf2 || code.at(0) == 0xf3;
  const unsigned opcode = code.at(has_prefix ? 1 : 0);
  // A retpoline moves its target to the top of the stack. It is too frequent to go uncached.
  const bool is_retpoline = code.at(-3) == 0x89 && (code.at(-2) & 0xc7) == 4 && code.at(-1) == 0x24;
  return (opcode == 0xc3 || opcode == 0xc2) && !is_retpoline;
}

}  // namespace

bool is_stray_return(Address from, Address to) {
  static const Machine machine = protocol::cpu_named(bridge_cpu_name).machine;
  if (machine != Machine::x86_64 && machine != Machine::x86_32) return false;
  if (!is_plain_return(CodeAround(from))) return false;
  const CodeAround target(to);
  const bool is_readable = target.bytes != decltype(target.bytes){};
  const bool follows_direct_call = target.at(-5) == 0xe8;
  return is_readable && !follows_direct_call && !call_before(target.pointer(), machine);
}

}  // namespace braid::runtime
