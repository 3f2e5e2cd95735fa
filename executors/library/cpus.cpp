#include <braid/executors/library/cpus.hpp>

#include <array>

#include <braid/binary/unwinding/call_stub.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>
#include <braid/executors/library/calls.hpp>

namespace braid::library {
namespace {

constexpr unsigned callee_word = binary::callee_word_of_stub;
static_assert(Calls::max_arguments <= callee_word && callee_word < 20,
              "each `enter` makes room for twenty words");

// Scratch is r11.
constexpr Instructions x86_64_instructions = {
    .enter =
        [](Encoder& code) {
          code.put(1, {0x48, 0x8d, 0x44, 0x24, 8});       // lea rax, [rsp + 8]
          code.put(1, {0x48, 0x83, 0xe4, 0xf0});          // and rsp, -16
          code.put(1, {0x48, 0x81, 0xec, 160, 0, 0, 0});  // sub rsp, 160
        },
    .set =
        [](Encoder& code, std::uint64_t number) {
          code.put(1, {0x49, 0xbb});  // mov r11, number
          code.put(8, {number});
        },
    .load = [](Encoder& code) { code.put(1, {0x4d, 0x8b, 0x1b}); },   // mov r11, [r11]
    .keep = [](Encoder& code) { code.put(1, {0x4c, 0x89, 0xd8}); },   // mov rax, r11
    .store = [](Encoder& code) { code.put(1, {0x49, 0x89, 0x03}); },  // mov [r11], rax
    .pass =
        [](Encoder& code, unsigned index) {
          constexpr std::array registers = {7U, 6U, 2U, 1U, 8U, 9U};  // rdi, rsi, rdx, rcx, r8, r9
          if (index < registers.size()) {
            code.put(1, {0x4c | registers.at(index) / 8, 0x89, 0xd8 | registers.at(index) % 8});
          } else {
            code.put(1, {0x4c, 0x89, 0x5c, 0x24, 8 * (index - 6)});  // mov [rsp + offset], r11
          }
        },
    .call =
        [](Encoder& code) {
          code.put(1,
                   {0x4c, 0x89, 0x9c, 0x24, 8 * callee_word, 0, 0, 0});  // mov [rsp + offset], r11
          code.put(1, {0x31, 0xc0});        // xor eax, eax, since no argument is in a vector
          code.put(1, {0x41, 0xff, 0xd3});  // call r11
        },
    .skip =
        [](Encoder& code, bool if_zero, std::uint64_t size) {
          code.put(1, {0x4d, 0x85, 0xdb, 0x0f, if_zero ? 0x84U : 0x85U});  // test r11, r11; jz, jnz
          code.put(4, {size});
        }};

// Scratch is ecx.
constexpr Instructions i386_instructions = {
    .enter =
        [](Encoder& code) {
          code.put(1, {0x8d, 0x44, 0x24, 4});  // lea eax, [esp + 4]
          code.put(1, {0x83, 0xe4, 0xf0});     // and esp, -16
          code.put(1, {0x83, 0xec, 80});       // sub esp, 80
        },
    .set =
        [](Encoder& code, std::uint64_t number) {
          code.put(1, {0xb9});  // mov ecx, number
          code.put(4, {number});
        },
    .load = [](Encoder& code) { code.put(1, {0x8b, 0x09}); },   // mov ecx, [ecx]
    .keep = [](Encoder& code) { code.put(1, {0x89, 0xc8}); },   // mov eax, ecx
    .store = [](Encoder& code) { code.put(1, {0x89, 0x01}); },  // mov [ecx], eax
    .pass =
        [](Encoder& code, unsigned index) {
          code.put(1, {0x89, 0x4c, 0x24, 4 * index});  // mov [esp + offset], ecx
        },
    .call =
        [](Encoder& code) {
          code.put(1, {0x89, 0x4c, 0x24, 4 * callee_word});  // mov [esp + offset], ecx
          code.put(1, {0xff, 0xd1});                         // call ecx
        },
    .skip =
        [](Encoder& code, bool if_zero, std::uint64_t size) {
          code.put(1, {0x85, 0xc9, 0x0f, if_zero ? 0x84U : 0x85U});  // test ecx, ecx; jz, jnz
          code.put(4, {size});
        }};

// Scratch is ip.
constexpr Instructions arm_instructions = {
    .enter =
        [](Encoder& code) {
          // add r0, sp, #4; bic sp, sp, #7; sub sp, sp, #80
          code.put(4, {0xe28d0004, 0xe3cdd007, 0xe24dd050});
        },
    .set =
        [](Encoder& code, std::uint64_t number) {
          // mov ip, #byte; and then orr ip, ip, #byte << shift
          code.put(4, {0xe3a0c000 | (number & 0xff), 0xe38ccc00 | (number >> 8 & 0xff),
                       0xe38cc800 | (number >> 16 & 0xff), 0xe38cc400 | (number >> 24 & 0xff)});
        },
    .load = [](Encoder& code) { code.put(4, {0xe59cc000}); },   // ldr ip, [ip]
    .keep = [](Encoder& code) { code.put(4, {0xe1a0000c}); },   // mov r0, ip
    .store = [](Encoder& code) { code.put(4, {0xe58c0000}); },  // str r0, [ip]
    .pass =
        [](Encoder& code, unsigned index) {
          // mov rN, ip; or str ip, [sp, #offset]
          code.put(4, {index < 4 ? 0xe1a0000c | index << 12 : 0xe58dc000 | 4 * (index - 4)});
        },
    .call =
        [](Encoder& code) {
          code.put(4, {0xe58dc000 | 4 * callee_word, 0xe12fff3c});  // str ip, [sp, #offset]; blx ip
        },
    .skip =
        [](Encoder& code, bool if_zero, std::uint64_t size) {
          // cmp ip, #0; beq, bne
          code.put(4, {0xe35c0000, (if_zero ? 0x0a000000U : 0x1a000000U) | (size / 4 - 1)});
        }};

// Scratch is x16.
constexpr Instructions aarch64_instructions = {
    .enter =
        [](Encoder& code) {
          code.put(4, {0x910023e0, 0xd10283ff});  // add x0, sp, #8; sub sp, sp, #160
        },
    .set =
        [](Encoder& code, std::uint64_t number) {
          for (unsigned part = 0; part < 4; ++part) {
            const std::uint64_t opcode = part == 0 ? 0xd2800010 : 0xf2800010;  // movz, movk
            code.put(4, {opcode | part << 21 | (number >> 16 * part & 0xffff) << 5});
          }
        },
    .load = [](Encoder& code) { code.put(4, {0xf9400210}); },   // ldr x16, [x16]
    .keep = [](Encoder& code) { code.put(4, {0xaa1003e0}); },   // mov x0, x16
    .store = [](Encoder& code) { code.put(4, {0xf9000200}); },  // str x0, [x16]
    .pass =
        [](Encoder& code, unsigned index) {
          // mov xN, x16; or str x16, [sp, #offset]
          code.put(4, {index < 8 ? 0xaa1003e0 | index : 0xf90003f0 | (index - 8) << 10});
        },
    .call =
        [](Encoder& code) {
          code.put(
              4, {0xf90003f0 | callee_word << 10, 0xd63f0200});  // str x16, [sp, #offset]; blr x16
        },
    .skip =
        [](Encoder& code, bool if_zero, std::uint64_t size) {
          code.put(4, {(if_zero ? 0xb4000010 : 0xb5000010) | (size / 4 + 1) << 5});  // cbz, cbnz
        }};

// Scratch is t9, in which a function expects its own address. A jump is followed by a delay slot.
constexpr Instructions mips_instructions = {
    .enter =
        [](Encoder& code) {
          // addiu v0, sp, 4; li at, -8; and sp, sp, at; addiu sp, sp, -80
          code.put(4, {0x27a20004, 0x2401fff8, 0x03a1e824, 0x27bdffb0});
        },
    .set =
        [](Encoder& code, std::uint64_t number) {
          // lui t9, high; ori t9, t9, low
          code.put(4, {0x3c190000 | (number >> 16 & 0xffff), 0x37390000 | (number & 0xffff)});
        },
    .load = [](Encoder& code) { code.put(4, {0x8f390000}); },   // lw t9, 0(t9)
    .keep = [](Encoder& code) { code.put(4, {0x03201025}); },   // move v0, t9
    .store = [](Encoder& code) { code.put(4, {0xaf220000}); },  // sw v0, 0(t9)
    .pass =
        [](Encoder& code, unsigned index) {
          // move aN, t9; or sw t9, offset(sp). The first four have room on the stack as well.
          code.put(4, {index < 4 ? 0x03200025 | (4 + index) << 11 : 0xafb90000 | 4 * index});
        },
    .call =
        [](Encoder& code) {
          code.put(4, {0x0320f809, 0xafb90000 | 4 * callee_word});  // jalr t9; sw t9, offset(sp)
        },
    .skip =
        [](Encoder& code, bool if_zero, std::uint64_t size) {
          code.put(4,
                   {(if_zero ? 0x13200000 : 0x17200000) | (size / 4 + 1), 0});  // beqz, bnez; nop
        }};

constexpr Cpu cpus[] = {
    {EM_X86_64, 8, false, 0, "/lib64/ld-linux-x86-64.so.2", "x86_64", R_X86_64_GLOB_DAT, 8,
     x86_64_instructions},
    {EM_386, 4, false, 0, "/lib/ld-linux.so.2", "i386", R_386_GLOB_DAT, 19, i386_instructions},
    {EM_ARM, 4, false, EF_ARM_ABI_FLOAT_HARD, "/lib/ld-linux-armhf.so.3", "armhf", R_ARM_GLOB_DAT,
     19, arm_instructions},
    {EM_ARM, 4, false, 0, "/lib/ld-linux.so.3", "arm", R_ARM_GLOB_DAT, 19, arm_instructions},
    {EM_AARCH64, 8, false, 0, "/lib/ld-linux-aarch64.so.1", "aarch64", R_AARCH64_GLOB_DAT, 62,
     aarch64_instructions},
    {EM_MIPS, 4, true, 0, "/lib/ld.so.1", "mips", R_MIPS_REL32, 4019, mips_instructions},
    {EM_MIPS, 4, false, 0, "/lib/ld.so.1", "mipsel", R_MIPS_REL32, 4019, mips_instructions},
};

}  // namespace

void Encoder::put(std::size_t size, std::initializer_list<std::uint64_t> numbers) {
  for (const std::uint64_t number : numbers) {
    for (std::size_t index = 0; index < size; ++index) {
      const std::size_t place = is_big_endian ? size - 1 - index : index;
      bytes.push_back(static_cast<std::uint8_t>(number >> 8 * place));
    }
  }
}

const Cpu* cpu_for_calls(const binary::ElfFile& file) {
  if (protocol::cpu_of(file) == nullptr) return nullptr;
  for (const Cpu& cpu : cpus) {
    if (file.header().e_machine == cpu.machine && file.word_size() == cpu.word_size &&
        file.is_big_endian() == cpu.is_big_endian &&
        (file.header().e_flags & cpu.flags) == cpu.flags) {
      return &cpu;
    }
  }
  return nullptr;
}

}  // namespace braid::library
