// Runs saved findings again in an emulator of its own, and says what each is and where it happens.
// A program that is built for AFL++ runs there too.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/crash.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/base/records/module.hpp>
#include <braid/framework/known_findings.hpp>
#include <braid/framework/session.hpp>

namespace braid {

struct Examination {
  Execution execution;
  // If the run is a finding. For a hang or exhausted memory the cause says so, and the location is
  // the loop that the run is in, or the call that blocks.
  std::optional<Crash> crash;
  std::string last_words;                                      // The end of its standard error.
  std::vector<std::pair<CodeLocation, CodeLocation>> edges{};  // That a crashing run took.
};

// Its functions throw Stopped if the session is to stop.
class Examiner {
 public:
  // Whether to check the heap, even if the session's target does not ask for that.
  enum class Heap : bool { as_given, checked };

  Examiner();
  explicit Examiner(const Session& session, Heap heap = Heap::as_given);
  Examiner(Examiner&&) noexcept;
  Examiner& operator=(Examiner&&) noexcept;
  ~Examiner();

  // The emulator starts with the first run, which throws UsageError if it cannot.
  [[nodiscard]] Examination examine(ByteView input);

  // Quicker for an input that is known to hang, if it does so in the same place as an earlier one.
  // It sees only the start of such a run, so no verdict may rest on it.
  [[nodiscard]] Examination examine_hang(ByteView input);

  // Clears `run.crash` if it does not fit a finding of the kind `seen`. The emulator is slower than
  // a native run, so a hang or exhausted memory there says nothing about a crash.
  static void hold_against(Examination& run, FindingKind seen);

  // A finding that has no place under the emulator is known by its input alone.
  [[nodiscard]] Identity identity_of(ByteView input, const Examination& run);

  // Implements the executors' function of this name. It prints no notice, and throws no UsageError.
  [[nodiscard]] Fingerprints fingerprints_of(ByteView input, const Finding& seen);

  // What the target has loaded so far.
  [[nodiscard]] std::vector<Module> modules() const;

  // Where the target takes messages, if it has been run and does.
  [[nodiscard]] std::optional<SocketEndpoint> socket() const;

 private:
  struct Running;

  [[nodiscard]] Running& running();

  const Session* session_ = nullptr;
  Heap heap_ = Heap::as_given;
  bool is_quiet_ = false;
  std::unique_ptr<Running> running_;
};

}  // namespace braid
