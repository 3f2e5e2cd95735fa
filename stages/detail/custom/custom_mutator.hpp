// One of AFL++'s custom mutators, whether it is a C library or a Python module. The functions have
// AFL++'s names and meanings, and one that the mutator lacks is empty.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <braid/base/bytes.hpp>

namespace braid::custom {

struct Mutator {
  std::string name;               // As the user gave it.
  std::shared_ptr<void> owner{};  // Its release calls `deinit`.

  // Empty bytes mean that there is nothing to run.
  std::function<Bytes(ByteView input, ByteView other, std::size_t max_size)> fuzz{};
  std::function<std::uint32_t(ByteView input)> fuzz_count{};
  std::function<Bytes(ByteView input, std::size_t max_size)> havoc_mutation{};
  std::function<std::uint8_t()> havoc_mutation_probability{};
  std::function<Bytes(ByteView input)> post_process{};
  std::function<std::int32_t(ByteView input)> init_trim{};
  std::function<Bytes()> trim{};
  std::function<std::int32_t(bool success)> post_trim{};
  std::function<bool(const std::string& file)> queue_get{};
  std::function<void(const std::string& file, const std::string& parent)> queue_new_entry{};
  std::function<void()> post_run{};
  bool has_fuzz_send = false;

  [[nodiscard]] bool trims() const { return init_trim && trim && post_trim; }
};

// Both call `init`, and throw UsageError if the mutator cannot be loaded.
[[nodiscard]] Mutator load_library(const std::string& path, std::uint32_t seed,
                                   std::size_t max_size);
[[nodiscard]] Mutator load_python_module(const std::string& name, std::uint32_t seed);

}  // namespace braid::custom
