/* Known comparisons, of the eight bytes that the input starts with. */
#include "script.h"

#define COMPARE(instructions) \
  __asm__ volatile(instructions "; 1:" : : "a"(*(long*)wanted), "c"(0L) : "rdx", "cc")

/* Of 1.5 with a constant. */
static void compare_floats(void) {
  __asm__ volatile("comiss %1, %0" : : "x"(1.5F), "x"(2.0F) : "cc");
  __asm__ volatile("ucomisd %1, %0" : : "x"(1.5), "m"((double){-3.0}) : "cc");
  __asm__ volatile("cmpltsd %1, %0" : "+x"((double){1.5}) : "x"(4.0));
  __asm__ volatile("fucomi %1, %0" : : "t"(1.5L), "u"(5.0L) : "cc");
  __asm__ volatile("cvttss2si %0, %%edx" : : "x"(1.5F) : "rdx");
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  COMPARE("cmpb $0x7a, %%al; je 1f");
  COMPARE("cmpw $0x7a7b, %%ax; setb %%dl");
  COMPARE("cmpl $-2, %%eax; cmovg %%rax, %%rdx");
  COMPARE("cmpq $0x7a7c, %%rax; je 1f; jl 1f");
  for (volatile int round = 0; round < 3; ++round)
    COMPARE("subb %%cl, %%cl; cmpl $0x7a7d, %%eax; jae 1f");
  compare_floats();
  return strcasecmp(wanted, "a keyword to find") == 0;
}
