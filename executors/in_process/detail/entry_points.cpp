#include <braid/executors/in_process/detail/entry_points.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

#include <braid/base/process/string_array.hpp>
#include <braid/executors/in_process/detail/supervisor.hpp>
#include <braid/executors/in_process/harness_mutators.hpp>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
[[gnu::weak]] int LLVMFuzzerInitialize(int* argc, char*** argv);
[[gnu::weak]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                                  std::size_t max_size, unsigned seed);
[[gnu::weak]] std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                    const std::uint8_t* other,
                                                    std::size_t other_size, std::uint8_t* out,
                                                    std::size_t max_size, unsigned seed);
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

[[gnu::weak]] void __msan_scoped_disable_interceptor_checks();
[[gnu::weak]] void __msan_scoped_enable_interceptor_checks();
[[gnu::weak]] void __msan_unpoison(const volatile void* start, std::size_t size);
[[gnu::weak]] void __msan_unpoison_param(std::size_t count);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace braid::detail::harness {
namespace {

// MemorySanitizer does not see the fuzzer's own writes, so to it they all look uninitialised.
bool has_memory_sanitizer() { return __msan_unpoison != nullptr; }

[[gnu::constructor(101)]] void exempt_the_fuzzer() {
  if (has_memory_sanitizer()) __msan_scoped_disable_interceptor_checks();
}

void unpoison(const void* start, std::size_t size) {
  if (has_memory_sanitizer()) __msan_unpoison(start, size);
}

auto call_harness(auto* function, auto... arguments) {
  if (!has_memory_sanitizer()) return function(arguments...);
  __msan_scoped_enable_interceptor_checks();
  __msan_unpoison_param(sizeof...(arguments));
  const auto result = function(arguments...);
  __msan_scoped_disable_interceptor_checks();
  return result;
}

}  // namespace

void initialise(int argc, char** argv) {
  if (LLVMFuzzerInitialize == nullptr) return;
  unpoison(&argc, sizeof argc);
  unpoison(static_cast<const void*>(&argv), sizeof argv);
  unpoison(static_cast<const void*>(argv), static_cast<std::size_t>(argc + 1) * sizeof *argv);
  for (const char* word : std::span(argv, argv + argc)) unpoison(word, std::strlen(word) + 1);
  call_harness(LLVMFuzzerInitialize, &argc, &argv);
}

int test_one(ByteView input) {
  const auto copy = std::make_unique_for_overwrite<std::uint8_t[]>(input.size());
  std::ranges::copy(input, copy.get());
  unpoison(copy.get(), input.size());
  return call_harness(LLVMFuzzerTestOneInput, copy.get(), input.size());
}

}  // namespace braid::detail::harness

namespace braid::harness_mutators {
namespace {

using detail::harness::call_harness;
using detail::harness::unpoison;

const Plain* plain_mutator = nullptr;

// Calls make(buffer), which returns the size of what it has written there.
Bytes made_by(ByteView start, std::size_t max_size, const Plain& plain, auto&& make) {
  static Bytes buffer;
  if (buffer.size() != max_size) {
    buffer.assign(max_size, 0);
    unpoison(buffer.data(), max_size);
  }
  std::ranges::copy(start, buffer.begin());
  unpoison(buffer.data(), start.size());
  plain_mutator = &plain;
  const std::size_t size = std::min(make(buffer.data()), max_size);
  plain_mutator = nullptr;
  return {buffer.data(), buffer.data() + size};
}

}  // namespace

bool has_mutator() { return LLVMFuzzerCustomMutator != nullptr; }
bool has_crossover() { return LLVMFuzzerCustomCrossOver != nullptr; }

void initialise() {
  static const std::vector<std::string> words = detail::harness::own_arguments();
  static const StringArray arguments(words);
  detail::harness::initialise(static_cast<int>(words.size()), const_cast<char**>(arguments.get()));
}

Bytes mutate(ByteView input, std::size_t max_size, std::uint32_t seed, const Plain& plain) {
  return made_by(input, max_size, plain, [&](std::uint8_t* buffer) {
    return call_harness(LLVMFuzzerCustomMutator, buffer, input.size(), max_size, seed);
  });
}

Bytes cross_over(ByteView input, ByteView other, std::size_t max_size, std::uint32_t seed,
                 const Plain& plain) {
  unpoison(input.data(), input.size());
  unpoison(other.data(), other.size());
  return made_by({}, max_size, plain, [&](std::uint8_t* buffer) {
    return call_harness(LLVMFuzzerCustomCrossOver, input.data(), input.size(), other.data(),
                        other.size(), buffer, max_size, seed);
  });
}

}  // namespace braid::harness_mutators

// NOLINTNEXTLINE(readability-identifier-naming)
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size) {
  using namespace braid::harness_mutators;
  if (plain_mutator == nullptr || max_size == 0) return size;
  if (braid::detail::harness::has_memory_sanitizer()) __msan_scoped_disable_interceptor_checks();
  braid::Bytes input(data, data + std::min(size, max_size));
  (*plain_mutator)(input, max_size);
  std::ranges::copy(input, data);
  unpoison(data, input.size());
  if (braid::detail::harness::has_memory_sanitizer()) __msan_scoped_enable_interceptor_checks();
  return input.size();
}
