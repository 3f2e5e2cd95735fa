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

Expr Variables::add(Declaration declaration, ExprPool& pool) {
  const unsigned width = declaration.width;
  if (const auto earlier = latest_.find(declaration.name); earlier != latest_.end()) {
    variables_[earlier->second].end_query = declaration.first_query;
  }
  latest_[declaration.name] = variables_.size();
  variables_.push_back({std::move(declaration), size_});
  Expr whole = pool.input(size_++);
  while (whole.width() < width) whole = concat(pool.input(size_++), whole);
  return extract(whole, 0, width);
}

std::string Variables::model_of(std::span<const std::uint8_t> input, std::size_t query) const {
  std::string text = "(\n";
  for (const auto& [declared, offset, end_query] : variables_) {
    const auto& [name, width, is_boolean, first_query] = declared;
    if (query < first_query || query >= end_query) continue;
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
