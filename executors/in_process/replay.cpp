#include <braid/executors/in_process/replay.hpp>

#include <sys/resource.h>

#include <atomic>
#include <cstring>
#include <thread>

#include <fmt/core.h>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/in_process/detail/entry_points.hpp>
#include <braid/executors/in_process/detail/sanitizers.hpp>
#include <braid/framework/command_line/command_line.hpp>

namespace braid {
namespace {

namespace harness = detail::harness;

ExitStatuses replay_statuses;
pid_t replaying_process = 0;
std::atomic<std::uint64_t> current_run = 0;  // From 1; or 0 between runs.

// It is safe in a signal handler.
[[noreturn]] void end_replay(int status, std::initializer_list<const char*> words) {
  for (const char* word : words) std::ignore = write(STDERR_FILENO, word, std::strlen(word));
  _exit(status);
}

void end_for_memory() {
  end_replay(replay_statuses.out_of_memory, {"out of memory; -rss_limit_mb raises the limit\n"});
}

// A sanitizer keeps the signals that it handles, since its report says more.
void catch_endings() {
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  action.sa_handler = [](int signal) {
    if (getpid() != replaying_process) return void(raise(signal));
    end_replay(replay_statuses.error, {"crash: SIG", sigabbrev_np(signal), "\n"});
  };
  for (const int signal : harness::fatal_signals) {
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
  std::atexit([] {
    if (current_run == 0 || getpid() != replaying_process) return;
    std::fflush(nullptr);
    end_replay(replay_statuses.error, {"crash: the harness has called exit\n"});
  });
  harness::watch_allocations(end_for_memory);
}

void check_memory(std::uint64_t limit_mb) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (limit_mb != 0 && static_cast<std::uint64_t>(usage.ru_maxrss) >> 10 > limit_mb)
    end_for_memory();
}

// Counts its naps rather than time, so that a stop in a debugger is not taken for a hang.
[[noreturn]] void enforce_limits(std::uint64_t timeout_ms, std::uint64_t memory_mb) {
  constexpr std::uint64_t nap_ms = 50;
  for (std::uint64_t watched = 0, waited_ms = 0;;
       std::this_thread::sleep_for(std::chrono::milliseconds(nap_ms))) {
    const std::uint64_t run = current_run;
    waited_ms = std::exchange(watched, run) == run ? waited_ms + nap_ms : 0;
    if (run == 0) continue;
    check_memory(memory_mb);
    if (waited_ms >= timeout_ms) {
      end_replay(replay_statuses.timeout, {"time-out; -timeout raises the limit\n"});
    }
  }
}

void replay_one(ByteView input, const Replay& replay) {
  static std::uint64_t runs = 0;
  if (replay.max_len != 0) input = input.first(std::min<std::size_t>(input.size(), replay.max_len));
  for (std::uint64_t round = 0; round < replay.rounds; ++round) {
    harness::begin_allocations(replay.memory_mb << 20);
    current_run = ++runs;
    harness::test_one(input);
    if (getpid() != replaying_process) _exit(EXIT_SUCCESS);
    current_run = 0;
    if (replay.check_leaks && harness::has_unfreed_allocations() && harness::has_leaked()) {
      end_replay(replay_statuses.error, {"crash: the harness has leaked memory\n"});
    }
    check_memory(replay.memory_mb);
    harness::begin_allocations(0);
  }
}

}  // namespace

int replay_in_place(int argc, char** argv, std::span<const std::string> files,
                    const Replay& replay) {
  replay_statuses = replay.statuses;
  replaying_process = getpid();
  harness::excusing_leaks([&] { harness::initialise(argc, argv); });
  catch_endings();
  if (replay.sanitizer_status) {
    static const int status = *replay.sanitizer_status;
    harness::on_sanitizer_report([] { _exit(status); });
  }
  std::thread(enforce_limits, replay.timeout_ms, replay.memory_mb).detach();

  if (replay.with_empty_input) {
    fmt::print(stderr, "running the empty input\n");
    replay_one({}, replay);
  }
  for (const std::string& file : files) {
    // Only the reading, so that nothing here catches an exception that the harness lets out.
    Bytes input;
    const int status = exit_status_of(program_name(argc, argv),
                                      [&] { input = read_file(file, Target::largest_max_len); });
    if (status != 0) return status;
    fmt::print(stderr, "running {}\n", printable(file));
    replay_one(input, replay);
  }
  return 0;
}

}  // namespace braid
