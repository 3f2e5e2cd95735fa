// The ways in which a command ends other than by returning, or by an ordinary exception (exit 1).
#pragma once

#include <stdexcept>
#include <string>

namespace braid {

// Something that the user can put right: a flag, a file, the target. The message is one line that
// gives the cause and the fix. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command has done its work, and the user has asked for findings to fail it.
class FailedOnFindings : public std::runtime_error {
 public:
  FailedOnFindings(const std::string& message, int status)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

// Unwinds the running stage when the campaign is over, so that no stage has to check for that.
// Not a std::exception, so that a handler for errors does not swallow it.
struct Stopped {};

}  // namespace braid
