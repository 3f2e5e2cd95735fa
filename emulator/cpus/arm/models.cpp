// ARM and AArch64: the calling conventions, the scalar helpers, and what the helpers without models
// write.
#include <braid/emulator/cpus/arm/models.hpp>

namespace braid::runtime::tracer {
namespace arm {
namespace {

constexpr std::uint32_t ieee_polynomial = 0xedb88320;
constexpr unsigned cache_line = 64;

// Unlike x86's division, ARM's gives zero for a divisor of zero.
HelperModel division(unsigned width, bool is_signed) {
  return {[=](HelperCall& call) {
    const Term a = call.operand(0, width);
    const Term b = call.operand(1, width);
    const Term high = is_signed ? ashr(a, width - 1) : a.literal(0);
    const Term by_zero = eq(b, 0);
    const Term divisor = ite(by_zero, b.literal(1), b);
    call.give(
        ite(by_zero, a.literal(0), divide(is_signed ? Op::sdiv : Op::udiv, high, a, divisor)));
  }};
}

// "shl_cc" and its like shift by a register, and leave the last bit that they lose in C.
HelperModel shift_with_carry(std::string_view kind) {
  const auto apply = [kind, flag = Register("CF")](HelperCall& call) {
    const Term a = call.operand(0, 32);
    const Term count = call.operand(1, 32) & 0xff;
    Term result;
    Term lost;
    if (kind == "ror") {
      result = lshr(a, count & 31) | shl(a, -count & 31);
      lost = lshr(result, 31);
    } else {
      const Combine shift = combination(kind);
      result = shift(a, count);
      lost = kind == "shl" ? lshr(shift(a, count - 1), 31) : shift(a, count - 1) & 1;
    }
    call.give(result);
    call.set(flag, ite(eq(count, 0), call.get(flag), lost));
  };
  return {apply, 0, true};
}

HelperModel saturation(bool to_signed) {
  return {[=](HelperCall& call) {
    call.give(saturate(call.operand(0, 32), call.immediate(1), to_signed));
  }};
}

HelperModel crc(std::uint32_t polynomial) {
  return {[=](HelperCall& call) {
    call.give(next_crc(call.operand(0, 32), call.operand(1, 8 * call.immediate(2)), polynomial));
  }};
}

HelperModel bit_reversal(unsigned width) {
  return {[=](HelperCall& call) { call.give(reverse_bits(call.operand(0, width))); }};
}

void zero_cache_line(HelperCall& call) {
  call.overwrite(call.address(0) & ~Address{cache_line - 1}, cache_line);
}

// Reads or writes the status register. This is not modelled, so symbolic flags are concretised.
HelperModel status_access(bool writes) {
  const auto apply = [=, flags = registers({"NF", "ZF", "CF", "VF"})](HelperCall& call) {
    const auto is_symbolic = [&](Register flag) { return call.get(flag).symbolic(); };
    if (writes ? call.has_symbolic_operand() : std::ranges::any_of(flags, is_symbolic)) {
      call.count_as_concretised();
    }
    if (!writes) return;
    for (const Register flag : flags) call.overwrite(flag);
  };
  return {apply, 0, true};
}

void concretise(HelperCall& call) {
  call.count_as_concretised();
  call.overwrite_first_vector();
}

}  // namespace

Term saturate(Term a, unsigned length, bool to_signed) {
  const Term largest = a.literal((std::uint64_t{1} << length) - 1);
  const Term smallest = to_signed ? ~largest : a.literal(0);
  return ite(slt(a, smallest), smallest, ite(slt(largest, a), largest, a));
}

Term reverse_bits(Term a) {
  a = a.width() > 8 ? unary(Op::swap_bytes, a) : a;
  for (const unsigned distance : {4U, 2U, 1U}) {
    const std::uint64_t low_halves = ones(64) / ((1U << distance) + 1);
    a = shl(a & low_halves, distance) | (lshr(a, distance) & low_halves);
  }
  return a;
}

}  // namespace arm

CallingConvention calling_convention() {
  if (bridge_word_size == 4) {
    return {.arguments = registers({"r0", "r1", "r2"}),
            .result = Register("r0"),
            .scratch = registers({"r0", "r1", "r2", "r3", "r12", "r14", "NF", "ZF", "CF", "VF"}),
            .syscall_arguments = registers({"r0", "r1", "r2", "r3", "r4"}),
            .syscall_scratch = registers({"r0"}),
            .pread_offset = 4};
  }
  return {.arguments = registers({"x0", "x1", "x2"}),
          .result = Register("x0"),
          .scratch = registers({"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                "x16", "x17", "x18", "lr",  "NF",  "ZF",  "CF",  "VF"}),
          .syscall_arguments = registers({"x0", "x1", "x2", "x3"}),
          .syscall_scratch = registers({"x0"})};
}

HelperModel model_of_cpu_helper(std::string_view name) {
  using namespace arm;
  const std::pair<std::string_view, HelperModel> models[] = {
      {"udiv", division(32, false)},
      {"sdiv", division(32, true)},
      {"udiv64", division(64, false)},
      {"sdiv64", division(64, true)},
      {"shl_cc", shift_with_carry("shl")},
      {"shr_cc", shift_with_carry("shr")},
      {"sar_cc", shift_with_carry("sar")},
      {"ror_cc", shift_with_carry("ror")},
      {"usat", saturation(false)},
      {"ssat", saturation(true)},
      {"crc32", crc(ieee_polynomial)},
      {"crc32_64", crc(ieee_polynomial)},
      {"crc32c", crc(castagnoli)},
      {"crc32c_64", crc(castagnoli)},
      {"rbit", bit_reversal(32)},
      {"rbit64", bit_reversal(64)},
      {"dc_zva", {zero_cache_line, 0, true}},
      {"cpsr_read", status_access(false)},
      {"cpsr_write", status_access(true)},
  };
  for (const auto& [known, model] : models) {
    if (known == name) return model;
  }
  if (const auto packed = packed_model(name)) return *packed;
  return vector_model(name).value_or(HelperModel{concretise, neon_size});
}

}  // namespace braid::runtime::tracer
