#include "domains.h"

#include <braid/emulator/bridge/tracing/trace_gen.h>

BRIDGE_HELPER(runtime_edge_taken, TCG_CALL_NO_RWG, dh_typemask(ptr, 1));
BRIDGE_HELPER(runtime_call_made, TCG_CALL_NO_RWG, dh_typemask(i64, 1) | dh_typemask(i64, 2));
BRIDGE_HELPER(runtime_return_made, TCG_CALL_NO_RWG, dh_typemask(i64, 1));

static bool reports_edges;
static bool reports_calls;

void bridge_report_flow(bool edges, bool calls) {
  reports_edges = edges;
  reports_calls = calls;
}

/* No feedback judges a traced run. */
static bool is_plain(void) {
  return !(tcg_ctx->gen_tb->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC));
}

void bridge_gen_edge_taken(void* counter) {
  if (!reports_edges || !is_plain()) return;
  tcg_gen_call1(runtime_edge_taken, &runtime_edge_taken_info, NULL, tcgv_ptr_temp(counter));
}

void bridge_gen_call_made(uint64_t return_address) {
  const uint64_t site =
      reports_calls && is_plain() ? runtime_covered_location(bridge_position.pc) : 0;
  if (site == 0) return;
  tcg_gen_call2(runtime_call_made, &runtime_call_made_info, NULL, number_argument(site),
                number_argument(return_address));
}

void bridge_gen_return_made(void* target) {
  if (!reports_calls || !is_plain()) return;
  tcg_gen_call1(runtime_return_made, &runtime_return_made_info, NULL,
                tcgv_i64_temp(bridge_gen_widened(target)));
}
