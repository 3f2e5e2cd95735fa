#include <braid/fuzzers/local_program.hpp>

#include <unistd.h>

#include <filesystem>

namespace braid::detail {

std::string prefer_local(const std::string& program) {
  std::error_code missing;
  const bool here = program.find('/') == std::string::npos &&
                    std::filesystem::is_regular_file(program, missing) &&
                    access(program.c_str(), X_OK) == 0;
  return here ? "./" + program : program;
}

}  // namespace braid::detail
