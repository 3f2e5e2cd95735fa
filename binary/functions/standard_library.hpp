// Recognises the standard libraries of C++, Rust and Go, parts of which are compiled into a
// program.
#pragma once

#include <string_view>

#include <braid/binary/functions/function.hpp>

namespace braid::detail {

// By its symbol, for C++ and Rust.
[[nodiscard]] bool is_standard_function(const Function& function);

[[nodiscard]] bool is_standard_go_function(std::string_view name);

// For a file that debug information names. The system's headers count too.
[[nodiscard]] bool is_standard_source(std::string_view path);

}  // namespace braid::detail
