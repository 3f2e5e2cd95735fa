// Finds the C library inside a program that is statically linked, by its symbols.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

// Whether the file's malloc is that of glibc or musl. Another allocator has further entry points.
[[nodiscard]] bool has_c_librarys_malloc(const ElfFile& file);

// Where the C library's string functions are, in all their variants, in order of address.
[[nodiscard]] std::vector<AddressRange> string_code_in(const ElfFile& file);

}  // namespace braid::binary
