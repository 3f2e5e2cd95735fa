// Recognises the standard libraries of C++, Rust and Go, parts of which are compiled into a
// program.
#pragma once

#include <string_view>

#include <braid/binary/functions/function.hpp>

namespace braid::binary {

// Decides by the function's symbol, for C++ and Rust.
[[nodiscard]] bool is_standard_function(const Function& function);

[[nodiscard]] bool is_standard_go_function(std::string_view name);

// Decides by a path from debug information. The system's headers count too.
[[nodiscard]] bool is_standard_source(std::string_view path);

}  // namespace braid::binary
