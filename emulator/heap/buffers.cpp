#include <braid/emulator/heap/buffers.hpp>

#include <bitset>
#include <tuple>

#include <braid/emulator/heap/arguments.hpp>

namespace braid::runtime::heap {
namespace {

constexpr CrashKind reading = CrashKind::read;
constexpr CrashKind writing = CrashKind::write;

constexpr std::uint64_t unbounded = ~std::uint64_t{0};

bool is_readable(Address address) { return (bridge_protection(address) & PROT_READ) != 0; }

// Where nothing is mapped, nothing is poisoned either, and the access itself will fault.
Verdict check_bytes(const Poison& poison, CrashKind kind, Address start, std::uint64_t size) {
  if (size > page_size && !is_readable(start)) return std::nullopt;
  const std::optional<Address> bad = poison.first_in(start, size);
  return bad ? Verdict({kind, *bad}) : std::nullopt;
}

// Reads several strings in step, until `is_last` says so of their bytes.
template <std::size_t Count>
Verdict check_reading(const Poison& poison, const std::array<Address, Count>& starts,
                      std::uint64_t limit, auto is_last) {
  const Pages arena = poison.arena();
  if (std::ranges::none_of(starts, [&](Address each) { return arena.contains(each); })) return {};
  const std::uint8_t* const memory = host_bytes(starts[0]) - starts[0];
  for (std::uint64_t done = 0; done < limit; ++done) {
    std::array<std::uint8_t, Count> bytes{};
    for (std::size_t index = 0; index < Count; ++index) {
      const Address at = starts[index] + done;
      if (poison.at(at)) return HeapError{reading, at};
      if ((done == 0 || at % page_size == 0) && !is_readable(at)) return std::nullopt;
      bytes[index] = memory[at];
    }
    if (std::apply(is_last, bytes)) break;
  }
  return std::nullopt;
}

Verdict check_string(const Poison& poison, unsigned position, std::uint64_t limit = unbounded) {
  return check_reading<1>(poison, {argument(position)}, limit, [](auto byte) { return byte == 0; });
}

Verdict check_search(const Poison& poison, std::uint64_t limit, bool ends_at_zero) {
  const auto wanted = static_cast<std::uint8_t>(argument(1));
  return check_reading<1>(poison, {argument(0)}, limit,
                          [&](auto byte) { return byte == wanted || (ends_at_zero && byte == 0); });
}

Verdict check_comparison(const Poison& poison, std::uint64_t limit, bool ends_at_zero) {
  return check_reading<2>(poison, {argument(0), argument(1)}, limit, [&](auto left, auto right) {
    return left != right || (ends_at_zero && left == 0);
  });
}

Verdict either(Verdict first, Verdict second) { return first ? first : second; }

Verdict sized(const Poison& poison, CrashKind kind, unsigned position) {
  return check_bytes(poison, kind, argument(position), argument(2));
}

// The checks, one for each pattern of access that string functions have.

// memset and memcpy are checked in advance, as they may write their last bytes first, far away.
Verdict fills(const Poison& poison, const Modules& /*modules*/) {
  return sized(poison, writing, 0);
}
Verdict copies(const Poison& poison, const Modules& /*modules*/) {
  return either(sized(poison, writing, 0), sized(poison, reading, 1));
}

// The C library may rely on its memcmp stopping at the first difference, but a program may not.
// In a static program the two cannot be told apart.
Verdict compares_bytes(const Poison& poison, const Modules& modules) {
  const Verdict strict = either(sized(poison, reading, 0), sized(poison, reading, 1));
  const bool is_programs_call = modules.is_c_library(bridge_program_counter()) &&
                                !modules.is_c_library(bridge_return_address());
  if (!strict || is_programs_call) return strict;
  return check_comparison(poison, argument(2), false);
}

template <unsigned Position>
Verdict reads_string(const Poison& poison, const Modules& /*modules*/) {
  return check_string(poison, Position);
}

template <unsigned Position>
Verdict reads_bounded_string(const Poison& poison, const Modules& /*modules*/) {
  return check_string(poison, Position, argument(Position + 1));
}

Verdict appends(const Poison& poison, const Modules& /*modules*/) {
  return either(check_string(poison, 0), check_string(poison, 1));
}

// Reads the first string for as long as its bytes are in the second, or are not.
template <bool InSet>
Verdict spans(const Poison& poison, const Modules& /*modules*/) {
  if (const Verdict error = check_string(poison, 1)) return error;
  if (!poison.arena().contains(argument(0))) return std::nullopt;
  std::bitset<256> set;
  for (Address at = argument(1); is_readable(at) && *host_bytes(at) != 0; ++at) {
    set.set(*host_bytes(at));
  }
  return check_reading<1>(poison, {argument(0)}, unbounded,
                          [&](auto byte) { return byte == 0 || set[byte] != InSet; });
}

// For strstr only the first byte of each string is checked, as how far it reads is not worked out.
Verdict scans(const Poison& poison, const Modules& /*modules*/) {
  return either(check_string(poison, 0, 1), check_string(poison, 1, 1));
}

Verdict finds_in_string(const Poison& poison, const Modules& /*modules*/) {
  return check_search(poison, unbounded, true);
}

Verdict finds_in_bytes(const Poison& poison, const Modules& /*modules*/) {
  return check_search(poison, argument(2), false);
}

Verdict finds_from_end(const Poison& poison, const Modules& /*modules*/) {
  return sized(poison, reading, 0);
}

Verdict writes_out(const Poison& poison, const Modules& /*modules*/) {
  return check_bytes(poison, reading, argument(0), argument(1) * argument(2));
}

Verdict compares_strings(const Poison& poison, const Modules& /*modules*/) {
  return check_comparison(poison, unbounded, true);
}

Verdict compares_bounded_strings(const Poison& poison, const Modules& /*modules*/) {
  return check_comparison(poison, argument(2), true);
}

constexpr StringFunction functions[] = {
    {"memset", fills},
    {"memcpy", copies},
    {"memmove", copies},
    {"mempcpy", copies},
    {"memcmp", compares_bytes},
    {"bcmp", compares_bytes},
    {"__memcmpeq", compares_bytes},
    {"memchr", finds_in_bytes},
    {"memrchr", finds_from_end},
    {"strlen", reads_string<0>},
    {"strrchr", reads_string<0>},
    {"strcpy", reads_string<1>},
    {"stpcpy", reads_string<1>},
    {"strnlen", reads_bounded_string<0>},
    {"strncpy", reads_bounded_string<1>},
    {"stpncpy", reads_bounded_string<1>},
    {"strncat", reads_bounded_string<1>},
    {"strcat", appends},
    {"strchr", finds_in_string},
    {"strchrnul", finds_in_string},
    {"strstr", scans},
    {"strspn", spans<true>},
    {"strcspn", spans<false>},
    {"strpbrk", spans<false>},
    {"strcmp", compares_strings},
    {"strcasecmp", compares_strings},
    {"strncmp", compares_bounded_strings},
    {"strncasecmp", compares_bounded_strings},
    // On some CPUs these call copies of the functions above that have no symbol.
    {"strdup", reads_string<0>},
    {"strndup", reads_bounded_string<0>},
    {"puts", reads_string<0>},
    {"fputs", reads_string<0>},
    {"fwrite", writes_out},
};

}  // namespace

std::span<const StringFunction> string_functions() { return functions; }

Verdict check_system_call(const Poison& poison, const Syscall& call, Result result) {
  const BufferArg& arg = call.entry.buffer;
  const bool moves_data = arg.holds <= BufferArg::Holds::msghdr;
  if (result <= 0 || arg.address == no_arg || !moves_data) return std::nullopt;
  Verdict error;
  call.each_buffer(static_cast<std::uint64_t>(result), [&](Buffer part) {
    if (!error)
      error = check_bytes(poison, arg.filled ? writing : reading, part.address, part.size);
  });
  return error;
}

}  // namespace braid::runtime::heap
