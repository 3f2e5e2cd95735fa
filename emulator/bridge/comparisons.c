/* What the CPUs' files share to log comparisons. */

#include "qemu_headers.h"

static void log_floats(uint64_t site, uint64_t left, uint64_t right, uint32_t width) {
  const union {
    uint64_t bits;
    float narrow;
    double wide;
  } a = {left}, b = {right};
  runtime_compared(site, left, right, width, bridge_floating,
                   width == sizeof a.wide ? a.wide < b.wide : a.narrow < b.narrow);
}
BRIDGE_HELPER(log_floats, TCG_CALL_NO_WG,
              dh_typemask(i64, 1) | dh_typemask(i64, 2) | dh_typemask(i64, 3) |
                  dh_typemask(i32, 4));

uint64_t bridge_watched_site(void) {
  const bool watching = tcg_ctx->gen_tb->cflags & CF_BRAID_WATCH;
  return watching ? runtime_covered_location(bridge_position.pc) : 0;
}

TCGv_i64 bridge_gen_widened(void* value) {
  if (tcgv_i32_temp(value)->type == TCG_TYPE_I64) return value;
  TCGv_i64 wide = tcg_temp_new_i64();
  tcg_gen_extu_i32_i64(wide, value);
  return wide;
}

void bridge_gen_log_floats(void* left, void* right) {
  const uint64_t site = bridge_watched_site();
  if (site == 0) return;
  tcg_gen_call4(log_floats, &log_floats_info, NULL, tcgv_i64_temp(tcg_constant_i64((int64_t)site)),
                tcgv_i64_temp(bridge_gen_widened(left)), tcgv_i64_temp(bridge_gen_widened(right)),
                tcgv_i32_temp(tcg_constant_i32(tcg_type_size(tcgv_i32_temp(left)->type))));
}
