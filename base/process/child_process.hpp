// The owner of a child process.
//
// A child that has ended stays a zombie until its owner is destroyed. Until then its id cannot come
// to mean another process or group, so a signal is always safe to send.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <braid/base/files.hpp>
#include <braid/base/process/string_array.hpp>

namespace braid {

// Both ends are closed on exec.
struct Pipe {
  // Throws std::system_error with the message `failure`.
  explicit Pipe(const char* failure);

  UniqueFd reader;
  UniqueFd writer;
};

class ChildProcess {
 public:
  // The functions that take these throw std::system_error if there is no room for a process.
  struct Options {
    std::string failure;   // The message for that case, such as "cannot start the target".
    int death_signal = 0;  // The child gets this when its parent dies, even by SIGKILL.
  };

  // A command for /bin/sh. By default it inherits the environment, descriptors and process group.
  struct Script {
    std::string text;
    std::vector<std::string> arguments{};  // $1, $2 and so on.
    std::optional<int> input_fd{};
    std::optional<int> output_fd{};
    std::optional<pid_t> group{};
    bool bare = false;  // It gets no variable, and no descriptor but standard input.
  };

  // The child exits with what `body` returns. An exception ends it with std::terminate.
  [[nodiscard]] static ChildProcess run(const Options& options, const std::function<int()>& body);

  // The child calls `prepare` and executes the program. If either fails, it prints the failure's
  // message and exits with 1.
  [[nodiscard]] static ChildProcess execute(const Options& options, const std::string& program,
                                            const StringArray& arguments,
                                            const StringArray& environment,
                                            const std::function<bool()>& prepare);

  // Returns twice: in the child, with nothing. The child must leave by _exit or exec.
  [[nodiscard]] static std::optional<ChildProcess> fork(const Options& options);

  // Does not copy this process's memory. Returns nothing if the shell cannot be started.
  [[nodiscard]] static std::optional<ChildProcess> shell(const Script& script);

  ChildProcess(ChildProcess&& other) noexcept : pid_(std::exchange(other.pid_, 0)) {}
  ChildProcess& operator=(ChildProcess other) noexcept {
    std::swap(pid_, other.pid_);
    return *this;
  }
  // Kills the child if it still runs, and reaps it.
  ~ChildProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool has_ended() const;

  // The wait status of a child that has ended. It is lost if SIGCHLD is ignored.
  [[nodiscard]] std::optional<int> status() const;
  // The same, but a child that is stopped has a status too.
  [[nodiscard]] std::optional<int> status_or_stop() const;

  void wait() const;
  // Returns whether the child has ended.
  bool wait_for(std::chrono::milliseconds time) const;

  void signal(int number) const;
  // Signals the process group that the child leads or has led.
  void signal_group(int number) const;

 private:
  explicit ChildProcess(pid_t pid) : pid_(pid) {}

  pid_t pid_;
};

}  // namespace braid
