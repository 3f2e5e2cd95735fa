// The bounds of functions that .eh_frame gives. Stripping leaves it in place.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

[[nodiscard]] std::vector<AddressRange> unwound_ranges(const ElfImage& image);

}  // namespace braid::detail
