#include <braid/stages/detail/grey/fields.hpp>

#include <bit>

namespace braid::grey {

std::optional<Field> field_from(std::size_t offset, Direction direction, std::size_t size,
                                bool most_significant) {
  const bool rightwards = direction == Direction::right;
  if (!rightwards && offset + 1 < size) return std::nullopt;
  return Field{rightwards ? offset : offset + 1 - size, size,
               rightwards == most_significant ? std::endian::big : std::endian::little};
}

std::vector<Field> seven_fields(std::size_t offset) {
  std::vector<Field> fields = {{offset}};
  for (std::size_t size = 2; size <= Field::largest_size; size *= 2) {
    for (const Direction direction : {Direction::right, Direction::left}) {
      if (const auto field = field_from(offset, direction, size, false)) fields.push_back(*field);
    }
  }
  return fields;
}

bool add_to_field(Bytes& input, Field field, Wide change, bool is_signed) {
  const Wide sum = number_of(field.read(input), field.size, is_signed) + change;
  const std::uint64_t bits = static_cast<std::uint64_t>(sum) & mask_of(field.size);
  if (number_of(bits, field.size, is_signed) != sum) return false;
  field.write(input, bits);
  return true;
}

}  // namespace braid::grey
