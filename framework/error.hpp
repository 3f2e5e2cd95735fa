// The two ways in which a campaign ends early, besides an ordinary exception (exit 1).
#pragma once

#include <stdexcept>

namespace braid {

// Something that the user can put right: a flag, a file, the target. The message is one line that
// gives the cause and the fix. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Unwinds the running stage when the campaign is over, so that no stage has to check for that.
// Not a std::exception, so that a handler for errors does not swallow it.
struct Stopped {};

}  // namespace braid
