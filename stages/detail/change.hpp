// Where an input differs from the parent that it was made from.
#pragma once

#include <cstddef>

#include <braid/base/bytes.hpp>

namespace braid::detail {

struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// From the first byte that differs to the last, with both ends of the inputs aligned.
[[nodiscard]] Stretch change_from(ByteView parent, ByteView input);

// The bytes that a parser is likely to read after those in which `input` first leaves `parent`.
[[nodiscard]] Stretch stretch_after_change(ByteView parent, ByteView input);

}  // namespace braid::detail
