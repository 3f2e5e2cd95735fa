// The NEON helpers that work on the vector registers. The simplest instructions, such as ADD and
// CMEQ, are not here: QEMU makes them generic vector ops.
#include <braid/emulator/cpus/arm/models.hpp>

namespace braid::runtime::tracer::arm {
namespace {

// Combines two sources lane by lane. They are the operands `first` and `first + 1`.
HelperModel lanewise(unsigned width, const std::function<Term(Term, Term)>& combine,
                     unsigned first = 1) {
  return lane_by_lane(width, [=](HelperCall& call, unsigned at) {
    const Term a = call.lane(first, width, at);
    return combine(a, call.lane(first + 1, width, at));
  });
}

// The lower half of the result is from pairs in the first source, and the upper from the second.
HelperModel pairwise(unsigned width, Combine combine) {
  return lane_by_lane(width, [=](HelperCall& call, unsigned at) {
    const unsigned half = 4 * bridge_vector_size(call.descriptor()) / width;
    const Term a = call.lane(1 + at / half, width, 2 * (at % half));
    return combine(a, call.lane(1 + at / half, width, 2 * (at % half) + 1));
  });
}

HelperModel each_byte(Term (*change)(Term)) {
  return lane_by_lane(8,
                      [=](HelperCall& call, unsigned at) { return change(call.lane(1, 8, at)); });
}

// TBL and TBX, whose descriptor says which it is, and which registers the table is made of.
Term look_up_byte(HelperCall& call, unsigned at) {
  constexpr unsigned register_count = 32;
  const unsigned form = bridge_vector_immediate(call.descriptor());
  const auto entry = [&](unsigned index) {
    const Address start =
        (form + index / neon_size) % register_count * (bridge_vector_state_size() / register_count);
    return call.load(vector_registers() + start + index % neon_size, 8);
  };
  const bool keeps_others = (form & register_count) != 0;
  return look_up(entry, form / (2 * register_count), call.lane(1, 8, at),
                 keeps_others ? call.lane(0, 8, at) : call.constant(0, 8));
}

// VZIP and VUZP rearrange both their registers, as if those were one.
HelperModel zip(unsigned size, unsigned width, bool undoes) {
  const auto apply = [=](HelperCall& call) {
    const unsigned count = 8 * size / width;
    for (unsigned to = 0; to < 2 * count; ++to) {
      const unsigned from = undoes ? 2 * (to % count) + to / count : to % 2 * count + to / 2;
      call.store(call.pointer(to / count) + to % count * width / 8,
                 call.lane(from / count, width, from % count));
    }
  };
  return {apply, size};
}

std::optional<HelperModel> zip_model(std::string_view name) {
  const unsigned size = strip_prefix(name, "q") ? neon_size : neon_size / 2;
  const bool undoes = strip_prefix(name, "un");
  if (!strip_prefix(name, "zip")) return {};
  return zip(size, name == "8" ? 8 : name == "16" ? 16 : 32, undoes);
}

std::optional<HelperModel> gvec_model(std::string_view operation, unsigned width) {
  const auto shift = [](bool is_signed) {
    return [=](Term a, Term count) { return shift_either_way(a, count, is_signed); };
  };
  // A saturating helper has its saturation flag as operand 1, so its sources start at 2.
  const std::pair<std::string_view, HelperModel> models[] = {
      {"addp", pairwise(width, combination("add"))},
      {"umaxp", pairwise(width, combination("umax"))},
      {"uminp", pairwise(width, combination("umin"))},
      {"smaxp", pairwise(width, combination("smax"))},
      {"sminp", pairwise(width, combination("smin"))},
      {"uqadd", lanewise(width, combination("usadd"), 2)},
      {"sqadd", lanewise(width, combination("ssadd"), 2)},
      {"uqsub", lanewise(width, combination("ussub"), 2)},
      {"sqsub", lanewise(width, combination("sssub"), 2)},
      {"uabd", lanewise(width, [](Term a, Term b) { return ite(ult(a, b), b - a, a - b); })},
      {"sabd", lanewise(width, [](Term a, Term b) { return ite(slt(a, b), b - a, a - b); })},
      {"ushl", lanewise(width, shift(false))},
      {"sshl", lanewise(width, shift(true))},
      {"cnt", each_byte([](Term a) { return unary(Op::count_ones, a); })},
      {"rbit", each_byte(reverse_bits)},
  };
  for (const auto& [known, model] : models) {
    if (known == operation) return model;
  }
  return {};
}

}  // namespace

Term shift_either_way(Term a, Term count, bool is_signed) {
  const Term left = sign_extract(count, 0, 8, a.width());
  return ite(sign_of(left), is_signed ? ashr(a, -left) : lshr(a, -left), shl(a, left));
}

Term look_up(const std::function<Term(unsigned)>& entry, unsigned size, Term index,
             Term otherwise) {
  for (unsigned each = 0; each < size; ++each) {
    const Term chosen = eq(index, each);
    if (!is(chosen, 0)) otherwise = ite(chosen, entry(each), otherwise);
  }
  return otherwise;
}

std::optional<HelperModel> vector_model(std::string_view name) {
  if (name == "simd_tblx") return HelperModel{lane_by_lane(8, look_up_byte).apply, neon_size, true};
  if (strip_prefix(name, "neon_")) return zip_model(name);
  const std::size_t size = std::string_view("bhsd").find(name.back());
  if (!strip_prefix(name, "gvec_") || size == std::string_view::npos) return {};
  return gvec_model(name.substr(0, name.size() - 2), 8U << size);
}

}  // namespace braid::runtime::tracer::arm
