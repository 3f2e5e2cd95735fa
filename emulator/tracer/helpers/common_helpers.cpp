// Models of the helpers that every guest CPU shares: generic vector ops, and atomics.
#include <charconv>

#include <braid/emulator/tracer/helpers/helper_call.hpp>
#include <braid/emulator/tracer/helpers/recipe.hpp>

namespace braid::runtime::tracer {
namespace {

// The saturated result: the most negative value if `a` is negative, and otherwise the largest.
Term signed_limit(Term a) { return mask_if(sign_of(a), a.width()) ^ ones(a.width() - 1U); }

// For helpers such as "eqs8", whose second source is a scalar. The descriptor may negate them.
HelperModel with_scalar(unsigned width, Combine combine) {
  return lane_by_lane(width, [=](HelperCall& call, unsigned at) {
    const Term result = combine(call.lane(1, width, at), call.operand(2, width));
    return bridge_vector_immediate(call.descriptor()) != 0 ? ~result : result;
  });
}

// A generic vector helper such as "umin8" takes a destination, one or two sources, and a
// descriptor. With the suffix "i", as in "sar32i", the second source is the descriptor's immediate.
HelperModel vector_model(std::string_view name) {
  const bool is_unary = strip_suffix(name, "i") || name.starts_with("neg") ||
                        name.starts_with("abs") || name == "mov" || name == "not";
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  unsigned width = 64;
  const char* rest = std::from_chars(name.begin() + digits, name.end(), width).ptr;
  const Combine combine = rest == name.end() ? combination(name.substr(0, digits)) : nullptr;

  if (combine == nullptr) {
    std::string_view operation = name.substr(0, digits);
    if (strip_suffix(operation, "s") && combination(operation) != nullptr) {
      return with_scalar(width, combination(operation));
    }
    const auto concretise = [](HelperCall& call) {
      call.count_as_concretised();
      call.overwrite_first_vector();
    };
    return {concretise, trace::vector_size};
  }
  const auto compute = [=](VectorCall& call) {
    Lanes lanes = call.read(1, width);
    const Lanes others =
        is_unary ? Lanes(lanes.size(), lanes[0].literal(bridge_vector_immediate(call.immediate())))
                 : call.read(2, width);
    std::ranges::transform(lanes, others, lanes.begin(), combine);
    return lanes;
  };
  return {.apply{}, .lanes = compute, .has_descriptor = true, .is_move = name == "mov"};
}

// Whether the helper has anything symbolic to work on, and will not fault.
bool concerns_symbolic_data(HelperCall& call, Address address, unsigned size) {
  return (call.has_symbolic_operand() || call.is_symbolic(address, size)) &&
         bridge_can_access(address, size, PROT_READ);
}

// The helper's operands are an address, the words to compare, and the words to store.
HelperModel compare_exchange(unsigned length, unsigned words, bool big_endian) {
  const auto ordered = [=](Term word) { return big_endian ? unary(Op::swap_bytes, word) : word; };
  const auto apply = [=](HelperCall& call) {
    const Address address = call.address(0);
    if (!concerns_symbolic_data(call, address, words * length / 8)) return;
    Lanes old;
    Term equal = call.constant(1, 1);
    for (unsigned word = 0; word < words; ++word) {
      old.push_back(ordered(call.load(address + 8 * word, length)));
      equal = equal & eq(old[word], call.operand(1 + word, length));
    }
    for (unsigned word = 0; word < words; ++word) {
      call.store(address + 8 * word,
                 ordered(ite(equal, call.operand(1 + words + word, length), old[word])));
      call.give(zero_extend(old[word], std::max(length, 32U)), word);
    }
  };
  return {apply, 0, true};
}

// "fetch_addl_le" gives the old value, and "add_fetchl_le" the new one.
HelperModel atomic_model(std::string_view name) {
  const bool big_endian = strip_suffix(name, "_be");
  strip_suffix(name, "_le");
  const unsigned size = 1U << std::string_view("bwlqo").find(name.back());
  name.remove_suffix(1);
  if (name == "cmpxchg" && (!big_endian || size <= 8)) {
    return compare_exchange(std::min(8 * size, 64U), size > 8 ? 2 : 1, big_endian);
  }

  const bool gives_new = strip_suffix(name, "_fetch");
  strip_prefix(name, "fetch_");
  const Combine combine = big_endian ? nullptr : combination(name);
  const auto apply = [=](HelperCall& call) {
    const Address address = call.address(0);
    if (!concerns_symbolic_data(call, address, size)) return;
    if (combine == nullptr) {
      call.count_as_concretised();
      return call.overwrite(address, size);
    }
    const Term old = call.load(address, 8 * size);
    const Term updated = combine(old, call.operand(1, 8 * size));
    call.store(address, updated);
    call.give(zero_extend(gives_new ? updated : old, std::max(8 * size, 32U)));
  };
  return {apply, 0, true};
}

// TCG calls these on a host that lacks the instruction.
HelperModel count_ones_model(unsigned width) {
  return {[=](HelperCall& call) { call.give(unary(Op::count_ones, call.operand(0, width))); }};
}

}  // namespace

Combine combination(std::string_view name) {
  // clang-format off
  static constexpr std::pair<std::string_view, Combine> all[] = {
      {"add",   [](Term a, Term b) { return a + b; }},
      {"sub",   [](Term a, Term b) { return a - b; }},
      {"mul",   [](Term a, Term b) { return a * b; }},
      {"and",   [](Term a, Term b) { return a & b; }},
      {"or",    [](Term a, Term b) { return a | b; }},
      {"xor",   [](Term a, Term b) { return a ^ b; }},
      {"andc",  [](Term a, Term b) { return a & ~b; }},
      {"orc",   [](Term a, Term b) { return a | ~b; }},
      {"nand",  [](Term a, Term b) { return ~(a & b); }},
      {"nor",   [](Term a, Term b) { return ~(a | b); }},
      {"eqv",   [](Term a, Term b) { return ~(a ^ b); }},
      {"mov",   [](Term a, Term) { return a; }},
      {"not",   [](Term a, Term) { return ~a; }},
      {"xchg",  [](Term, Term b) { return b; }},
      {"shl",   [](Term a, Term b) { return shl(a, b); }},
      {"shr",   [](Term a, Term b) { return lshr(a, b); }},
      {"sar",   [](Term a, Term b) { return ashr(a, b); }},
      {"neg",   [](Term a, Term) { return -a; }},
      {"abs",   [](Term a, Term) { return ite(sign_of(a), -a, a); }},
      {"ssadd", [](Term a, Term b) { return add_saturating(a, b, true); }},
      {"usadd", [](Term a, Term b) { return add_saturating(a, b, false); }},
      {"sssub", [](Term a, Term b) { return subtract_saturating(a, b, true); }},
      {"ussub", [](Term a, Term b) { return subtract_saturating(a, b, false); }},
      {"smin",  [](Term a, Term b) { return ite(slt(a, b), a, b); }},
      {"umin",  [](Term a, Term b) { return ite(ult(a, b), a, b); }},
      {"smax",  [](Term a, Term b) { return ite(slt(a, b), b, a); }},
      {"umax",  [](Term a, Term b) { return ite(ult(a, b), b, a); }},
      {"eq",    [](Term a, Term b) { return mask_if(eq(a, b), a.width()); }},
      {"ne",    [](Term a, Term b) { return mask_if(~eq(a, b), a.width()); }},
      {"lt",    [](Term a, Term b) { return mask_if(slt(a, b), a.width()); }},
      {"le",    [](Term a, Term b) { return mask_if(~slt(b, a), a.width()); }},
      {"ltu",   [](Term a, Term b) { return mask_if(ult(a, b), a.width()); }},
      {"leu",   [](Term a, Term b) { return mask_if(~ult(b, a), a.width()); }},
  };
  // clang-format on
  const auto* found = std::ranges::find(all, name, [](const auto& row) { return row.first; });
  return found != std::end(all) ? found->second : nullptr;
}

bool strip_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

bool strip_suffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

HelperModel lane_by_lane(unsigned width, std::function<Term(HelperCall&, unsigned)> lane) {
  const auto apply = [=, lane = std::move(lane)](HelperCall& call) {
    call.overwrite(call.pointer(0), bridge_vector_capacity(call.descriptor()));
    for (unsigned at = 0; at < 8 * bridge_vector_size(call.descriptor()) / width; ++at) {
      call.store(call.pointer(0) + at * width / 8, lane(call, at));
    }
  };
  return {apply, 16};
}

Term next_crc(Term crc, Term data, std::uint32_t polynomial) {
  crc = zero_extend(crc, 64) ^ zero_extend(data, 64);
  for (unsigned bit = 0; bit < data.width(); ++bit) {
    crc = lshr(crc, 1) ^ ite(bits(crc, 0, 1), crc.literal(polynomial), crc.literal(0));
  }
  return crc;
}

Term add_saturating(Term a, Term b, bool is_signed) {
  const Term sum = a + b;
  if (!is_signed) return ite(ult(sum, a), a.literal(ones(64)), sum);
  return ite(sign_of((sum ^ a) & (sum ^ b)), signed_limit(a), sum);
}

Term subtract_saturating(Term a, Term b, bool is_signed) {
  const Term difference = a - b;
  if (!is_signed) return ite(ult(a, b), a.literal(0), difference);
  return ite(sign_of((a ^ b) & (a ^ difference)), signed_limit(a), difference);
}

std::optional<HelperModel> model_of_helper(std::string_view name) {
  if (name == "refuel_if_empty" || name == "lookup_tb_ptr" || name.starts_with("log_")) return {};
  // A CPU's own gvec helpers have a suffix.
  if (std::ranges::count(name, '_') == 1 && strip_prefix(name, "gvec_")) return vector_model(name);
  if (strip_prefix(name, "atomic_")) return atomic_model(name);
  if (strip_prefix(name, "ctpop_i")) return count_ones_model(name == "32" ? 32 : 64);
  return model_of_cpu_helper(name);
}

}  // namespace braid::runtime::tracer
