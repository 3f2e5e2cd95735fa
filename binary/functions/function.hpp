// Functions, and places in their source. Names are as the file has them: pass them through
// printable() before they are shown.
#pragma once

#include <cstdint>
#include <string>

namespace braid::binary {

struct Function {
  std::string name;         // Demangled. Without a symbol it is made from the address: "sub_1a40".
  std::uint32_t begin = 0;  // Offsets in the file.
  std::uint32_t end = 0;
  bool has_symbol = false;
  std::string mangled{};  // Empty where it is the name.
};

struct SourceFrame {
  std::string function;  // Empty if unknown, as is `file`.
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

// The first instruction of a statement.
struct Statement {
  std::uint32_t offset = 0;
  unsigned line = 0;
};

}  // namespace braid::binary
