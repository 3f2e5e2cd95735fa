// Runs inputs one at a time, as `braid fuzz` would: through the target's fork server if it has one,
// and otherwise in the emulator.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

class Replayer {
 public:
  struct Run : Execution {
    Coverage coverage;  // Valid until the next run.
  };

  Replayer();
  ~Replayer();

  // Declares -Q and the executors' own options.
  void declare(Declarations& declarations);

  // Throws UsageError if the target cannot be used.
  void start(const Target& target);
  void stop();

  // Throws Stopped once the user has asked to stop.
  Run run(ByteView input);

  // With ample time, and without coverage.
  Execution run_fresh(ByteView input);

  // Throws UsageError if no run so far has read its input.
  void verify();

  // The files whose edges count, of those loaded so far. A fork server does not say.
  [[nodiscard]] std::vector<std::string> covered_files() const;

 private:
  struct Running;

  bool emulate_ = false;
  std::map<std::string, std::string> flags_;
  std::unique_ptr<Running> running_;
};

}  // namespace braid
