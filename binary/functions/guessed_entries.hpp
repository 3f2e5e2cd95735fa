// Where functions start in code that has neither symbols nor unwinding tables, as C for 32-bit ARM
// usually is: at the targets of calls, and of pointers in data.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

// Addresses, which are odd for Thumb code. They may repeat.
[[nodiscard]] std::vector<std::uint64_t> guessed_entries(const ElfImage& image);

}  // namespace braid::detail
