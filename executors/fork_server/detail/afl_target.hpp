// An AFL++ program with its map and its input. It starts the fork server again if that is lost.
#pragma once

#include <braid/base/process/shared_segment.hpp>
#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/fork_server/detail/fork_server.hpp>
#include <braid/executors/fork_server/detail/input_file.hpp>

namespace braid::detail {

class AflTarget {
 public:
  // Starts the server. Throws UsageError.
  AflTarget(const Session& session, const ExecutorOptions& options, std::uint64_t& restarts);

  // The caller reads and clears the counters afterwards.
  [[nodiscard]] ForkServer::Ending run(ByteView input, RunLimits limits);

  // Runs in a new child. Its files may grow until the quota ends the run, so that no write fails.
  [[nodiscard]] ForkServer::Ending run_fresh(ByteView input, RunLimits limits);

  // The map without its first counter, which stands for no edge.
  [[nodiscard]] std::span<std::uint8_t> counters() const;
  void clear_counters() const;

  // Runs an input in a second server, and returns what the program writes to standard error.
  [[nodiscard]] std::string error_output_for(ByteView input);

  [[nodiscard]] bool has_read_input() { return offer_.shared_input || file_.was_read(); }
  [[nodiscard]] bool is_persistent() const { return marks_.persistent && !setup_.always_fork; }
  [[nodiscard]] bool has_rust_runtime() const { return marks_.rust; }
  [[nodiscard]] const std::vector<std::string>& code_files() const { return code_files_; }
  [[nodiscard]] const NativeSetup& setup() const { return setup_; }
  [[nodiscard]] const Offer& offer() const { return offer_; }

  // "persistent, input in shared memory".
  [[nodiscard]] std::string mode() const;

 private:
  void plan_start();
  void start();
  void start_server();
  void scan_code_files();
  void restart();
  void deliver(ByteView input);

  NativeSetup setup_;
  AflMarks marks_;
  std::vector<std::string> code_files_;
  bool binds_early_;
  SharedSegment map_;
  SharedSegment shared_input_;
  InputFileWriter file_;
  std::unique_ptr<NativeContainment> containment_;  // Null with --no-containment.
  Offer offer_;
  std::optional<ForkServer> server_;
  std::uint64_t& restarts_;
  bool limits_file_size_ = true;
  bool warned_of_loss_ = false;
};

}  // namespace braid::detail
