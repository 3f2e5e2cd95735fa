// A program held at its snapshot, and the channel to it. It runs jobs, and starts the emulator
// again if that dies or hangs, or if the target overwrites the channel.
#pragma once

#include <functional>
#include <span>

#include <braid/executors/qemu/detail/channel_backup.hpp>
#include <braid/executors/qemu/detail/emulator_process.hpp>
#include <braid/executors/target/diagnosis.hpp>

namespace braid::detail {

class Emulator {
 public:
  struct Setup {
    EmulatorPlan plan;
    protocol::Config config{};
    std::vector<protocol::ModuleFilter>
        module_filters;  // The user's, and then one for each wrapper.
    std::vector<std::string> wrappers;
    std::vector<std::string> scripts;
    std::size_t largest_input = 0;
    std::chrono::seconds start_limit{};  // How long the program may take to reach its snapshot.
    std::function<bool()> should_stop;
    const Scratch* scratch = nullptr;
  };

  struct Request {
    Work work_limit = unlimited_work;
    protocol::Clock::duration time_limit{};
    protocol::Clock::duration idle_limit{};
    bool idle_is_exit = false;
    std::uint8_t passed_heap_errors = 0;
    protocol::Clock::duration patience{};
    protocol::Watch watch{};
    std::function<void(const trace::Pools&)> meanwhile{};
    bool fresh = false;
  };

  explicit Emulator(const Setup& setup);

  // Throws Stopped as soon as the campaign should stop.
  [[nodiscard]] std::optional<StartFailure> start();

  // Before a start with other settings. The last one's files go too.
  void forget_start();

  // Runs the first few inputs as a batch, at least one, and returns their number. If the campaign
  // should stop or the emulator dies, the batch ends with the runs that have finished. Stopped is
  // thrown when there is none, or else by the next call.
  std::size_t run(std::span<const ByteView> inputs, const Request& request);

  // Runs one input in a new worker, beside the results of the last batch.
  [[nodiscard]] const protocol::Job& run_fresh(ByteView input, const Request& request);

  // Of the last batch.
  [[nodiscard]] const protocol::Job& job(std::size_t position) const {
    return channel_->jobs[(first_job_ + position) % protocol::max_jobs];
  }

  // False if a fresh run has since overwritten the channel.
  [[nodiscard]] bool holds_batch() const { return holds_batch_; }

  [[nodiscard]] const SharedChannel& channel() const { return channel_; }
  [[nodiscard]] std::string error_output() const;
  [[nodiscard]] std::uint64_t restarts() const { return restarts_; }
  [[nodiscard]] bool was_overwritten() const { return was_overwritten_; }

 private:
  enum class Answer : std::uint8_t { all, cancelled, none };

  void launch();
  [[nodiscard]] bool turns_to_early_snapshot();
  std::size_t run_jobs(std::span<const ByteView> inputs, const Request& request);
  std::size_t submit(std::span<const ByteView> inputs, const Request& request);
  [[nodiscard]] Answer await_jobs(std::uint32_t first, const Request& request);
  [[nodiscard]] std::size_t count_results(std::uint32_t first, Answer answer) const;
  void restart(bool overwritten);
  void check_for_failure() const;
  void check_start_up_memory() const;

  const Setup& setup_;
  const protocol::Config& config_ = setup_.config;
  SharedChannel channel_;
  ChannelBackup backup_;
  std::optional<EmulatorProcess> process_;
  std::uint32_t first_job_ = 0;  // Of the last batch.
  std::uint32_t end_job_ = 0;
  bool holds_batch_ = false;
  bool stop_due_ = false;
  bool snapshot_early_ = false;
  std::optional<std::string> batch_error_output_;  // Set aside for a fresh run.
  std::uint64_t restarts_ = 0;
  bool was_overwritten_ = false;  // At the last restart.
  std::size_t suspects_ = 0;      // The next so many inputs are run one at a time.
};

}  // namespace braid::detail
