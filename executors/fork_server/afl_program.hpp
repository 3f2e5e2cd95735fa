// Recognises a program that one of AFL++'s compilers has built, by the strings that they leave in
// it.
#pragma once

#include <string>

#include <braid/framework/settings.hpp>

namespace braid {

// Whether the target has a fork server that can be used here. Throws UsageError if there is no such
// program.
[[nodiscard]] bool has_fork_server(const Target& target);

namespace detail {

// What the strings in a program or a library say of it.
struct AflMarks {
  bool fork_server = false;
  bool persistent = false;  // It has an __AFL_LOOP.
  bool deferred = false;    // It has an __AFL_INIT.
  bool sanitizer = false;
  bool shadow_memory = false;  // Its sanitizer reserves terabytes of addresses.
  bool rust = false;
  bool loads_plugins = false;
};

[[nodiscard]] AflMarks afl_marks_in(const std::string& program);

}  // namespace detail
}  // namespace braid
