#include "ablate/running/commands.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/process/isolation.hpp>
#include <braid/base/text.hpp>

#include "ablate/running/reaper.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A fuzzer's own clock starts a little after ours. What it finds too late is not counted anyway.
constexpr auto clock_slack = 1s;
// After SIGINT a fuzzer needs time to write its statistics and free its shared memory.
constexpr auto time_to_finish = 5s;
constexpr auto time_to_abandon = 1s;

void set_variables(const Words& variables) {
  for (const std::string& variable : variables) {
    const std::size_t sign = variable.find('=');
    setenv(variable.substr(0, sign).c_str(), variable.substr(sign + 1).c_str(), 1);
  }
}

// Removes escape sequences and leading spaces.
std::string plain(std::string_view line) {
  std::string text;
  bool in_sequence = false;
  for (const char each : line) {
    if (!in_sequence && each != '\x1b' && (each != ' ' || !text.empty())) text += each;
    in_sequence = each == '\x1b' || (in_sequence && isalpha(static_cast<unsigned char>(each)) == 0);
  }
  return text;
}

// The line of a log that is likeliest to say what went wrong.
std::string last_words(const fs::path& log) {
  std::string tail(2048, '\0');
  const UniqueFd file(open(log.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t start = std::max<off_t>(lseek(file.get(), 0, SEEK_END) - std::ssize(tail), 0);
  tail.resize(static_cast<std::size_t>(
      std::max<ssize_t>(pread(file.get(), tail.data(), tail.size(), start), 0)));
  std::string last;
  for (const std::string& line : split(tail, "\r\n")) {
    const std::string text = plain(line);
    if (!text.empty()) last = text;
    // AFL++ follows these with a place in its own source.
    if (text.find("PROGRAM ABORT") != text.npos || text.find("SYSTEM ERROR") != text.npos) break;
  }
  return printable(last);
}

class Process {
 public:
  Process(const Launch& launch, fs::path log) : launch_(&launch), log_(std::move(log)) {}

  void start_when_ready() {
    std::error_code absent;
    if (started() || !(launch_->after.empty() || fs::exists(launch_->after, absent))) return;
    child_ = ChildProcess::run({"cannot start " + name(), SIGKILL}, [this] {
      const int log = open(log_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
      bind_to_cores(launch_->cores);
      set_variables(launch_->environment);
      if (dup2(log, STDERR_FILENO) >= 0 && isolate_child("/dev/null", log, log)) {
        execv(launch_->program.c_str(), StringArray(launch_->words).get());
      }
      std::perror("cannot run it");
      return 127;
    });
  }

  // It is reaped at once, because its peers may test whether its id is still in use.
  [[nodiscard]] bool ended() {
    if (child_) status_ = child_->status();
    if (status_) child_.reset();
    return status_.has_value();
  }
  [[nodiscard]] bool running() { return started() && !ended(); }

  void ask_to_stop() {
    if (running()) child_->signal_group(SIGINT);
  }

  [[nodiscard]] std::string failure() {
    if (!ended() || *status_ == 0) return {};
    const std::string said = last_words(log_);
    return fmt::format("{} {}{}{}", name(),
                       WIFSIGNALED(*status_) ? "died of " + signal_name(WTERMSIG(*status_))
                                             : fmt::format("exited with {}", WEXITSTATUS(*status_)),
                       said.empty() ? "" : ": ", said);
  }

  [[nodiscard]] std::string failure_to_start() const {
    if (started()) return {};
    return fmt::format("{} never started, because {} did not appear", name(),
                       quoted(launch_->after));
  }

 private:
  [[nodiscard]] bool started() const { return child_ || status_; }
  [[nodiscard]] std::string name() const { return quoted(launch_->words.front()); }

  const Launch* launch_;
  fs::path log_;
  std::optional<ChildProcess> child_;
  std::optional<int> status_;
};

// Returns the first failure, if there is one.
std::string watch(std::vector<Process>& processes, std::optional<std::uint64_t> seconds,
                  const Interrupt& interrupt) {
  const Clock::time_point start = Clock::now();
  for (; !interrupt.requested(); std::this_thread::sleep_for(poll_period)) {
    for (Process& process : processes) process.start_when_ready();
    const bool over = std::ranges::none_of(processes, &Process::running) ||
                      (seconds ? Clock::now() - start > std::chrono::seconds(*seconds) + clock_slack
                               : processes.front().ended());
    for (Process& process : processes) {
      if (std::string failure = process.failure(); !failure.empty()) return failure;
    }
    if (over) break;
  }
  for (const Process& process : processes) {
    if (std::string failure = process.failure_to_start(); !failure.empty()) return failure;
  }
  return {};
}

}  // namespace

void run_commands(const CommandSet& commands, const Interrupt& interrupt) {
  const auto& [launches, logs, seconds] = commands;
  std::vector<Process> processes;
  processes.reserve(launches.size());
  for (std::size_t index = 0; index < launches.size(); ++index) {
    processes.emplace_back(launches[index],
                           logs / (index == 0 ? "log" : fmt::format("log{}", index + 1)));
  }
  const std::string failure = watch(processes, seconds, interrupt);

  for (Process& process : processes) process.ask_to_stop();
  const Clock::time_point asked = Clock::now();
  while (std::ranges::any_of(processes, &Process::running) &&
         Clock::now() - asked < (interrupt.requested() ? time_to_abandon : time_to_finish)) {
    std::this_thread::sleep_for(poll_period);
  }
  processes.clear();
  end_descendants();
  if (interrupt.requested()) throw Stopped{};
  if (!failure.empty()) throw std::runtime_error(failure);
}

void adopt_environment(const Words& variables) {
  clearenv();
  set_variables(variables);
}

void bind_to_cores(std::span<const std::size_t> cores) {
  cpu_set_t only{};
  for (const std::size_t core : cores) CPU_SET(core, &only);
  if (!cores.empty()) sched_setaffinity(0, sizeof only, &only);
}

}  // namespace braid::ablate
