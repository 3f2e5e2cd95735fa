#include <braid/executors/target/script.hpp>

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include <braid/base/interpreter_line.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

std::optional<InterpreterLine> first_line_of(const std::string& file) {
  std::array<char, InterpreterLine::max_size> start{};
  std::ifstream(file, std::ios::binary).read(start.data(), start.size());
  return InterpreterLine::of({start.data(), start.size()});
}

bool can_execute(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) && access(file.c_str(), X_OK) == 0;
}

// The path by which the interpreter finds the script.
std::string name_of_script(const Target& target, const std::string& program, const Sysroot& root) {
  const std::string absolute = fs::absolute(program);
  if (const auto inside = root.inside(absolute)) return std::string(*inside);
  // A stored campaign that is replayed from elsewhere keeps the name that the script had.
  std::error_code absent;
  if (fs::equivalent(fs::path(target.cwd) / target.argv0, program, absent)) return target.argv0;
  return target.cwd.empty() ? program : absolute;
}

// `env` would fail by itself, but in words that seem to be about the input.
void check_command_of_env(const Target& target, const std::string& script,
                          const InterpreterLine& line) {
  const std::string& name = line.argument;
  const bool is_plain_name =
      !name.empty() && !name.starts_with('-') && name.find_first_of("=/") == std::string::npos;
  if (!line.interpreter.ends_with("/env") || !is_plain_name || !target.sysroot.empty()) return;
  const std::string path = environment_for(target, {}).get("PATH").value_or("/usr/bin:/bin");
  for (const std::string& folder : split(path, ":")) {
    if (can_execute(fs::path(target.cwd) / folder / name)) return;
  }
  refuse(script, fmt::format("is a script for {}, which is not on PATH; install it, or put its "
                             "path before the script's",
                             quoted(name)));
}

std::string find_interpreter(const Target& target, const std::string& script,
                             const InterpreterLine& line, const Sysroot& root) {
  const std::string& name = line.interpreter;
  if (name.empty()) refuse(script, "names no interpreter after its #!; put one before the script");
  if (name.ends_with('\r') || (name.ends_with("/env") && line.argument.ends_with('\r'))) {
    refuse(script, "has a carriage return in its #! line; convert it to Unix line endings");
  }
  const std::string found = name.starts_with('/')
                                ? root.resolve(name, true).value_or("")
                                : fs::absolute(fs::path(target.cwd) / name).native();
  if (can_execute(found)) {
    check_command_of_env(target, script, line);
    return found;
  }
  std::error_code absent;
  const std::string problem =
      fs::exists(found, absent) ? "is not an executable file; chmod +x it, or correct the #! line"
      : root.sealed() ? fmt::format("is not in {}; give --sysroot the folder that is its /",
                                    quoted(root.folder))
                      : "is missing; install it, or put another interpreter before the script";
  refuse(script, fmt::format("is a script for {}, which {}", quoted(name), problem));
}

}  // namespace

Executable executable_for(const Target& target, const std::string& program, const Sysroot& root,
                          const std::string& input_path) {
  Executable executable{fs::absolute(program), arguments_for(target, program, input_path), {}};
  std::string name = name_of_script(target, program, root);
  while (const std::optional<InterpreterLine> line = first_line_of(executable.binary)) {
    if (std::ssize(executable.scripts) == InterpreterLine::max_scripts) {
      refuse(program, "is a script whose #! lines never lead to a binary; correct them");
    }
    executable.scripts.push_back(executable.binary);
    line->apply(name, executable.arguments);
    name = line->interpreter;
    executable.binary = find_interpreter(
        target, executable.scripts.size() == 1 ? program : executable.binary, *line, root);
  }
  return executable;
}

std::string find_binary(const Target& target) {
  const std::string program = find_program(target);
  Sysroot root = Sysroot::at(target.sysroot);
  root.shared = {"/"};
  return executable_for(target, program, root, {}).binary;
}

}  // namespace braid::executor_support
