// Runs the goal backwards. A walk starts by wanting it true, and asks of each operator which
// operand would give the wanted value, down to the input bytes.
//
// A chain of invertible operations is solved exactly by the first walk. Where an operand cannot go
// all the way, it goes as far as its range allows and the other makes up the rest: that spreads a
// checksum's error over many bytes, and writes a number digit by digit. Later walks choose at
// random among operands and among the values that an inequality allows.
#include <algorithm>

#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/phases/inverse.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {
namespace {

// The candidates are checked after this many walks, without a full batch, as these mostly succeed.
constexpr unsigned first_walks = 4;
constexpr unsigned max_walks = 32;

// Where both operands depend on one byte, moving one disturbs the other. A walk that ends short of
// the goal sets out again from where it is.
constexpr unsigned max_passes = 4;

constexpr std::size_t max_lifts = 4;

// A walk recurses. These bound its stack, to under 1 MiB, and its time.
constexpr unsigned max_depth = 1024;
constexpr unsigned max_steps = 2048;

// One step takes about as long as this many evaluations in a batch.
constexpr std::uint64_t step_cost = 384;

class Walker {
 public:
  explicit Walker(Search& search) : search_(search) {}

  void walk(bool exact) {
    exact_ = exact;
    for (unsigned pass = 0; pass < max_passes && value(search_.goal()) == 0; ++pass) {
      positional_ = exact_ || coin();
      steps_ = 0;
      steer(search_.goal(), 1, 0);
      exact_ = false;
    }
    search_.submit();
  }

 private:
  bool coin() { return search_.random(2) == 0; }

  Value value(Expr e) { return search_.evaluate(e); }

  bool is_stuck(Expr e) {
    return e.is_constant() || search_.range(e) == WrappedInterval::of(value(e), e.width());
  }

  // Moves `e` as near to `target` as it can.
  void steer(Expr e, Value target, unsigned depth) {
    if (e.is_constant() || depth == max_depth || steps_ == max_steps || search_.finished()) return;
    ++steps_;
    search_.charge(step_cost);
    target = search_.range(e).nearest(target);
    if (value(e) == target) return;
    if (e.is(Op::input)) {
      const auto wanted = static_cast<std::uint8_t>(target);
      return search_.set(e.byte(), search_.allowed(e.byte()).nearest(wanted));
    }
    if (is_opaque(e)) {
      if (const ByteTable* table = search_.table_of(e)) return look_up(e, *table, target);
    }
    steer_operands(e, target, depth + 1);
  }

  // A function of one byte, such as a table, is inverted by trying the byte's values.
  void look_up(Expr e, const ByteTable& table, Value target) {
    search_.charge(4 * step_cost);
    Value least_miss = circular_distance(value(e), target, e.width());
    const auto start = static_cast<unsigned>(search_.random(ByteSet::capacity));
    for (unsigned i = 0; i < ByteSet::capacity && least_miss > 0; ++i) {
      const auto input = static_cast<std::uint8_t>(start + i);
      const Value miss = circular_distance(table.values[input], target, e.width());
      if (miss >= least_miss || !search_.allowed(table.byte).contains(input)) continue;
      least_miss = miss;
      search_.set(table.byte, input);
    }
  }

  void steer_operands(Expr e, Value target, unsigned depth) {
    switch (e.op()) {
      case Op::bit_not:
        return steer(e[0], ~target, depth);
      case Op::zero_extend:
      case Op::sign_extend:
        return steer(e[0], target, depth);
      case Op::extract:
        return steer(e[0], with_bits(e, target), depth);
      case Op::concat:
        steer(e[0], target >> e[1].width(), depth);
        return steer(e[1], target, depth);
      case Op::ite:
        return steer_choice(e, target, depth);
      default:
        return steer_pair(e, target, depth);
    }
  }

  // A value for the operand of the extract `e`. The bits around the field stay if they can.
  Value with_bits(Expr e, Value target) {
    const Value field = target << e.low_bit();
    const Value kept = (value(e[0]) & ~(ones(e.width()) << e.low_bit())) | field;
    const WrappedInterval range = search_.range(e[0]);
    if (range.contains(kept) && (exact_ || search_.random(4) != 0)) return kept;
    const Value period = ones(e.low_bit() + e.width());
    const Value lowest = field | (exact_ ? 0 : search_.random_bits(e.low_bit()));
    return range.first() + ((lowest - range.first()) & period);
  }

  void steer_choice(Expr e, Value target, unsigned depth) {
    const auto arm = [&] { return e[value(e[0]) != 0 ? 1 : 2]; };
    const Expr other = e[value(e[0]) != 0 ? 2 : 1];
    const auto miss = [&](Expr x) {
      return circular_distance(search_.range(x).nearest(target), target, e.width());
    };
    if (miss(other) < miss(arm()) || (miss(other) == miss(arm()) && !exact_ && coin())) {
      steer(e[0], value(e[0]) ^ 1, depth);
    }
    steer(arm(), target, depth);
  }

  void steer_pair(Expr e, Value target, unsigned depth) {
    unsigned first = is_stuck(e[0]) || (!is_stuck(e[1]) && coin()) ? 1 : 0;
    if (positional_ && e.is(Op::add) && is_scaled(e[0]) != is_scaled(e[1])) {
      // In `10 * number + digit`, the number takes all that it can and the digit the remainder.
      first = is_scaled(e[0]) ? 0 : 1;
      steer(e[first], target - least(e[1 - first]), depth);
      first = 1 - first;
    }
    if (e.is(Op::mul) && !exact_ && !is_stuck(e[first]) && !is_stuck(e[1 - first]) && coin()) {
      // A product is reachable only if the other factor divides it.
      steer(e[1 - first], small_divisor(target), depth);
    }
    for (const unsigned i : {first, 1 - first}) {
      if (value(e) == target) return;
      if (is_stuck(e[i])) continue;
      steer(e[i], is_comparison(e.op()) ? comparand(e, i, target) : operand(e, i, target), depth);
    }
  }

  // The least value of `e`. A byte table gives it exactly, while a range may cover impossible arms.
  Value least(Expr e) {
    const Expr inner = e.is(Op::zero_extend) || e.is(Op::sign_extend) ? e[0] : e;
    const ByteTable* table = is_opaque(inner) ? search_.table_of(e) : nullptr;
    if (table == nullptr) return search_.range(e).first();
    Value smallest = ones(e.width());
    for (const std::uint8_t input : search_.allowed(table->byte).values()) {
      smallest = std::min(smallest, table->values[input]);
    }
    return smallest;
  }

  Value small_divisor(Value product) {
    Value divisor = 1 + search_.random_bits(static_cast<unsigned>(search_.random(9)));
    while (product % divisor != 0) --divisor;
    return divisor;
  }

  // Whether inverting one operand at a time may fail, because several operands vary.
  static bool is_opaque(Expr e) {
    return e.is(Op::ite) || (e.arity() == 2 && !e[0].is_constant() && !e[1].is_constant());
  }

  static bool is_scaled(Expr e) {
    return !e.is_constant() && (e.low_zeros() > 0 || e.is_with_constant(Op::mul));
  }

  Value operand(Expr e, unsigned i, Value target) {
    return detail::invert({e.operation(), i, value(e[i]), value(e[1 - i]), target},
                          search_.range(e[i]));
  }

  // A value for side `i` that gives the comparison this outcome: the nearest, or a random one.
  Value comparand(Expr e, unsigned i, Value outcome) {
    const unsigned width = e[i].width();
    detail::OperandRanges sides;
    sides[i] = search_.range(e[i]);
    sides[1 - i] = WrappedInterval::of(value(e[1 - i]), width);
    auto allowed = detail::backward(e.operation(), sides, i, WrappedInterval::of(outcome, 1));
    if (allowed) allowed = allowed->intersect(sides[i]);
    if (!allowed) return value(e[1 - i]);

    const Value nearest = allowed->nearest(value(e[i]));
    if (exact_) return nearest;
    const auto bits = static_cast<unsigned>(search_.random(bit_length(allowed->span()) + 1));
    const Value offset = coin() ? search_.random_bits(bits) : ones(bits);
    const Value start = coin() ? nearest : value(e[i]);
    const Value step = start == nearest ? offset : offset + 1;
    const bool upwards =
        allowed->contains(start + step) && (coin() || !allowed->contains(start - step));
    return allowed->nearest(upwards ? start + step : start - step);
  }

  Search& search_;
  bool exact_ = true;
  bool positional_ = true;
  unsigned steps_ = 0;
};

// The low bits of a sum, a product or a left shift depend only on its operands' low bits. So an
// equation in which a field occurs twice, as when a compiler turns 3x into x + 2x, can be solved a
// bit at a time (Hensel lifting).
void lift(Search& search, const InputGroup& group) {
  const Expr goal = search.goal();
  const auto agreeing_bits = [&] {
    return trailing_zeros(search.evaluate(goal[0]) ^ search.evaluate(goal[1]));
  };
  unsigned agreeing = agreeing_bits();
  for (unsigned bit = 0; bit < group.width() && bit <= agreeing && agreeing < max_width; ++bit) {
    const Value before = search.get(group);
    search.set(group, before ^ (Value{1} << bit));
    if (const unsigned now = agreeing_bits(); now > agreeing) {
      agreeing = now;
    } else {
      search.set(group, before);
    }
  }
}

}  // namespace

void inversion(Search& search) {
  Walker walker{search};
  for (unsigned walk = 0; walk < max_walks && !search.finished(); ++walk) {
    walker.walk(walk == 0);
    if (walk + 1 == first_walks) search.flush();
  }
  if (!search.goal().is(Op::eq)) return;
  search.flush();
  const std::span groups{search.analysis().groups};
  // A field that is cut short falls into two groups, and the higher may come first.
  for (int pass = 0; pass < 2; ++pass) {
    for (const InputGroup& group : groups.first(std::min(groups.size(), max_lifts))) {
      if (!search.finished()) lift(search, group);
    }
  }
  search.submit();
}

}  // namespace braid::solvers::phases
