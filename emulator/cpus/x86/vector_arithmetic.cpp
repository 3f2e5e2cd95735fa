// The SSE and AVX2 helpers that compute on integer lanes. The simplest instructions, such as PADDB
// and PCMPEQB, are not here: QEMU makes them generic vector ops.
#include <braid/emulator/cpus/x86/models.hpp>

namespace braid::runtime::tracer::x86 {
namespace {

HelperModel lanewise(unsigned size, unsigned width, Combine combine) {
  return each_lane(size, 2, width, width, [=](auto& a, auto& b, unsigned at, VectorCall&) {
    return combine(a[at], b[at]);
  });
}

// The shift that a mnemonic's letters after "ps" name: "ll", "rl" or "ra".
Combine shift_of(std::string_view kind) {
  if (kind == "ll") return [](Term a, Term count) { return shl(a, count); };
  if (kind == "rl") return [](Term a, Term count) { return lshr(a, count); };
  return [](Term a, Term count) { return ashr(a, count); };
}

// Shifts every lane by the low 64 bits of the last operand.
HelperModel shift_all(unsigned size, unsigned width, Combine shift) {
  return each_lane(size, 1, width, width, [=](auto& a, auto&, unsigned at, VectorCall& call) {
    const Term count = call.lane(2, 64, 0);
    return shift(a[at], ite(ult(count, width), bits(count, 0, width), a[at].literal(width)));
  });
}

// In each block, `reduce` makes the lower half of the result from `a` and the upper half from `b`.
// It is given the position of the first of the `group` lanes that make up one of the result.
HelperModel halves(unsigned size, unsigned width, unsigned group,
                   const std::function<Term(const Lanes&, unsigned)>& reduce) {
  const unsigned result_width = group * width / 2;
  const unsigned half = std::min(8 * size, block_width) / result_width / 2;
  return each_lane(size, 2, width, result_width, [=](auto& a, auto& b, unsigned at, VectorCall&) {
    return reduce(at / half % 2 == 0 ? a : b, group * (at / half / 2 * half + at % half));
  });
}

HelperModel horizontal(unsigned size, unsigned width, Combine combine) {
  return halves(size, width, 2,
                [=](const Lanes& lanes, unsigned at) { return combine(lanes[at], lanes[at + 1]); });
}

// Narrows a signed lane to half its width, with saturation.
Term narrow(Term a, bool to_signed) {
  const unsigned width = a.width() / 2U;
  const Term largest = a.literal(ones(to_signed ? width - 1 : width));
  const Term smallest = to_signed ? ~largest : a.literal(0);
  return ite(slt(a, smallest), bits(smallest, 0, width),
             ite(slt(largest, a), bits(largest, 0, width), bits(a, 0, width)));
}

HelperModel pack(unsigned size, unsigned width, bool to_signed) {
  return halves(size, width, 1,
                [=](const Lanes& lanes, unsigned at) { return narrow(lanes[at], to_signed); });
}

Term signed_product(Term a, Term b) {
  return sign_extend(a, 2U * a.width()) * sign_extend(b, 2U * b.width());
}

Term average(Term a, Term b) {
  return bits(zero_extend(a, 32) + zero_extend(b, 32) + 1, 1, a.width());
}

Term apply_sign(Term a, Term b) { return ite(sign_of(b), -a, ite(eq(b, 0), a.literal(0), a)); }

Term pmaddwd(const Lanes& a, const Lanes& b, unsigned at, VectorCall& /*call*/) {
  return signed_product(a[2 * at], b[2 * at]) + signed_product(a[2 * at + 1], b[2 * at + 1]);
}

Term pmaddubsw(const Lanes& a, const Lanes& b, unsigned at, VectorCall& /*call*/) {
  const auto product = [&](unsigned lane) {
    return zero_extend(a[lane], 16) * sign_extend(b[lane], 16);
  };
  const Term first = product(2 * at);
  return add_saturating(first, product(2 * at + 1), true);
}

Term psadbw(const Lanes& a, const Lanes& b, unsigned at, VectorCall& /*call*/) {
  Term sum = a[0].pool().constant(0, 16);
  for (unsigned lane = 8 * at; lane < 8 * at + 8; ++lane) {
    sum = sum + zero_extend(ite(ult(a[lane], b[lane]), b[lane] - a[lane], a[lane] - b[lane]), 16);
  }
  return zero_extend(sum, 64);
}

HelperModel ptest(unsigned size) {
  const auto apply = [flags = Register("cc_src")](HelperCall& call) {
    const Lanes a = call.read(0, 64);
    const Lanes b = call.read(1, 64);
    Term common = call.constant(0, 64);
    Term only_in_b = common;
    for (std::size_t lane = 0; lane < a.size(); ++lane) {
      common = common | (a[lane] & b[lane]);
      only_in_b = only_in_b | (~a[lane] & b[lane]);
    }
    call.set(flags, deposit(zero_extend(eq(only_in_b, 0), 64), eq(common, 0), zero, 1));
  };
  return {apply, size, true};
}

std::optional<HelperModel> shift_model(std::string_view name, unsigned size) {
  const bool by_lane = name.starts_with('v') && name.size() == 7 && name[5] == 'v';
  if (by_lane) name.remove_prefix(1);
  const std::string_view kind = name.substr(2, 2);
  if (!name.starts_with("ps") || (kind != "ll" && kind != "rl" && kind != "ra")) return {};
  const unsigned width = lane_width(name.back());
  return by_lane ? lanewise(size, width, shift_of(kind)) : shift_all(size, width, shift_of(kind));
}

}  // namespace

std::optional<HelperModel> vector_arithmetic_model(std::string_view name, unsigned size) {
  if (const auto shift = shift_model(name, size)) return shift;
  const std::pair<std::string_view, HelperModel> models[] = {
      {"pavgb", lanewise(size, 8, average)},
      {"pavgw", lanewise(size, 16, average)},
      {"psignb", lanewise(size, 8, apply_sign)},
      {"psignw", lanewise(size, 16, apply_sign)},
      {"psignd", lanewise(size, 32, apply_sign)},
      {"pmulhw", lanewise(size, 16, [](Term a, Term b) { return mul_high(a, b, true); })},
      {"pmulhuw", lanewise(size, 16, [](Term a, Term b) { return mul_high(a, b, false); })},
      {"pmulhrsw",
       lanewise(size, 16,
                [](Term a, Term b) { return bits(signed_product(a, b) + 0x4000, 15, 16); })},
      {"pmuldq",
       lanewise(size, 64,
                [](Term a, Term b) { return signed_product(bits(a, 0, 32), bits(b, 0, 32)); })},
      {"pmuludq",
       lanewise(size, 64,
                [](Term a, Term b) { return extract(a, 0, 32, 64) * extract(b, 0, 32, 64); })},
      {"pmaddwd", each_lane(size, 2, 16, 32, pmaddwd)},
      {"pmaddubsw", each_lane(size, 2, 8, 16, pmaddubsw)},
      {"psadbw", each_lane(size, 2, 8, 64, psadbw)},
      {"phaddw", horizontal(size, 16, [](Term a, Term b) { return a + b; })},
      {"phaddd", horizontal(size, 32, [](Term a, Term b) { return a + b; })},
      {"phsubw", horizontal(size, 16, [](Term a, Term b) { return a - b; })},
      {"phsubd", horizontal(size, 32, [](Term a, Term b) { return a - b; })},
      {"phaddsw", horizontal(size, 16, [](Term a, Term b) { return add_saturating(a, b, true); })},
      {"phsubsw",
       horizontal(size, 16, [](Term a, Term b) { return subtract_saturating(a, b, true); })},
      {"packsswb", pack(size, 16, true)},
      {"packssdw", pack(size, 32, true)},
      {"packuswb", pack(size, 16, false)},
      {"packusdw", pack(size, 32, false)},
      {"ptest", ptest(size)},
  };
  for (const auto& [known, model] : models) {
    if (known == name) return model;
  }
  return {};
}

}  // namespace braid::runtime::tracer::x86
