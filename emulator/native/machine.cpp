#include <braid/emulator/native/machine.hpp>

#include <asm/hwcap2.h>
#include <immintrin.h>
#include <sys/auxv.h>

#include <cstddef>

namespace braid::runtime::native {

extern "C" void braid_native_enter(Machine* machine, Code code);

static_assert(offsetof(Machine, cpu.flags) == 128 && offsetof(Machine, cpu.vectors) == 144 &&
              offsetof(Machine, host_stack) == 168 && offsetof(Machine, next) == 176);

// SSE code is slow on some CPUs once the vectors' upper halves have been written, so those are
// loaded only if any is not zero. The flags are set without `popf`, which is slow too.
asm(R"(
  .intel_syntax noprefix
  .pushsection .text
  .set .Lflags, 128
  .set .Lvectors, 144
  .set .Lhost_stack, 168
  .set .Lnext, 176

  .macro each_register action
    .set .Lslot, 0
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      .ifnc \name, r11
        \action \name
      .endif
      .set .Lslot, .Lslot + 8
    .endr
  .endm
  .macro load_register name
    mov \name, [r11 + .Lslot]
  .endm
  .macro store_register name
    mov [r11 + .Lslot], \name
  .endm

  .globl braid_native_enter
  .hidden braid_native_enter
braid_native_enter:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push \name
  .endr
  mov r11, rdi
  mov [r11 + .Lhost_stack], rsp
  mov [r11 + .Lnext], rsi

  mov rax, [r11 + .Lvectors]
  vpxor xmm0, xmm0, xmm0
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vpor xmm0, xmm0, [rax + 64 * \n + 16]
  .endr
  vptest xmm0, xmm0
  jz 1f
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vmovdqu ymm\n, [rax + 64 * \n]
  .endr
  jmp 2f
1:
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vmovdqu xmm\n, [rax + 64 * \n]
  .endr
2:
  mov eax, [r11 + .Lflags]
  test ah, 4
  jz 3f
  std
3:
  rol ax, 8
  and al, 8
  add al, 0x78
  sahf
  each_register load_register
  jmp [r11 + .Lnext]

  .globl braid_native_leave
  .hidden braid_native_leave
braid_native_leave:
  each_register store_register
  mov rsp, [r11 + .Lhost_stack]
  pushfq
  pop rax
  mov [r11 + .Lflags], rax
  test ah, 4
  jz 1f
  cld
1:
  mov rax, [r11 + .Lvectors]
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vmovdqu [rax + 64 * \n], ymm\n
  .endr
  vzeroupper
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop \name
  .endr
  ret
  .popsection
  .att_syntax
)");

bool host_is_able() {
  return __builtin_cpu_supports("x86-64-v3") != 0 && (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
}

// The emulator does not mind the guest's exception flags, so MXCSR seldom has to change.
void run(Machine& machine, Code code) {
  constexpr std::uint32_t usual = _MM_MASK_MASK;
  if (_mm_getcsr() != machine.cpu.mxcsr) _mm_setcsr(machine.cpu.mxcsr);
  braid_native_enter(&machine, code);
  machine.cpu.mxcsr = _mm_getcsr();
  if ((machine.cpu.mxcsr & ~std::uint32_t{_MM_EXCEPT_MASK}) != usual) _mm_setcsr(usual);
}

}  // namespace braid::runtime::native
