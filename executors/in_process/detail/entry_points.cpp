#include <braid/executors/in_process/detail/entry_points.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
[[gnu::weak]] int LLVMFuzzerInitialize(int* argc, char*** argv);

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

int call_harness(auto* function, auto... arguments) {
  if (!has_memory_sanitizer()) return function(arguments...);
  __msan_scoped_enable_interceptor_checks();
  __msan_unpoison_param(sizeof...(arguments));
  const int result = function(arguments...);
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
