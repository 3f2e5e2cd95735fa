// Models of the helpers that compute x86's flags. QEMU keeps only the last operation that set them,
// with its result and up to two more values, and calls a helper when it needs the flags.
#include <braid/emulator/cpus/x86/models.hpp>

namespace braid::runtime::tracer::x86 {
namespace {

// QEMU's CCOp, divided by four. The remainder is the operand size, except in the first family.
// clang-format off
enum class Family : std::uint8_t {
  stored, mul, add, adc, sub, sbb, logic, inc, dec, shl, sar, bmi_logic, blsi, popcnt,
};
// clang-format on

class LazyFlags {
 public:
  LazyFlags(const HelperCall& call, unsigned operation_index)
      : call_(call),
        family_(static_cast<Family>(call.immediate(operation_index) / 4)),
        variant_(call.immediate(operation_index) % 4),
        result_(call.operand(0, family_ == Family::stored ? 64 : 8U << variant_)),
        source_(call.operand(1, family_ == Family::mul ? 64 : result_.width())) {}

  [[nodiscard]] Term nonzero() const {
    return family_ == Family::stored ? ~source_ & (1U << zero) : zero_extend(result_, 64);
  }

  [[nodiscard]] Term carry_flag() const {
    // clang-format off
    switch (family_) {
      case Family::stored:    return bits(has_own(carry) ? result_ : source_, 0, 1);
      case Family::add:       return ult(result_, source_);
      case Family::adc:       return ite(carried(), ~ult(source_, result_), ult(result_, source_));
      case Family::sub:       return ult(minuend(), source_);
      case Family::sbb: {
        const Term from = minuend();
        return ite(carried(), ~ult(source_, from), ult(from, source_));
      }
      case Family::inc:
      case Family::dec:
      case Family::sar:       return bits(source_, 0, 1);
      case Family::shl:       return sign_of(source_);
      case Family::bmi_logic: return eq(source_, 0);
      case Family::mul:
      case Family::blsi:      return ~eq(source_, 0);
      default:                return call_.constant(0, 1);
    }
    // clang-format on
  }

  [[nodiscard]] Term all() const {
    Term flags = family_ == Family::stored ? source_ : call_.constant(0, 64);
    const auto put = [&](Flag flag, Term bit) { flags = deposit(flags, bit, flag, 1); };
    if (family_ == Family::stored) {
      if (has_own(carry)) put(carry, result_);
      if (has_own(overflow)) put(overflow, call_.operand(2, 64));
      return flags;
    }
    put(zero, eq(result_, 0));
    if (family_ == Family::popcnt) return flags;

    const auto [adjusts, overflows] = adjust_and_overflow();
    put(carry, carry_flag());
    if (family_ < Family::bmi_logic) put(parity, ~unary(Op::count_ones, bits(result_, 0, 8)));
    put(adjust, adjusts);
    put(sign, sign_of(result_));
    put(overflow, overflows);
    return flags;
  }

 private:
  // After ADCX or ADOX, that flag is kept apart from the others.
  [[nodiscard]] bool has_own(Flag flag) const { return (variant_ & (flag == carry ? 1 : 2)) != 0; }

  [[nodiscard]] Term carry_in() const {
    const bool has_carry = family_ == Family::adc || family_ == Family::sbb;
    return has_carry ? call_.operand(2, result_.width()) : result_.literal(0);
  }
  [[nodiscard]] Term carried() const { return bits(carry_in(), 0, 1); }
  [[nodiscard]] Term minuend() const { return result_ + source_ + carry_in(); }

  [[nodiscard]] std::pair<Term, Term> adjust_and_overflow() const {
    const Term clear = call_.constant(0, 1);
    const auto half_carry = [&](Term a, Term b) { return bits(result_ ^ a ^ b, adjust, 1); };
    const Term one = result_.literal(1);
    const std::uint64_t largest = ones(result_.width() - 1U);
    switch (family_) {
      case Family::add:
      case Family::adc: {
        const Term other = result_ - source_ - carry_in();
        return {half_carry(source_, other), sign_of((result_ ^ source_) & (result_ ^ other))};
      }
      case Family::sub:
      case Family::sbb: {
        const Term from = minuend();
        return {half_carry(from, source_), sign_of((from ^ source_) & (from ^ result_))};
      }
      case Family::inc:
        return {half_carry(result_ - one, one), eq(result_, largest + 1)};
      case Family::dec:
        return {half_carry(result_ + one, one), eq(result_, largest)};
      case Family::shl:
      case Family::sar:
        return {clear, sign_of(source_ ^ result_)};
      default:
        return {clear, family_ == Family::mul ? carry_flag() : clear};
    }
  }

  const HelperCall& call_;
  Family family_;
  unsigned variant_;
  Term result_;
  Term source_;
};

}  // namespace

std::optional<HelperModel> flags_model(std::string_view name) {
  if (name == "cc_compute_all") {
    return HelperModel{[](HelperCall& call) { call.give(LazyFlags(call, 3).all()); }};
  }
  if (name == "cc_compute_c") {
    return HelperModel{
        [](HelperCall& call) { call.give(zero_extend(LazyFlags(call, 3).carry_flag(), 64)); }};
  }
  if (name == "cc_compute_nz") {
    return HelperModel{[](HelperCall& call) { call.give(LazyFlags(call, 2).nonzero()); }};
  }
  return {};
}

}  // namespace braid::runtime::tracer::x86
