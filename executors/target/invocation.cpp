#include <braid/executors/target/invocation.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/runtime_libraries.hpp>
#include <braid/base/sysroot.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/library/library_search.hpp>
#include <braid/framework/command_line/environment.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view input_marker = "@@";

// Finds the program in the root. `name` is a host path that leads into the root, or the target's
// own name for a file there.
std::optional<std::string> look_up_in(const Sysroot& root, const std::string& name) {
  std::error_code ignored;
  std::vector<std::string> candidates = {name};
  if (name.find('/') == std::string::npos) {
    candidates = {"/bin/" + name, "/sbin/" + name, "/usr/bin/" + name, "/usr/sbin/" + name};
  } else {
    const std::string path = fs::absolute(name);
    for (std::size_t end = path.rfind('/'); end > 0; end = path.rfind('/', end - 1)) {
      if (fs::equivalent(path.substr(0, end), root.folder, ignored)) {
        const auto found = root.resolve(root.folder + path.substr(end), true);
        if (found && fs::exists(*found, ignored)) return found;
      }
    }
  }
  for (const std::string& candidate : candidates) {
    auto found = candidate.starts_with('/') ? root.resolve(candidate, true) : std::nullopt;
    if (found && fs::exists(*found, ignored)) return found;
  }
  return std::nullopt;
}

std::string look_up(const Target& target, const std::string& search_path) {
  const std::string& name = target.command.front();
  if (!target.calls.empty() && name.find('/') == std::string::npos) {
    if (const auto found = library::find_library(target, name)) return *found;
    library::refuse_missing_library(target, name);
  }
  const Sysroot root = Sysroot::at(target.sysroot);
  if (const auto found = root.folder.empty() ? std::nullopt : look_up_in(root, name)) return *found;
  if (name.find('/') != std::string::npos) return name;
  std::error_code ignored;
  for (const std::string& folder : split(search_path, ":")) {
    const fs::path candidate = fs::path(folder) / name;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  }
  if (const auto found = is_library(name) ? library::find_library(target, name) : std::nullopt) {
    library::refuse_without_calls(name, *found);
  }
  refuse(name, fs::is_regular_file(name, ignored)
                   ? fmt::format("is not on PATH; for the file here, write ./{}", printable(name))
                   : "is not on PATH; install it, or give its path");
}

// The loader would only print a warning about a missing library, and go on without it.
std::string checked_preload(const std::string& library) {
  if (library.find('/') == std::string::npos && access(library.c_str(), R_OK) != 0) return library;
  std::string path = fs::absolute(library);
  if (access(path.c_str(), R_OK) != 0) {
    throw UsageError(fmt::format("cannot read the preload {}; check its path", quoted(library)));
  }
  if (path.find_first_of(": ") != std::string::npos) {
    throw UsageError(
        fmt::format("the loader cannot preload {}; move it to a path without a space "
                    "or a colon",
                    quoted(path)));
  }
  return path;
}

std::string with_input_path(std::string argument, const std::string& path) {
  for (std::size_t at = argument.find(input_marker); at != std::string::npos;
       at = argument.find(input_marker, at + path.size())) {
    argument.replace(at, input_marker.size(), path);
  }
  return argument;
}

}  // namespace

Environment Environment::inherited() {
  Environment environment;
  for (char** each = environ; *each != nullptr; ++each) environment.variables.emplace_back(*each);
  return environment;
}

std::optional<std::string> Environment::get(const std::string& name) const {
  for (const std::string& variable : variables) {
    if (variable.starts_with(name + "=")) return variable.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Environment::put(const std::string& assignment) {
  const std::string prefix = assignment.substr(0, assignment.find('=') + 1);
  std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
  variables.push_back(assignment);
}

void refuse(const std::string& program, std::string_view reason) {
  throw UsageError(fmt::format("the target {} {}", quoted(program), reason));
}

std::string find_program(const Target& target) {
  for (const auto& [flag, folder] :
       {std::pair{"--cwd", target.cwd}, {"--sysroot", target.sysroot}}) {
    std::error_code ignored;
    if (!folder.empty() && !fs::is_directory(folder, ignored)) {
      throw UsageError(
          fmt::format("{} {} is not a directory; check its path", flag, quoted(folder)));
    }
  }
  // A stored campaign's program is the one that its own PATH led to.
  const Environment base{target.base_environment.value_or(base_environment())};
  std::string program = look_up(target, base.get("PATH").value_or("/usr/bin:/bin"));
  std::error_code error;
  if (!fs::exists(program, error)) refuse(program, "does not exist; check its path");
  if (!fs::is_regular_file(program)) refuse(program, "is not a file; name the program itself");
  if (!target.calls.empty()) return program;
  if (library::is_only_library(program)) {
    library::refuse_without_calls(target.command.front(), program);
  }
  if (access(program.c_str(), X_OK) != 0) refuse(program, "is not executable; chmod +x it");
  return program;
}

std::vector<std::string> arguments_for(const Target& target, const std::string& program,
                                       const std::string& input_path) {
  std::vector<std::string> arguments;
  arguments.reserve(target.command.size());
  for (const std::string& word : target.command) {
    arguments.push_back(with_input_path(word, input_path));
  }
  if (!target.argv0.empty()) {
    arguments.front() = target.argv0;
  } else if (!target.cwd.empty() && program == target.command.front()) {
    arguments.front() = fs::absolute(program);  // A relative path would no longer lead to it.
  }
  return arguments;
}

Environment environment_for(const Target& target, const std::string& temporary_folder) {
  const Environment own = Environment::inherited();
  Environment environment = target.inherit_env ? own : Environment();
  for (const std::string& assignment : target.base_environment.value_or(base_environment())) {
    environment.put(assignment);
  }
  environment.put("TMPDIR=" + temporary_folder);
  environment.put("PWD=" +
                  (target.cwd.empty() ? fs::current_path() : fs::absolute(target.cwd)).native());
  for (const std::string& name : target.passed_variables) {
    if (const auto value = own.get(name)) environment.put(name + "=" + *value);
  }
  for (const std::string& assignment : target.environment) environment.put(assignment);

  std::vector<std::string> preloads = split(environment.get("LD_PRELOAD").value_or(""), ": ");
  for (const std::string& library : target.preloads) preloads.push_back(checked_preload(library));
  if (!preloads.empty()) environment.put(fmt::format("LD_PRELOAD={}", fmt::join(preloads, ":")));
  return environment;
}

bool may_bind_early(const Target& target) {
  const Environment environment = environment_for(target, {});
  return !environment.get("LD_BIND_LAZY") && !environment.get("LD_BIND_NOW");
}

bool takes_input_on_stdin(const Target& target) {
  return target.file.empty() && target.calls.empty() && target.socket.empty() &&
         std::ranges::none_of(target.command, [](const std::string& word) {
           return word.find(input_marker) != std::string::npos;
         });
}

std::string input_file_name(const Target& target) {
  const bool needs_dot = !target.extension.empty() && !target.extension.starts_with('.');
  return (needs_dot ? "input." : "input") + target.extension;
}

}  // namespace braid::executor_support
