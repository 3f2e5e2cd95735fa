// Runs a program, as a user would, and collects what it printed.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace braid::test {

using Words = std::vector<std::string>;

[[nodiscard]] Words operator+(Words left, const Words& right);

struct Finished {
  int status = 0;  // The exit status, or minus the signal.
  std::string out;
  std::string err;
};

// A running command. The destructor kills it unless `wait` has been called.
class Command {
 public:
  explicit Command(const Words& words, const std::filesystem::path& cwd = {});
  ~Command();
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] std::string err_so_far() const { return contents_of(streams_ / "err"); }
  Finished wait();

 private:
  TempDir streams_;
  pid_t pid_;
};

Finished run_command(const Words& words, const std::filesystem::path& cwd = {});

// The live processes whose command line holds this text, in order of their ids.
[[nodiscard]] std::vector<pid_t> processes_with(std::string_view text);

// Waits until the condition holds, and returns whether it did. It gives up only after three
// minutes, so that a busy machine does not fail a test.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

// The path of one of Braid's own programs.
[[nodiscard]] std::string program(std::string_view name);

}  // namespace braid::test
