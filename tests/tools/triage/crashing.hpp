// Runs the programs of tests/tools/triage/targets, and names the frames of their crashes.
#pragma once

#include <braid/binary/module_file.hpp>

#include "replay/replayer.hpp"
#include "support/targets.hpp"

namespace braid::test {

inline const Words all_cpus = {"x86_64", "i386", "thumb", "arm", "aarch64", "mips", "mips16"};

[[nodiscard]] std::string triage_target(const std::string& cpu, const std::string& name);

// The stripped program runs, and its twin with symbols gives the names.
class Crashing {
 public:
  explicit Crashing(const std::string& program, Target target = {});

  [[nodiscard]] Replayer::Run run(std::string_view input);

  // The test fails unless it crashes.
  [[nodiscard]] Crash crash(std::string_view input);

  // Without a suffix such as ".cold". Empty if the place is in another module.
  [[nodiscard]] std::string function_at(CodeLocation location) const;

  // The program's own frames, as "inner outer main".
  [[nodiscard]] std::string functions_of(const Stack& stack) const;

 private:
  std::string name_;
  Replayer runner_{Replayer::Emulate::always};
  binary::ModuleFile twin_;
};

}  // namespace braid::test
