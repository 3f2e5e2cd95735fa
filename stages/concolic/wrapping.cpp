#include <braid/stages/concolic/wrapping.hpp>

#include <braid/solvers/expr/build.hpp>

namespace braid::concolic {
namespace {

// Computes a record again at a width at which it does not overflow.
class Widener {
 public:
  Widener(const trace::Pools& pools, TraceReader& reader, unsigned width)
      : pools_(pools), reader_(reader), width_(width) {}

  // NOLINTNEXTLINE(misc-no-recursion): `steps_left_` bounds it.
  solvers::Expr widen(trace::NodeId id) {
    using enum trace::Op;
    const solvers::Expr own = reader_.expression(id);  // This checks the record.
    const trace::Node node = pools_.nodes.items[id];
    if (own.is_constant()) return signed_constant(own.value(), own.width(), own);
    switch (steps_left_-- > 0 ? node.op : input) {
      case add:
      case sub:
      case mul:
      case shl:
        return combine(node);
      case add_constant:
        return widen(node.a) + signed_constant(node.addend(), node.width, own);
      case extract:
      case sign_extract:
        if (node.low == 0) return widen(node.a);
        [[fallthrough]];
      default:
        widest_operand_ = std::max(widest_operand_, own.significant_bits());
        return solvers::zero_extend(own, width_);
    }
  }

  [[nodiscard]] unsigned widest_operand() const { return widest_operand_; }

 private:
  // NOLINTNEXTLINE(misc-no-recursion)
  solvers::Expr combine(const trace::Node& node) {
    const solvers::Expr a = widen(node.a);
    const solvers::Expr b = widen(node.b);
    if (node.op == trace::Op::add) return a + b;
    if (node.op == trace::Op::sub) return a - b;
    return node.op == trace::Op::mul ? a * b : solvers::shl(a, b);
  }

  [[nodiscard]] solvers::Expr signed_constant(solvers::Value value, unsigned width,
                                              solvers::Expr any) const {
    const solvers::SignedValue number = solvers::to_signed(value & solvers::ones(width), width);
    return any.pool().constant(solvers::from_signed(number, width_), width_);
  }

  const trace::Pools& pools_;
  TraceReader& reader_;
  unsigned width_;
  int steps_left_ = 24;
  unsigned widest_operand_ = 0;
};

}  // namespace

std::optional<solvers::Expr> wrap_of(trace::NodeId size, const trace::Pools& pools,
                                     TraceReader& reader, solvers::Seed& seed) {
  // Wide products are dear for Z3, and those of 32-bit operands need none.
  Widener narrow(pools, reader, 64);
  solvers::Expr whole = narrow.widen(size);
  if (narrow.widest_operand() > 32) whole = Widener(pools, reader, solvers::max_width).widen(size);

  const solvers::Expr actual = reader.expression(size);
  const solvers::Expr wraps = solvers::ult(solvers::zero_extend(actual, whole.width()), whole);
  if (wraps.is_constant() || seed.value(wraps) != 0) return std::nullopt;
  return wraps;
}

}  // namespace braid::concolic
