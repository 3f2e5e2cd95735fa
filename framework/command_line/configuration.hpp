// A fuzzer's options, and the settings that its command line has chosen with them.
#pragma once

#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/dialect.hpp>
#include <braid/framework/settings.hpp>

namespace braid::framework {

struct Configuration {
  // Declares the options that all fuzzers share. The parts then add theirs.
  explicit Configuration(std::string program);
  Configuration(const Configuration&) = delete;  // The declarations refer to the settings.
  Configuration& operator=(const Configuration&) = delete;

  // Returns false if there is nothing to fuzz, as after --help. Throws UsageError.
  [[nodiscard]] bool read(int argc, const char* const* argv, const Dialect& dialect);

  std::string name;
  Declarations declarations;
  Settings settings;
  std::vector<std::string> command_line;  // Without secrets, so it may be stored.
  std::vector<std::string> own_command;   // The same, with the path of this program.
  bool is_libfuzzer = false;              // The target is a libFuzzer harness in this program.
};

}  // namespace braid::framework
