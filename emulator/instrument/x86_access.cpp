#include <braid/emulator/instrument/x86_access.hpp>

#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <string_view>

namespace braid::runtime {
namespace {

constexpr unsigned rex_base = 1;
constexpr unsigned rex_index = 2;

struct Opcode {
  unsigned map = 0;  // 1 after 0f, 2 after 0f 38, 3 after 0f 3a.
  std::uint8_t byte = 0;
  unsigned rex = 0;
  const std::uint8_t* modrm = nullptr;
};

bool is_among(std::uint8_t byte, std::string_view bytes) {
  return bytes.find(static_cast<char>(byte)) != std::string_view::npos;
}

// It reads 11 bytes at most, with the ModRM byte.
Opcode opcode_of(const std::uint8_t* code, bool wide) {
  constexpr int most_prefixes = 5;
  for (int count = 0; count < most_prefixes; ++count) {
    if (is_among(*code, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3")) ++code;
  }
  Opcode opcode;
  if (wide && *code >> 4 == 4) opcode.rex = *code++;
  if (*code == 0xc5) {  // The two forms of VEX.
    opcode.map = 1;
    code += 2;
  } else if (*code == 0xc4) {
    opcode.map = code[1] & 3U;
    opcode.rex = (code[1] >> 5 & 3U) ^ 3U;
    code += 3;
  } else if (*code == 0x0f) {
    opcode.map = code[1] == 0x38 ? 2 : (code[1] == 0x3a ? 3 : 1);
    code += std::min(opcode.map, 2U);
  }
  opcode.byte = *code;
  opcode.modrm = code + 1;
  return opcode;
}

bool stores(const Opcode& opcode) {
  const std::uint8_t byte = opcode.byte;
  if (opcode.map == 1) {
    return is_among(byte, "\x11\x13\x17\x29\x2b\x7f\xab\xb0\xb1\xb3\xbb\xc0\xc1\xc7\xd6\xe7");
  }
  if (opcode.map != 0) return opcode.map == 2 && byte == 0xf1;  // movbe
  const unsigned extension = *opcode.modrm >> 3 & 7U;
  if (byte < 0x38) return (byte & 7) < 2;                     // add to xor
  if (is_among(byte, "\x80\x81\x83")) return extension != 7;  // The same, but for cmp.
  if (is_among(byte, "\xf6\xf7")) return extension == 2 || extension == 3;  // not, neg
  if (is_among(byte, "\xfe\xff")) return extension < 2;                     // inc, dec
  return is_among(byte, "\x86\x87\x88\x89\xc0\xc1\xc6\xc7\xd0\xd1\xd2\xd3");
}

// Of a memory operand that has a base register, as each of a guest's accesses does.
std::uint64_t operand_address(const Opcode& opcode, const mcontext_t& context) {
  constexpr std::array registers = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
  const auto value = [&](unsigned number) {
    return static_cast<std::uint64_t>(context.gregs[registers[number]]);
  };
  constexpr unsigned stack_pointer = 4;  // As a base it announces a SIB byte, and it is no index.
  const std::uint8_t* next = opcode.modrm + 1;
  unsigned base = *opcode.modrm & 7U;
  std::uint64_t address = 0;
  if (base == stack_pointer) {
    const unsigned sib = *next++;
    const unsigned index = (sib >> 3 & 7) + ((opcode.rex & rex_index) != 0 ? 8 : 0);
    if (index != stack_pointer) address = value(index) << (sib >> 6);
    base = sib & 7;
  }
  std::int32_t displacement = 0;
  if (*opcode.modrm >> 6 == 1) displacement = *next < 0x80 ? *next : *next - 0x100;
  if (*opcode.modrm >> 6 == 2) std::memcpy(&displacement, next, sizeof displacement);
  return address + value(base + ((opcode.rex & rex_base) != 0 ? 8 : 0)) +
         static_cast<std::uint64_t>(displacement);
}

struct sigaction qemu_action;

void on_fault(int signal, siginfo_t* info, void* untyped) {
  constexpr greg_t general_protection = 13;
  constexpr greg_t page_fault = 14;
  constexpr greg_t by_write = 2;
  mcontext_t& context = static_cast<ucontext_t*>(untyped)->uc_mcontext;
  if (info->si_code == SI_KERNEL && context.gregs[REG_TRAPNO] == general_protection) {
    const Opcode opcode = opcode_of(reinterpret_cast<std::uint8_t*>(context.gregs[REG_RIP]), true);
    const std::uint64_t address = operand_address(opcode, context);
    if (address >> 47 != 0) {
      info->si_addr = reinterpret_cast<void*>(address);
      context.gregs[REG_TRAPNO] = page_fault;
      context.gregs[REG_ERR] = stores(opcode) ? by_write : 0;
    }
  }
  qemu_action.sa_sigaction(signal, info, untyped);
}

}  // namespace

bool x86_stores(const X86Code& code, bool wide) { return stores(opcode_of(code.data(), wide)); }

// QEMU keeps its own handler for this signal, whatever the guest installs.
void reveal_noncanonical_faults() {
  sigaction(SIGSEGV, nullptr, &qemu_action);
  struct sigaction action = qemu_action;
  action.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace braid::runtime
