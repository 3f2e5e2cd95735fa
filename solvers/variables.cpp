#include <braid/solvers/variables.hpp>

#include <braid/solvers/expr/build.hpp>

namespace braid::solvers {
namespace {

std::string literal_of(std::span<const std::uint8_t> bytes, unsigned width) {
  const unsigned digit_bits = width % 4 == 0 ? 4 : 1;
  std::string text = digit_bits == 4 ? "#x" : "#b";
  for (unsigned low = width; low > 0;) {
    low -= digit_bits;
    text += "0123456789abcdef"[bytes[low / 8] >> low % 8 & ((1 << digit_bits) - 1)];
  }
  return text;
}

}  // namespace

Expr Variables::add(std::string name, unsigned width, bool is_boolean, ExprPool& pool) {
  variables_.push_back({std::move(name), width, is_boolean, size_});
  Expr whole = pool.input(size_++);
  while (whole.width() < width) whole = concat(pool.input(size_++), whole);
  return extract(whole, 0, width);
}

std::string Variables::model_of(std::span<const std::uint8_t> input) const {
  std::string text = "(\n";
  for (const auto& [name, width, is_boolean, offset] : variables_) {
    text += "  (define-fun " + name + " () ";
    if (is_boolean) {
      text += input[offset] % 2 == 1 ? "Bool true" : "Bool false";
    } else {
      text +=
          "(_ BitVec " + std::to_string(width) + ") " + literal_of(input.subspan(offset), width);
    }
    text += ")\n";
  }
  return text + ")\n";
}

}  // namespace braid::solvers
