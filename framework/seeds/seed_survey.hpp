// Runs the seeds, and learns two things about the target from them.
//
// A slow seed is one that needs more than the default time limit, or nearly all of it, whether it
// computes or sleeps. It raises that limit. The limit moves in a few wide steps, so that it comes
// out the same on most machines. A slow seed that crashes gets only the time to confirm that, or
// inputs that are as slow would no longer count as hangs. If seeds finish only after a very long
// sleep, runs may sleep as long, which takes no real time, and their time limit stays.
//
// A run goes idle when every thread waits and nothing more can come, as a viewer does once it has
// drawn its file. That is how the target finishes if no seed exits with 0, and at least as many go
// idle as exit. Otherwise it is a hang.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::framework {

class SeedSurvey {
 public:
  // Runs an input with no limit on work, and with the target's settings as they are then.
  using Runner = std::function<Execution(ByteView)>;

  // `target` is the session's. A decision on one seed may depend on how the other `seeds` end.
  SeedSurvey(Target& target, const Session& session, std::vector<InputFile> seeds, Runner runner);

  // Runs a seed as often as it takes. Unless it times out, the result is that of the last run.
  Execution run(ByteView seed);

  // Runs every seed that can be read, and concludes.
  void run_all();

  // Call it after the last seed. It leaves the target undecided if no seed has finished.
  void conclude();

 private:
  struct Step {
    std::uint64_t patience_ms;  // A seed that finishes within this...
    std::uint64_t limit_ms;     // ...gets this limit.
  };
  static constexpr Step near_step{3'000, 5'000};
  static constexpr Step far_step{10'000, 20'000};

  struct Help {
    Step step;
    Execution run;  // With the step's patience.
  };

  [[nodiscard]] std::optional<Bytes> read(const InputFile& file) const;
  Execution run_warm(ByteView seed);
  Execution run_within(ByteView seed, std::uint64_t limit_ms);
  [[nodiscard]] std::optional<Help> step_that_helps(ByteView seed, bool is_idle);
  [[nodiscard]] bool allow_long_sleep(ByteView seed);
  [[nodiscard]] std::optional<std::uint64_t> sleep_that_ends(ByteView seed);
  [[nodiscard]] bool may_wait_long();
  void raise_limit(Step step);
  void note(const Execution& run);
  [[nodiscard]] bool look_ahead_until(const bool& seen);

  Target& target_;
  const Session& session_;
  std::vector<InputFile> seeds_;
  Runner runner_;
  std::set<std::uint64_t> tried_;  // By the hash of the contents.
  std::size_t next_ahead_ = 0;
  bool some_exit_ = false;
  bool some_exit_with_0_ = false;
  bool has_waited_long_ = false;
  bool has_slept_long_ = false;
};

}  // namespace braid::framework
