/* The boundary between the concolic tracer (emulator/tracer/) and the code that instruments blocks
 * for it. A value's shadow is the number of its expression, or 0 if the value is concrete. */
#ifndef BRAID_BRIDGE_TRACER_H
#define BRAID_BRIDGE_TRACER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  trace_max_temps = 512,
  trace_max_operands = 8,
  /* Shadow memory has a one-byte hint for each 16-byte line. A zero hint means that no access of up
   * to 16 bytes which starts in the line can touch symbolic data. Distant lines share a hint. */
  trace_line_bits = 4,
  trace_hint_count = 1 << 20,
};

/* A value, and its expression or 0. */
struct TraceOperand {
  uint64_t value;
  uint32_t node;
};

enum { trace_pending_effects = 1, trace_pending_vector };

/* What translated code keeps for the tracer in each CPU. */
struct TraceCpu {
  uint32_t shadows[trace_max_temps]; /* The expression of each TCG temporary; registers first. */
  struct TraceOperand operands[trace_max_operands]; /* The current op's operands. */
  struct TraceOperand results[2];
  uint64_t awaited_return; /* A return to this address may end a mode. */
  uint64_t new_block;      /* Each block stores its address here. */
  uint64_t tagged_pointer; /* For arm_trace.c. */
  uint32_t context;        /* The return addresses of the calls in progress, XORed. */
  uint32_t helper_pending; /* What tracer_before_helper has left for tracer_after_helper, or 0. */
  uint32_t pending_vector;
  bool backed_off; /* The rest of this block is too hot to be followed. */
};

/* TCG's integer ops, split so that each has one result, and then the other events that have
 * handlers. Operands are in TCG's order. */
/* clang-format off */
enum TraceKind {
  trace_add, trace_sub, trace_mul, trace_neg, trace_mul_high, trace_signed_mul_high,
  trace_add2_low, trace_add2_high, trace_sub2_low, trace_sub2_high,
  trace_udiv2, trace_urem2, trace_sdiv2, trace_srem2,
  trace_and, trace_or, trace_xor, trace_not, trace_andc, trace_orc, trace_eqv, trace_nand, trace_nor,
  trace_shl, trace_shr, trace_sar, trace_rotl, trace_rotr,
  trace_extract, trace_sextract, trace_extract2, trace_deposit, trace_bswap, trace_signed_bswap,
  trace_clz, trace_ctz, trace_ctpop,
  trace_setcond, trace_negsetcond, trace_movcond,
  trace_unknown,
  trace_load, trace_store, trace_copy_in, trace_copy_out, trace_branch, trace_fix,
};
/* clang-format on */

enum TraceRelation { trace_equal, trace_no_common_bits, trace_below, trace_less };

/* Describes an op to its handler. It fits in a register, as a constant. Widths are in bits. */
struct TraceOp {
  uint8_t kind;
  uint8_t width;
  uint8_t operand_width;
  union {
    uint8_t low;       /* The lowest bit of a bit field. */
    uint8_t temporary; /* See `carried`. */
  };
  uint8_t length; /* The length of a bit field or of an access. */

  uint8_t relation : 2;
  bool negated : 1;
  bool swapped : 1; /* A condition's operands, or an access's bytes, are swapped. */
  bool sign_extends : 1;
  bool feeds_jump : 1; /* What is loaded, or fixed, decides where this block jumps. */
  /* The loaded word is only stored again, so it needs no expression. Its bytes' shadows are kept
   * under `temporary`, and the temporary's own shadow only says whether any is symbolic. */
  bool carried : 1;
  bool narrowed : 1; /* Only the low half of the result is kept. */

  int16_t offset; /* An access starts this many bytes after the address that it is given. */
};

/* trace_modes.c */

enum TraceVariant {
  trace_variant_none,
  trace_variant_concrete, /* Follows only calls and returns. */
  trace_variant_symbolic,
};

struct TraceRegister {
  const char* name;
  size_t offset; /* Its offset in the CPU's state. */
  unsigned width;
};

/* Chooses the translation. This affects the next block that is looked up, not a chained one. */
void bridge_trace_with(enum TraceVariant variant);
struct TraceCpu* bridge_trace_cpu(void);
uint8_t* bridge_cpu_state(void);

/* A register's number is that of its shadow. */
unsigned bridge_register_count(void);
struct TraceRegister bridge_register(unsigned number);

/* These decode the descriptor of a gvec (generic vector) helper, which computes `size` bytes and
 * clears the rest up to `capacity`. */
unsigned bridge_vector_immediate(uint32_t descriptor);
unsigned bridge_vector_size(uint32_t descriptor);
unsigned bridge_vector_capacity(uint32_t descriptor);

/* Defined for each guest CPU: where these registers are in its state. */
size_t bridge_stack_pointer_offset(void);
size_t bridge_vector_state_offset(void);
size_t bridge_vector_state_size(void);

/* What the bridge asks of the tracer while it translates. Its objects are opaque here. */

void* runtime_tracer(void);
const uint8_t* tracer_hints(void* tracer);
uint64_t tracer_site(void* tracer, uint64_t pc);           /* 0 if it makes no queries. */
const void* tracer_function_at(void* tracer, uint64_t pc); /* Null unless it changes the mode. */

/* Null for a helper that cannot touch the program's data. `pointers` has a bit for each operand
 * that points into the CPU's state. The state itself is not among a helper's operands. */
const void* tracer_helper(void* tracer, const char* name, unsigned operands, unsigned pointers);

/* What translated code calls, only if something may be symbolic. */

/* `nodes` has the expressions of `first` and `second` in its halves. Returns that of the result.
 *
 *                    first          second         last
 *     a computation  operand 0      operand 1      its result (more operands are in `cpu`)
 *     trace_load     the address    its result     the site
 *     trace_store    the address    the data       the site
 *     trace_copy_*   the address    a place in the CPU's state; the site. It moves two words.
 *     trace_branch   operand 0      operand 1      the site
 *     trace_fix      the target of a jump, or a new stack pointer; the site */
typedef uint64_t TraceHandler(struct TraceCpu* cpu, struct TraceOp op, uint64_t first,
                              uint64_t second, uint64_t nodes, uint64_t last);
TraceHandler* tracer_handler(void* tracer, struct TraceOp op);

void tracer_before_helper(void* tracer, struct TraceCpu* cpu, const void* helper, uint64_t site);
void tracer_after_helper(void* tracer, struct TraceCpu* cpu);

/* Called at the entry of a function from `tracer_function_at`. True means run it concretely. */
bool tracer_enter(void* tracer, struct TraceCpu* cpu, const void* function);
void tracer_returned(void* tracer, struct TraceCpu* cpu);

#ifdef __cplusplus
}
#endif

#endif
