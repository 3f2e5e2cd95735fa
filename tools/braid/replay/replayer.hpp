// Runs inputs outside a campaign, for every command that does so. It runs them as `braid fuzz`
// would: through the target's fork server if it has one, and otherwise in the emulator.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/framework/features.hpp>
#include <braid/framework/seeds/seed_survey.hpp>

#include "replay/tool_session.hpp"

namespace braid {

// Whether the file's name says that only heap checking shows its finding.
[[nodiscard]] bool is_silent_finding(const InputFile& file);
[[nodiscard]] std::optional<WithHeapCheck> heap_check_for(const InputFile& file);

// For the commands that repeat single findings.
void declare_passed_heap_errors(Declarations& declarations, Target& target);

class Replayer {
 public:
  // An observer costs nothing in a run that does not ask for it.
  using Emulator = QemuExecutor<EdgeObserver, CrashObserver, TraceObserver, ContextObserver,
                                NgramObserver, ValueObserver>;

  // What these point to is valid until the next run.
  struct Run : Execution {
    Coverage coverage;
    const Crash* crash = nullptr;  // Only the emulator describes a crash.
    Coverage features{};           // Of the domains that `record_domains` has named.
  };

  enum class Emulate : bool { if_needed, always };

  explicit Replayer(Emulate emulate = Emulate::if_needed) : emulate_(emulate == Emulate::always) {}

  // Declares -Q and then the executors' options. A command may also declare them apart.
  void declare(Declarations& declarations);
  void declare_emulator_flag(Declarations& declarations);
  void declare_speed_ups(Declarations& declarations);

  // Before `start`. A silent finding among the files needs the emulator.
  void prepare_for(std::span<const InputFile> files);

  // Before `start`. Throws UsageError for a domain that the emulator does not supply.
  void record_domains(const std::vector<std::string>& names);

  // Call one of these, once. They throw UsageError if the target cannot be used. The first makes a
  // session of its own; the second needs one that outlives this object.
  void start(const Target& target);
  void start(const Session& session);

  // These three throw Stopped once the user has asked to stop.
  Run run(ByteView input, Work limit = unlimited_work);
  // With heap checking, if the input is from a silent finding.
  Run run(const InputFile& file, ByteView input);
  // Runs in batches where it can, and calls `each` with an input's position and its run.
  void run_all(std::span<const Bytes> inputs,
               const std::function<void(std::size_t, const Run&)>& each);

  // For learning from seeds what a campaign would. It changes the target of the replayer's own
  // session, so the replayer must have been started with a Target.
  [[nodiscard]] framework::SeedSurvey survey(std::vector<InputFile> seeds);

  // Runs in a new worker, with ample time and without coverage.
  Execution run_fresh(ByteView input);

  // Throws UsageError if no run so far has read its input.
  void verify();

  // Unlike path_hash, this is the same in every process.
  [[nodiscard]] std::uint64_t portable_path_hash(Coverage coverage) const;

  // The share of runs that needed no new process.
  [[nodiscard]] double restored_share() const;

  // What the target has loaded so far. A fork server does not say.
  [[nodiscard]] std::vector<Module> modules() const;

  [[nodiscard]] const Session& session() const { return *session_; }

  [[nodiscard]] bool emulates() const { return !fork_server_; }

  // For traces and the ends of edges. It runs only if there is no fork server in use.
  [[nodiscard]] Emulator& emulator() { return emulator_; }

  executor_support::ExecutorOptions options;  // Set these before `start`.

 private:
  [[nodiscard]] Run observe(Execution execution);

  bool emulate_;
  std::optional<ToolSession> own_session_;
  const Session* session_ = nullptr;
  std::vector<std::string> domains_;
  FeatureSpace features_;
  Emulator emulator_{{}, {}, {}, {}, {}, {}};
  std::optional<ForkServerExecutor<EdgeObserver>> fork_server_;
};

}  // namespace braid
