// The SSE and AVX2 helpers that move lanes without computing on them.
#include <braid/emulator/cpus/x86/models.hpp>

namespace braid::runtime::tracer::x86 {
namespace {

// The number of lanes in a 128-bit block. An MMX register counts as one smaller block.
unsigned per_block(const Lanes& lanes) {
  return std::min(block_width / lanes[0].width(), static_cast<unsigned>(lanes.size()));
}

unsigned block_start(const Lanes& lanes, unsigned position) {
  return position - position % per_block(lanes);
}

// The lane that the low bits of `index` choose among `count`, a power of two, from `first`.
Term choose(const Lanes& lanes, unsigned first, unsigned count, Term index) {
  if (!index.symbolic() || count == 1) return lanes[first + index.value % count];
  const unsigned half = count / 2;
  return ite(bits(index, static_cast<unsigned>(std::countr_zero(half)), 1),
             choose(lanes, first + half, half, index), choose(lanes, first, half, index));
}

// The field of an immediate that says where a lane comes from, among four or two.
unsigned pick_of_four(unsigned order, unsigned position) { return order >> 2 * (position % 4) & 3; }
unsigned pick_of_two(unsigned order, unsigned position) { return order >> position % 8 & 1; }

HelperModel controlled_by(unsigned operand, HelperModel model) {
  model.control = operand;
  return model;
}

// Permutes each group of four lanes. `only` limits this to the even or the odd groups.
HelperModel permute_fours(unsigned size, unsigned width, std::optional<unsigned> only = {}) {
  return each_lane(size, 1, width, width, [=](auto& a, auto&, unsigned at, VectorCall& call) {
    if (only && at / 4 % 2 != *only) return a[at];
    return a[at - at % 4 + pick_of_four(call.immediate(), at)];
  });
}

HelperModel unpack(unsigned size, unsigned width, bool high) {
  return each_lane(size, 2, width, width, [=](auto& a, auto& b, unsigned at, VectorCall&) {
    const unsigned count = per_block(a);
    return (at % 2 == 0 ? a : b)[block_start(a, at) + (high ? count / 2 : 0) + at % count / 2];
  });
}

HelperModel shift_bytes(unsigned size, bool left) {
  return each_lane(size, 2, 8, 8, [=](auto& a, auto& count, unsigned at, VectorCall&) {
    const auto distance = static_cast<unsigned>(count[0].value);
    const unsigned from = left ? at % per_block(a) - distance : at % per_block(a) + distance;
    return from < per_block(a) ? a[block_start(a, at) + from] : a[0].literal(0);
  });
}

HelperModel blend_by_immediate(unsigned size, unsigned width) {
  return each_lane(size, 2, width, width, [](auto& a, auto& b, unsigned at, VectorCall& call) {
    return (pick_of_two(call.immediate(), at) != 0 ? b : a)[at];
  });
}

HelperModel blend_by_mask(unsigned size, unsigned width) {
  return each_lane(size, 2, width, width, [=](auto& a, auto& b, unsigned at, VectorCall& call) {
    return ite(sign_of(call.lane(3, width, at)), b[at], a[at]);
  });
}

HelperModel widen(unsigned size, unsigned from, unsigned to, bool is_signed) {
  return each_lane(size, 1, from, to, [=](auto& a, auto&, unsigned at, VectorCall&) {
    return is_signed ? sign_extend(a[at], to) : zero_extend(a[at], to);
  });
}

HelperModel duplicate(unsigned size, unsigned width, unsigned which) {
  return each_lane(size, 1, width, width, [=](auto& a, auto&, unsigned at, VectorCall&) {
    return a[at - at % 2 + which];
  });
}

HelperModel gather_signs(unsigned size, unsigned width) {
  const auto apply = [=](HelperCall& call) {
    Term mask = call.constant(0, 32);
    unsigned position = 0;
    for (const Term lane : call.read(0, width)) mask = deposit(mask, sign_of(lane), position++, 1);
    call.give(mask);
  };
  return {apply, size};
}

Term pshufb(const Lanes& a, const Lanes& b, unsigned at, VectorCall& /*call*/) {
  return ite(sign_of(b[at]), a[0].literal(0), choose(a, block_start(a, at), per_block(a), b[at]));
}

Term palignr(const Lanes& high, const Lanes& low, unsigned at, VectorCall& call) {
  const unsigned count = per_block(low);
  const unsigned from = at % count + call.immediate();
  if (from >= 2 * count) return low[0].literal(0);
  return (from < count ? low : high)[block_start(low, at) + from % count];
}

Term shufps(const Lanes& a, const Lanes& b, unsigned at, VectorCall& call) {
  return (at % 4 < 2 ? a : b)[at - at % 4 + pick_of_four(call.immediate(), at)];
}

Term shufpd(const Lanes& a, const Lanes& b, unsigned at, VectorCall& call) {
  return (at % 2 == 0 ? a : b)[at - at % 2 + pick_of_two(call.immediate(), at)];
}

Term vpermilpd(const Lanes& a, const Lanes& /*b*/, unsigned at, VectorCall& call) {
  return a[at - at % 2 + pick_of_two(call.immediate(), at)];
}

Term vpermd(const Lanes& indexes, const Lanes& b, unsigned at, VectorCall& /*call*/) {
  return choose(b, 0, 8, indexes[at]);
}

Term vperm2i128(const Lanes& a, const Lanes& b, unsigned at, VectorCall& call) {
  const unsigned choice = call.immediate() >> 4 * (at / 2);
  if ((choice & 8) != 0) return a[0].literal(0);
  return ((choice & 2) != 0 ? b : a)[2 * (choice & 1) + at % 2];
}

}  // namespace

std::optional<HelperModel> shuffle_model(std::string_view name, unsigned size) {
  if (name.starts_with("punpck")) return unpack(size, lane_width(name[7]), name[6] == 'h');
  if (name.starts_with("pmovsx") || name.starts_with("pmovzx")) {
    return widen(size, lane_width(name[6]), lane_width(name[7]), name[4] == 's');
  }
  const std::pair<std::string_view, HelperModel> models[] = {
      {"pshufw", permute_fours(size, 16)},
      {"pshuflw", permute_fours(size, 16, 0)},
      {"pshufhw", permute_fours(size, 16, 1)},
      {"pshufd", permute_fours(size, 32)},
      {"vpermilps_imm", permute_fours(size, 32)},
      {"vpermq", permute_fours(size, 64)},
      {"pslldq", controlled_by(2, shift_bytes(size, true))},
      {"psrldq", controlled_by(2, shift_bytes(size, false))},
      {"pblendw", blend_by_immediate(size, 16)},
      {"blendps", blend_by_immediate(size, 32)},
      {"blendpd", blend_by_immediate(size, 64)},
      {"pblendvb", controlled_by(3, blend_by_mask(size, 8))},
      {"blendvps", controlled_by(3, blend_by_mask(size, 32))},
      {"blendvpd", controlled_by(3, blend_by_mask(size, 64))},
      {"pmovsldup", duplicate(size, 32, 0)},
      {"pmovshdup", duplicate(size, 32, 1)},
      {"pmovdldup", duplicate(size, 64, 0)},
      {"movmskps", gather_signs(size, 32)},
      {"movmskpd", gather_signs(size, 64)},
      {"pshufb", controlled_by(2, each_lane(size, 2, 8, 8, pshufb))},
      {"palignr", each_lane(size, 2, 8, 8, palignr)},
      {"shufps", each_lane(size, 2, 32, 32, shufps)},
      {"shufpd", each_lane(size, 2, 64, 64, shufpd)},
      {"vpermilpd_imm", each_lane(size, 1, 64, 64, vpermilpd)},
      {"vpermd", controlled_by(1, each_lane(size, 2, 32, 32, vpermd))},
      {"vpermdq", each_lane(size, 2, 64, 64, vperm2i128)},
  };
  for (const auto& [known, model] : models) {
    if (known == name) return model;
  }
  return {};
}

}  // namespace braid::runtime::tracer::x86
