/* Known comparisons, of the eight bytes that the input starts with. */
#include "script.h"

#define COMPARE(instructions) \
  __asm__ volatile(instructions "; 1:" : : "a"(*(long*)wanted), "c"(0L) : "rdx", "cc")

int main(int argc, char** argv) {
  read_wish(argv[1]);
  COMPARE("cmpb $0x7a, %%al; je 1f");
  COMPARE("cmpw $0x7a7b, %%ax; setb %%dl");
  COMPARE("cmpl $-2, %%eax; cmovg %%rax, %%rdx");
  COMPARE("cmpq $0x7a7c, %%rax; je 1f; jl 1f");
  for (volatile int round = 0; round < 3; ++round)
    COMPARE("subb %%cl, %%cl; cmpl $0x7a7d, %%eax; jae 1f");
  return strcasecmp(wanted, "a keyword to find") == 0;
}
