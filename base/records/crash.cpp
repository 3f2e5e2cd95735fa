#include <braid/base/records/crash.hpp>

#include <array>
#include <csignal>

#include <braid/base/bytes.hpp>

namespace braid {
namespace {

// A wild index overflows its block in one run and hits unmapped memory in the next. Both are one
// bug.
CrashKind grouped(CrashKind kind) {
  if (kind == CrashKind::heap_overflow_read) return CrashKind::read;
  return kind == CrashKind::heap_overflow_write ? CrashKind::write : kind;
}

}  // namespace

std::string_view name_of(CrashKind kind) {
  constexpr std::array<std::string_view, 14> names = {"signal",
                                                      "read",
                                                      "write",
                                                      "execute",
                                                      "abort",
                                                      "division",
                                                      "illegal instruction",
                                                      "stack overflow",
                                                      "heap overflow (read)",
                                                      "heap overflow (write)",
                                                      "use after free (read)",
                                                      "use after free (write)",
                                                      "double free",
                                                      "invalid free"};
  static_assert(names.size() == static_cast<std::size_t>(CrashKind::invalid_free) + 1);
  return names.at(static_cast<std::size_t>(kind));
}

std::uint64_t Crash::group() const {
  // A wild address raises SIGBUS or SIGSEGV, depending on its alignment and on what is mapped
  // there. A jump into the middle of other code can raise any signal.
  const bool is_wild = signal == SIGBUS || kind == CrashKind::execute;
  const std::array<std::uint64_t, 6> key = {static_cast<std::uint64_t>(is_wild ? SIGSEGV : signal),
                                            static_cast<std::uint64_t>(grouped(kind)),
                                            location,
                                            variant,
                                            static_cast<std::uint64_t>(cause),
                                            static_cast<std::uint64_t>(status)};
  // Stored campaigns hold the ids of plain signals, which are made of the first three words.
  const std::size_t words = cause == FindingKind::signal && variant == 0 ? 3 : key.size();
  return content_hash({reinterpret_cast<const std::uint8_t*>(key.data()), words * sizeof key[0]});
}

}  // namespace braid
