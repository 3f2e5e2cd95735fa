// The bounds of functions that .eh_frame gives. Stripping leaves it in place.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

[[nodiscard]] std::vector<AddressRange> unwound_ranges(const ElfFile& elf);

}  // namespace braid::binary
