#include <braid/executors/in_process/detail/sanitizers.hpp>

#include <array>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*,
                                                                              std::size_t),
                                                            void (*on_free)(const volatile void*));
[[gnu::weak]] int __lsan_do_recoverable_leak_check();
[[gnu::weak]] void __lsan_disable();
[[gnu::weak]] void __lsan_enable();
[[gnu::weak]] const char* __lsan_default_suppressions();
[[gnu::weak]] const char* __lsan_default_options();
[[gnu::weak]] const char* __asan_default_options();
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace braid::detail::harness {
namespace {

// Threads race for the count, which at worst costs a needless check or puts one off.
std::int64_t unfreed_allocations = 0;
std::uint64_t largest_allocation = 0;
void (*on_too_large)() = nullptr;

// Returns the options that the program builds in by defining a function such as
// __asan_default_options.
std::string built_in(const char* (*function)()) {
  const char* text = function != nullptr ? function() : nullptr;
  return text != nullptr ? text : "";
}

// LeakSanitizer takes any word on the stack for a pointer, even a stale one of the harness's.
[[gnu::noinline]] void wipe_unused_stack() {
  std::array<char, 64 << 10> unused;
  explicit_bzero(unused.data(), unused.size());
}

}  // namespace

bool has_sanitizer() { return __sanitizer_set_death_callback != nullptr; }
bool has_leak_sanitizer() { return __lsan_do_recoverable_leak_check != nullptr; }

// LeakSanitizer passes over a block whose caller it does not know, and a suppression needs names.
std::vector<std::string> leak_options(const executor_support::Environment& environment) {
  if (!has_leak_sanitizer()) return {};
  const std::string own = built_in(__asan_default_options) + built_in(__lsan_default_options);
  const auto has = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  if (has(own, "detect_leaks=0") || has(own, "detect_leaks=false")) return {};
  if (built_in(__lsan_default_suppressions).empty() &&
      !has(own + environment.get("LSAN_OPTIONS").value_or(""), "suppressions")) {
    return {"detect_leaks=1", "leak_check_at_exit=0", "malloc_context_size=2"};
  }
  return {"detect_leaks=1", "leak_check_at_exit=0", "malloc_context_size=30", "symbolize=1"};
}

void on_sanitizer_report(void (*callback)()) {
  if (has_sanitizer()) __sanitizer_set_death_callback(callback);
}

void watch_allocations(void (*too_large)()) {
  if (__sanitizer_install_malloc_and_free_hooks == nullptr) return;
  on_too_large = too_large;
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void* /*block*/, std::size_t size) {
        ++unfreed_allocations;
        if (largest_allocation != 0 && size > largest_allocation) on_too_large();
      },
      [](const volatile void* /*block*/) { --unfreed_allocations; });
}

void begin_allocations(std::uint64_t limit) {
  unfreed_allocations = 0;
  largest_allocation = limit;
}

bool has_unfreed_allocations() { return unfreed_allocations > 0; }

bool has_leaked() {
  if (!has_leak_sanitizer()) return false;
  wipe_unused_stack();
  return __lsan_do_recoverable_leak_check() != 0;
}

void excusing_leaks(const std::function<void()>& action) {
  if (has_leak_sanitizer()) __lsan_disable();
  action();
  if (has_leak_sanitizer()) __lsan_enable();
}

}  // namespace braid::detail::harness
