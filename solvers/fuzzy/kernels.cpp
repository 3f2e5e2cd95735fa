#include <braid/solvers/fuzzy/kernels.hpp>

// The compiler makes one copy of a function for each instruction set, and the loader picks.
#if defined(__x86_64__) && !defined(__clang__)
#define BRAID_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#else
#define BRAID_VECTORISED
#endif

namespace braid::solvers::detail {
namespace {

using Word = std::uint64_t;

// Applies `f` lane by lane. A constant's stride is zero, so it needs no code of its own.
class Lanewise {
 public:
  Lanewise(const Instruction& instruction, Block* memory, unsigned blocks)
      : instruction_(instruction), memory_(memory), blocks_(blocks) {}

  void operator()(auto f) const {
    const auto [a, b, c] = instruction_.operands;
    const Word mask = ~Word{0} >> (64 - instruction_.operation.width);
    Block* out = memory_ + instruction_.result.block;
    const Block* x = memory_ + a.block;
    const Block* y = memory_ + b.block;
    const Block* z = memory_ + c.block;
    for (const Block* end = out + blocks_; out != end; ++out) {
#pragma omp simd
      for (unsigned i = 0; i < Block::size; ++i) {
        if constexpr (requires { f(0, 0, 0); }) {
          out->lanes[i] = f(x->lanes[i], y->lanes[i], z->lanes[i]) & mask;
        } else {
          out->lanes[i] = f(x->lanes[i], y->lanes[i]) & mask;
        }
      }
      x += a.varies ? 1 : 0;
      y += b.varies ? 1 : 0;
      z += c.varies ? 1 : 0;
    }
  }

 private:
  const Instruction& instruction_;
  Block* memory_;
  unsigned blocks_;
};

Word all_if(bool condition) { return condition ? ~Word{0} : 0; }
Word below(Word a, Word b) { return all_if(a < b); }
Word quotient(Word a, Word b) { return b == 0 ? ~Word{0} : a / b; }
Word remainder(Word a, Word b) { return b == 0 ? a : a % b; }
Word negated_if(Word all, Word value) { return (value ^ all) - all; }

void execute_narrow(Operation operation, const Lanewise& each) {
  const Word width = operation.operand_width;
  const Word low_bit = operation.low_bit;
  const Word seam = operation.width - width;
  const Word sign = Word{1} << (width - 1);
  const auto extended = [=](Word a) { return (a ^ sign) - sign; };
  const auto sign_of = [=](Word a) { return all_if((a & sign) != 0); };
  const auto magnitude = [=](Word a) { return negated_if(sign_of(a), extended(a)); };
  const auto left = [=](Word a, Word b) { return a << (b % 64) & below(b, width); };
  const auto right = [=](Word a, Word b) { return a >> (b % 64) & below(b, width); };
  // clang-format off
  switch (operation.op) {
    case Op::constant:
    case Op::input:
    case Op::zero_extend: return each([](Word a, Word) { return a; });
    case Op::sign_extend: return each([=](Word a, Word) { return extended(a); });
    case Op::bit_not:     return each([](Word a, Word) { return ~a; });
    case Op::extract:     return each([=](Word a, Word) { return a >> low_bit; });
    case Op::concat:      return each([=](Word a, Word b) { return a << seam | b; });
    case Op::add:         return each([](Word a, Word b) { return a + b; });
    case Op::sub:         return each([](Word a, Word b) { return a - b; });
    case Op::mul:         return each([](Word a, Word b) { return a * b; });
    case Op::udiv:        return each([](Word a, Word b) { return quotient(a, b); });
    case Op::urem:        return each([](Word a, Word b) { return remainder(a, b); });
    case Op::bit_and:     return each([](Word a, Word b) { return a & b; });
    case Op::bit_or:      return each([](Word a, Word b) { return a | b; });
    case Op::bit_xor:     return each([](Word a, Word b) { return a ^ b; });
    case Op::eq:          return each([](Word a, Word b) { return all_if(a == b); });
    case Op::ult:         return each([](Word a, Word b) { return below(a, b); });
    case Op::slt:         return each([=](Word a, Word b) { return below(a ^ sign, b ^ sign); });
    case Op::shl:         return each(left);
    case Op::lshr:        return each(right);
    case Op::ite:         return each([](Word c, Word a, Word b) { return b ^ ((a ^ b) & -c); });
    case Op::ashr:
      return each([=](Word a, Word b) { return right(extended(a) ^ sign_of(a), b) ^ sign_of(a); });
    case Op::sdiv:
      return each([=](Word a, Word b) {
        return negated_if(sign_of(a ^ b), quotient(magnitude(a), magnitude(b)));
      });
    case Op::srem:
      return each([=](Word a, Word b) {
        return negated_if(sign_of(a), remainder(magnitude(a), magnitude(b)));
      });
  }
  // clang-format on
}

// Values over 64 bits are rare once simplified, and take the reference evaluator lane by lane.
void execute_wide(const Instruction& instruction, Block* memory, unsigned lanes) {
  const auto [a, b, c] = instruction.operands;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const Value value =
        instruction.operation(load(memory, a, lane), load(memory, b, lane), load(memory, c, lane));
    Block* low = memory + instruction.result.block + lane / Block::size;
    low->lanes[lane % Block::size] = static_cast<Word>(value);
    if (instruction.result.wide) {
      low[blocks_per_batch].lanes[lane % Block::size] = static_cast<Word>(value >> 64);
    }
  }
}

}  // namespace

BRAID_VECTORISED void execute(std::span<const Instruction> code, Block* memory, unsigned lanes) {
  const unsigned blocks = (lanes + Block::size - 1) / Block::size;
  for (const Instruction& instruction : code) {
    if (instruction.result.wide || instruction.operands[0].wide) {
      execute_wide(instruction, memory, lanes);
    } else {
      execute_narrow(instruction.operation, Lanewise{instruction, memory, blocks});
    }
  }
}

BRAID_VECTORISED LaneMask true_lanes(const Block* memory, Slot condition, unsigned lanes) {
  const Block* column = memory + condition.block;
  if (!condition.varies) return column->lanes[0] != 0 ? first_lanes(lanes) : 0;
  Block bits{};
  for (unsigned first = 0; first < lanes; first += Block::size, ++column) {
#pragma omp simd
    for (unsigned i = 0; i < Block::size; ++i) bits.lanes[i] |= (column->lanes[i] & 1) << first;
  }
  LaneMask mask = 0;
  for (unsigned i = 0; i < Block::size; ++i) mask |= bits.lanes[i] << i;
  return mask & first_lanes(lanes);
}

}  // namespace braid::solvers::detail
