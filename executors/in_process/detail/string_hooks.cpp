// Logs the operands of memcmp and its relatives. AddressSanitizer has its own versions of those
// functions, which call a hook. Without it the weak ones here stand in front of the C library's.
#include <dlfcn.h>

#include <algorithm>

#include <braid/executors/in_process/detail/code_map.hpp>
#include <braid/executors/in_process/detail/hooks.hpp>

namespace braid::detail::harness {
namespace {

Channel* logging = nullptr;

// The most of an operand that may be read.
struct Extent {
  const void* start;
  std::size_t size;
  bool is_string;
};

Extent memory(const void* start, std::size_t size) { return {start, size, false}; }
Extent string(const char* start, std::size_t size = SIZE_MAX) { return {start, size, true}; }

// The operand gets a terminator, because the stages take one without it to be truncated.
CallOperands::Operand operand_of(Extent extent) {
  CallOperands::Operand operand{};
  // Volatile, so that this does not become a call that a sanitizer checks.
  const auto* bytes = static_cast<const volatile std::uint8_t*>(extent.start);
  std::size_t size = 0;
  for (; size < std::min(extent.size, CallOperands::capacity); ++size) {
    operand.bytes[size] = bytes[size];
    if (extent.is_string && operand.bytes[size] == 0) break;
  }
  operand.size = static_cast<std::uint8_t>(std::min(size + 1, CallOperands::capacity));
  operand.constant = is_read_only(extent.start);
  return operand;
}

[[gnu::noinline]] void append(Channel& channel, const void* caller, Extent left, Extent right) {
  const std::uint32_t index = channel.calls.claimed++;
  if (index >= channel.requests.calls) return log_calls_to(nullptr);
  channel.calls.records[index] = {locate(caller), operand_of(left), operand_of(right),
                                  right.size == SIZE_MAX ? 0 : right.size};
}

void log(const void* caller, Extent left, Extent right) {
  if (Channel* channel = logging) [[unlikely]]
    append(*channel, caller, left, right);
}

// Calls the C library's function of this name. `Self` gives each its own pointer.
template <auto Self>
auto forward(const char* name, auto... arguments) {
  static decltype(Self) next = nullptr;
  if (next == nullptr) [[unlikely]]
    next = reinterpret_cast<decltype(Self)>(dlsym(RTLD_NEXT, name));
  return next(arguments...);
}

}  // namespace

void log_calls_to(Channel* channel) {
  if (channel != nullptr) channel->calls.claimed = 0;
  logging = channel;
}

// BRAID_HOOK(name, result, (parameters), (arguments), left, right) defines both ways in.
#define BRAID_LIST(...) __VA_ARGS__
#define BRAID_HOOK(name, Result, parameters, arguments, left, right)                          \
  [[gnu::weak]] Result hooked_##name parameters __asm__(#name);                               \
  Result hooked_##name parameters {                                                           \
    log(__builtin_return_address(0), left, right);                                            \
    return forward<hooked_##name>(#name, BRAID_LIST arguments);                               \
  }                                                                                           \
  extern "C" void __sanitizer_weak_hook_##name(void* caller, BRAID_LIST parameters, Result) { \
    log(caller, left, right);                                                                 \
  }

// NOLINTBEGIN
using Memory = const void*;
using String = const char*;
using Size = std::size_t;
BRAID_HOOK(memcmp, int, (Memory a, Memory b, Size n), (a, b, n), memory(a, n), memory(b, n))
BRAID_HOOK(bcmp, int, (Memory a, Memory b, Size n), (a, b, n), memory(a, n), memory(b, n))
BRAID_HOOK(strcmp, int, (String a, String b), (a, b), string(a), string(b))
BRAID_HOOK(strcasecmp, int, (String a, String b), (a, b), string(a), string(b))
BRAID_HOOK(strncmp, int, (String a, String b, Size n), (a, b, n), string(a, n), string(b, n))
BRAID_HOOK(strncasecmp, int, (String a, String b, Size n), (a, b, n), string(a, n), string(b, n))
BRAID_HOOK(strstr, char*, (String a, String b), (a, b), string(a), string(b))
BRAID_HOOK(strcasestr, char*, (String a, String b), (a, b), string(a), string(b))
BRAID_HOOK(memmem, void*, (Memory a, Size m, Memory b, Size n), (a, m, b, n), memory(a, m),
           memory(b, n))
// NOLINTEND

}  // namespace braid::detail::harness
