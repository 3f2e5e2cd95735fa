// Runs saved findings again in an emulator of its own, and says what each is and where it happens.
// A program that is built for AFL++ runs there too.
#pragma once

#include <array>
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
  bool is_silent = false;                                      // Heap checking was asked for.
};

// Its functions throw Stopped if the session is to stop.
class Examiner {
 public:
  Examiner();
  explicit Examiner(const Session& session);
  Examiner(Examiner&&) noexcept;
  Examiner& operator=(Examiner&&) noexcept;
  ~Examiner();

  // A silent finding runs in a second emulator, which checks the heap. Each starts with its first
  // run, which throws UsageError if it cannot.
  [[nodiscard]] Examination examine(ByteView input, std::optional<WithHeapCheck> check = {});

  // Quicker for an input that is known to hang, if it does so in the same place as an earlier one.
  // It sees only the start of such a run, so no verdict may rest on it.
  [[nodiscard]] Examination examine_hang(ByteView input);

  // Quicker still. It takes any run that is still going after its start for a hang.
  [[nodiscard]] Examination glance_at_hang(ByteView input);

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

  [[nodiscard]] Running& running(bool is_silent);

  const Session* session_ = nullptr;
  bool is_quiet_ = false;
  std::array<std::unique_ptr<Running>, 2> running_;  // The plain one, and the one that checks.
};

}  // namespace braid
