#include <braid/stages/detail/operands/field_finder.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace braid::operands {

bool fits(std::uint64_t value, std::size_t size, std::size_t width) {
  const auto extended = static_cast<std::uint64_t>(sign_extend(value, size)) & mask_of(width);
  return value <= mask_of(size) || value == extended;
}

std::vector<Field> FieldFinder::find(Operand operand) const {
  constexpr std::size_t max_places = 8;
  const std::size_t width = std::clamp<std::size_t>(operand.width, 1, Field::largest_size);
  // Where each byte of the operand is. The search goes by the rarest, since many inputs are mostly
  // zeros.
  std::array<decltype(index_.offsets(0, 0)), Field::largest_size> places;
  for (std::size_t byte = 0; byte < width; ++byte) {
    places[byte] = index_.offsets(static_cast<std::uint8_t>(operand.plain >> 8 * byte),
                                  static_cast<std::uint8_t>(operand.coloured >> 8 * byte));
  }
  std::vector<Field> fields;
  for (std::size_t size = width; size > 0 && fields.empty(); --size) {
    if (!fits(operand.plain, size, width) || !fits(operand.coloured, size, width) ||
        !fits(operand.wanted, size, width)) {
      break;
    }
    const auto candidates = std::span(places).first(size);
    const auto rarest = std::ranges::min_element(candidates, {}, std::ranges::size);
    const auto below = static_cast<std::size_t>(rarest - candidates.begin());
    const std::size_t above = size - 1 - below;
    for (const std::size_t offset : *rarest) {
      const Field little{offset - below, size, std::endian::little};
      const Field big{offset - above, size, std::endian::big};
      if (offset >= below && holds(little, operand)) fields.push_back(little);
      if (size > 1 && offset >= above && holds(big, operand)) fields.push_back(big);
      if (fields.size() > max_places) return {};
    }
  }
  return fields;
}

bool FieldFinder::holds(Field field, Operand operand) const {
  const std::uint64_t mask = mask_of(field.size);
  return field.end() <= plain_.size() && field.read(coloured_) == (operand.coloured & mask) &&
         field.read(plain_) == (operand.plain & mask);
}

}  // namespace braid::operands
