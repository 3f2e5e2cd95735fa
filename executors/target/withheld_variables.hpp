// The user's variables that a target does not get, and advice when it seems to want one. The advice
// gives names, and never a value.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <braid/framework/session.hpp>

namespace braid::executor_support {

class WithheldVariables {
 public:
  explicit WithheldVariables(const Target& target);

  // Warns of withheld variables whose names occur in the target's code, or in a file among its
  // arguments.
  void look_in_files(const Session& session, std::span<const std::string> code_files) const;

  // Warns if the target has looked up this name, and the variable is withheld.
  void note_request(const Session& session, std::string_view name) const;

  // For the end of a message about a target that does not start. Empty if nothing is withheld.
  [[nodiscard]] std::string advice() const;

 private:
  std::vector<std::string> names_;
};

// Whether the file is the loader, or the runtime of C, C++ or a sanitizer. Their strings say
// nothing about a program.
[[nodiscard]] bool is_system_library(const std::string& path);

}  // namespace braid::executor_support
