#include <braid/stages/detail/operands/field_finder.hpp>

namespace braid::operands {

bool fits(std::uint64_t value, std::size_t size, std::size_t width) {
  const auto extended = static_cast<std::uint64_t>(sign_extend(value, size)) & mask_of(width);
  return value <= mask_of(size) || value == extended;
}

std::vector<Field> FieldFinder::find(Operand operand) const {
  constexpr std::size_t max_places = 8;
  const std::size_t width = std::clamp<std::size_t>(operand.width, 1, Field::largest_size);
  std::vector<Field> fields;
  for (std::size_t size = width; size > 0 && fields.empty(); --size) {
    if (!fits(operand.plain, size, width) || !fits(operand.coloured, size, width) ||
        !fits(operand.wanted, size, width)) {
      break;
    }
    for (const std::size_t lowest : index_.offsets(static_cast<std::uint8_t>(operand.plain),
                                                   static_cast<std::uint8_t>(operand.coloured))) {
      const Field little{lowest, size, std::endian::little};
      const Field big{lowest + 1 - size, size, std::endian::big};
      if (holds(little, operand)) fields.push_back(little);
      if (size > 1 && lowest + 1 >= size && holds(big, operand)) fields.push_back(big);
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
