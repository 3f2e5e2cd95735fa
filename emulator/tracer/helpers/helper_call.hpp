// One call of a helper, as its model sees it. A helper is a C function that QEMU calls from
// translated code, and its model computes the same result on symbolic terms.
//
// A model runs before the helper, while the operands are intact. What it writes takes effect after
// the helper, so not at all if that faults, and is then compared with what the helper wrote.
#pragma once

#include <braid/emulator/tracer/helpers/cpu.hpp>
#include <braid/emulator/tracer/recorder.hpp>

namespace braid::runtime::tracer {

struct Helper {
  std::string_view name;
  unsigned operands = 0;
  unsigned pointers = 0;  // A bit for each operand that points into the CPU's state.
  HelperModel model;
};

struct HelperEffects {
  std::vector<std::pair<Address, std::uint64_t>> overwritten;
  std::vector<std::pair<Address, Term>> stores;
  std::vector<std::pair<Register, Term>> registers;
  std::array<Term, 2> results;

  void clear();
  void commit(Recorder& recorder, TraceCpu& cpu) const;
};

class HelperCall {
 public:
  HelperCall(Recorder& recorder, const TraceCpu& cpu, const Helper& helper, HelperEffects& effects,
             Site site)
      : recorder_(recorder), cpu_(cpu), helper_(helper), effects_(effects), site_(site) {}

  // Whether an operand, or the vector that one points to, is symbolic.
  [[nodiscard]] bool has_symbolic_operand() const;
  [[nodiscard]] Term constant(std::uint64_t value, unsigned width) const {
    return recorder_.terms().constant(value, width);
  }

  // An operand as a term. A 32-bit operand may be read as 64 bits, and is then zero-extended.
  [[nodiscard]] Term operand(unsigned index, unsigned width) const;
  // An operand that is part of the instruction.
  [[nodiscard]] std::uint32_t immediate(unsigned index) const {
    return static_cast<std::uint32_t>(cpu_.operands[index].value);
  }
  // An operand that is an address. If it is symbolic, a constraint fixes it to its value.
  [[nodiscard]] Address address(unsigned index) const;
  // Says that the instruction faults if the condition holds.
  void may_trap(Term condition) const { recorder_.query(trace::QueryKind::trap, condition, site_); }
  void give(Term result, unsigned position = 0) { effects_.results[position] = result; }

  // The lanes of the vector that operand `index` points to.
  [[nodiscard]] Lanes read(unsigned index, unsigned lane_width) const;

  [[nodiscard]] Term lane(unsigned index, unsigned width, unsigned position) const {
    return load(pointer(index) + position * width / 8, width);
  }
  [[nodiscard]] Address pointer(unsigned index) const { return cpu_.operands[index].value; }
  // The last operand of a gvec helper.
  [[nodiscard]] std::uint32_t descriptor() const { return immediate(helper_.operands - 1); }

  [[nodiscard]] Term get(Register source) const;
  void set(Register destination, Term term) { effects_.registers.emplace_back(destination, term); }

  [[nodiscard]] bool is_symbolic(Address address, std::uint64_t size) const {
    return recorder_.memory().any_symbolic(address, size);
  }
  [[nodiscard]] Term load(Address address, unsigned length) const {
    return recorder_.load(address, length);
  }
  void store(Address address, Term term) { effects_.stores.emplace_back(address, term); }

  // These make a destination concrete, for effects that have no model.
  void overwrite(Address address, std::uint64_t size) {
    effects_.overwritten.emplace_back(address, size);
  }
  void overwrite(Register destination) { set(destination, constant(0, destination.width)); }
  void overwrite_first_vector();
  void count_as_concretised() { recorder_.concretised(helper_.name); }

 private:
  Recorder& recorder_;
  const TraceCpu& cpu_;
  const Helper& helper_;
  HelperEffects& effects_;
  Site site_;
};

// Returns a helper's model, or nothing if the helper cannot touch the program's data.
[[nodiscard]] std::optional<HelperModel> model_of_helper(std::string_view name);

// Utilities for writing models.

using Combine = Term (*)(Term, Term);

// The operation that QEMU's helpers call `name`, such as "umax", or null if there is none.
[[nodiscard]] Combine combination(std::string_view name);

// The model of a gvec helper on up to 16 bytes that is too irregular for `HelperModel::lanes`.
[[nodiscard]] HelperModel lane_by_lane(unsigned width,
                                       std::function<Term(HelperCall&, unsigned position)> lane);

inline constexpr std::uint32_t castagnoli = 0x82f63b78;
[[nodiscard]] Term next_crc(Term crc, Term data, std::uint32_t polynomial);

bool strip_prefix(std::string_view& name, std::string_view prefix);
bool strip_suffix(std::string_view& name, std::string_view suffix);

[[nodiscard]] inline Term mask_if(Term condition, unsigned width) {
  return sign_extend(condition, width);
}

// Sums and differences that stop at the ends of the range.
[[nodiscard]] Term add_saturating(Term a, Term b, bool is_signed);
[[nodiscard]] Term subtract_saturating(Term a, Term b, bool is_signed);

}  // namespace braid::runtime::tracer
