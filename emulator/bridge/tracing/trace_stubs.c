/* Translated code is too far from the tracer for a direct call. A trace passes tens of thousands of
 * calls, most only a few times, and the host would mispredict each if it were indirect. So they go
 * directly to a stub that is near, and only the stub's one jump is indirect. */
#include "trace_gen.h"

#ifdef __x86_64__

struct Stub {
  uint8_t jump[8];
  void* function;
};

enum { max_stubs = 256 };

void* trace_stub_for(void* function) {
  static struct Stub* stubs;
  if (stubs == NULL) {
    stubs = mmap(tcg_ctx->code_gen_buffer, max_stubs * sizeof *stubs,
                 PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  for (unsigned index = 0; stubs != MAP_FAILED && index < max_stubs; ++index) {
    struct Stub* stub = &stubs[index];
    if (stub->function == NULL) *stub = (struct Stub){{0xff, 0x25, 2}, function}; /* jmp *2(%rip) */
    if (stub->function == function) return stub;
  }
  return function;
}

#else

void* trace_stub_for(void* function) { return function; }

#endif
