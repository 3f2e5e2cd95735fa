// The helpers whose lanes are packed into numbers: ARMv6's SIMD, and some of NEON.
#include <braid/emulator/cpus/arm/models.hpp>

namespace braid::runtime::tracer::arm {
namespace {

using Lane = std::function<Term(HelperCall&, unsigned position)>;

Term part(const HelperCall& call, unsigned operand, unsigned width, unsigned position) {
  return bits(call.operand(operand, 64), width * position, width);
}

Term extend(Term a, unsigned width, bool is_signed) {
  return is_signed ? sign_extend(a, width) : zero_extend(a, width);
}

Term pack(HelperCall& call, unsigned count, const Lane& lane) {
  Term all = call.constant(0, 64);
  for (unsigned at = 0; at < count; ++at) {
    const Term each = lane(call, at);
    all = deposit(all, each, at * each.width(), each.width());
  }
  return all;
}

HelperModel packed(unsigned count, const Lane& lane) {
  return {[=](HelperCall& call) { call.give(pack(call, count, lane)); }};
}

HelperModel partwise(unsigned width, Combine combine) {
  return packed(32 / width, [=](HelperCall& call, unsigned at) {
    return combine(part(call, 0, width, at), part(call, 1, width, at));
  });
}

// "uadd8" also sets a flag for each byte whose lane carries, and "usub8" if it does not borrow.
HelperModel with_flags(unsigned width, bool adds) {
  const auto apply = [=, lanes =
                             partwise(width, combination(adds ? "add" : "sub"))](HelperCall& call) {
    lanes.apply(call);
    const Term flags = pack(call, 4, [=](HelperCall& same, unsigned byte) {
      const Term a = part(same, 0, width, 8 * byte / width);
      const Term b = part(same, 1, width, 8 * byte / width);
      return adds ? ult(a + b, a) : ~ult(a, b);
    });
    call.store(call.pointer(2), bits(flags, 0, 32));
  };
  return {apply, sizeof(std::uint32_t)};
}

Term select_byte(HelperCall& call, unsigned at) {
  return ite(part(call, 0, 1, at), part(call, 1, 8, at), part(call, 2, 8, at));
}

// One byte of VTBL. The operands are the table's registers, the indexes, and the default bytes.
Term look_up_part(HelperCall& call, unsigned at) {
  const std::uint32_t place = call.immediate(0);
  const auto entry = [&](unsigned index) {
    return call.load(vector_registers() + 8 * (place / 4) + index, 8);
  };
  return look_up(entry, 8 * (place % 4 + 1), part(call, 1, 8, at), part(call, 2, 8, at));
}

// Narrows a value to half its width, with saturation.
Term narrow_saturating(Term a, bool from_signed, bool to_signed) {
  const unsigned width = a.width() / 2;
  if (from_signed) return bits(saturate(a, to_signed ? width - 1 : width, to_signed), 0, width);
  return ite(eq(bits(a, width, width), 0), bits(a, 0, width), bits(a.literal(ones(64)), 0, width));
}

// A shift to the right rounds, by adding the last bit that it shifts out.
Term shift_rounding(Term a, Term count, bool is_signed) {
  const Term lost = shift_either_way(a, count + 1, is_signed) & 1;
  return shift_either_way(a, count, is_signed) + ite(bits(count, 7, 1), lost, a.literal(0));
}

// `width` is that of the narrower lanes, if they differ.
std::optional<HelperModel> neon_model(std::string_view operation, unsigned width, bool is_signed) {
  const auto wide = [=](HelperCall& call, unsigned operand, unsigned at) {
    return extend(part(call, operand, width, at), 2 * width, is_signed);
  };
  // clang-format off
  const std::pair<std::string_view, Lane> lanes[] = {
      {"widen",       [=](auto& call, unsigned at) { return wide(call, 0, at); }},
      {"narrow",      [=](auto& call, unsigned at) { return part(call, 0, width, 2 * at); }},
      {"narrow_high", [=](auto& call, unsigned at) { return part(call, 0, width, 2 * at + 1); }},
      {"mull",        [=](auto& call, unsigned at) { return wide(call, 0, at) * wide(call, 1, at); }},
      {"addlp",       [=](auto& call, unsigned at) {
        return wide(call, 0, 2 * at) + wide(call, 0, 2 * at + 1);
      }},
      {"shl",         [=](auto& call, unsigned at) {
        return shift_either_way(part(call, 0, width, at), part(call, 1, width, at), is_signed);
      }},
      {"rshl",        [=](auto& call, unsigned at) {
        return shift_rounding(part(call, 0, width, at), part(call, 1, width, at), is_signed);
      }},
      {"narrow_sat",  [=](auto& call, unsigned at) {
        return narrow_saturating(part(call, 0, 2 * width, at), is_signed, is_signed);
      }},
      {"tst",         [=](auto& call, unsigned at) {
        return mask_if(~eq(part(call, 0, width, at) & part(call, 1, width, at), 0), width);
      }},
  };
  // clang-format on
  for (const auto& [known, lane] : lanes) {
    if (known == operation) return packed(32 / width, lane);
  }
  if (operation != "add" && operation != "sub" && operation != "mul") return {};
  return partwise(width, combination(operation));
}

}  // namespace

std::optional<HelperModel> packed_model(std::string_view name) {
  if (name == "sel_flags") return packed(4, select_byte);
  if (name == "neon_tbl") return HelperModel{packed(8, look_up_part).apply, 0, true};

  const unsigned width = strip_suffix(name, "8")    ? 8
                         : strip_suffix(name, "16") ? 16
                         : strip_suffix(name, "32") ? 32
                                                    : 0;
  if (width == 0) return {};
  if (name == "uadd" || name == "usub") return with_flags(width, name == "uadd");
  if (name == "uqadd") return partwise(width, combination("usadd"));
  if (name == "uqsub") return partwise(width, combination("ussub"));
  if (name == "uxtb" || name == "sxtb") {
    return packed(2, [is_signed = name == "sxtb"](HelperCall& call, unsigned at) {
      return extend(part(call, 0, 8, 2 * at), 16, is_signed);
    });
  }
  if (name == "neon_unarrow_sat") {
    return packed(32 / width, [=](HelperCall& call, unsigned at) {
      return narrow_saturating(part(call, 0, 2 * width, at), true, false);
    });
  }
  const bool is_signed = strip_suffix(name, "_s");
  if (!strip_prefix(name, "neon_") || !(is_signed || strip_suffix(name, "_u"))) return {};
  return neon_model(name, width, is_signed);
}

}  // namespace braid::runtime::tracer::arm
