// Repeats runs with heap checking, in a second emulator. The first keeps its speed that way, and
// the program's own allocator.
#pragma once

#include <memory>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/records/crash.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/session.hpp>

namespace braid::detail {

class HeapReplay {
 public:
  struct Error {
    Execution execution;
    const Crash* crash;  // Valid until the next `check`.
  };

  HeapReplay();
  explicit HeapReplay(const Session& session);
  HeapReplay(HeapReplay&&) noexcept;
  HeapReplay& operator=(HeapReplay&&) noexcept;
  ~HeapReplay();

  // The emulator starts with the first run. If it fails, the user is told once, and no run has an
  // error. `plain` is how the input has ended without checking.
  [[nodiscard]] std::optional<Error> check(ByteView input, const Execution& plain,
                                           const WithHeapCheck& request);

  // In a fresh worker.
  [[nodiscard]] Execution confirm(ByteView input, const WithHeapCheck& request);

 private:
  struct Running;

  // Each takes another run.
  static constexpr std::uint8_t most_passed_errors = 16;

  [[nodiscard]] Running& running();
  void give_up(std::string_view reason);

  const Session* session_ = nullptr;  // Null once checking has failed.
  std::unique_ptr<Running> running_;
};

}  // namespace braid::detail
