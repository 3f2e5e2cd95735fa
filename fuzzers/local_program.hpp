// To Eclipser and Fuzzolic, the name of the target is a path even without a slash.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

namespace braid::detail {

// "./NAME" if the current folder has such a program. Otherwise the name, for a search of PATH.
[[nodiscard]] inline std::string prefer_local(const std::string& program) {
  std::error_code missing;
  const bool here = program.find('/') == std::string::npos &&
                    std::filesystem::is_regular_file(program, missing) &&
                    access(program.c_str(), X_OK) == 0;
  return here ? "./" + program : program;
}

}  // namespace braid::detail
