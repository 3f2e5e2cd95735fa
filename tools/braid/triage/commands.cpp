#include "triage/commands.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/command_line/environment.hpp>

#include "triage/peer_script.hpp"

namespace braid {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string joined(const Words& words) { return fmt::to_string(fmt::join(words, " ")); }

std::string in_directory(const fs::path& directory, const std::string& command) {
  return fmt::format("(cd {} && {})", shell_word(directory.native()), command);
}

std::string name_of_variable(const std::string& variable) {
  return variable.substr(0, variable.find('='));
}

// The campaign's variables whose values differ in the current shell, as NAME=VALUE.
Words recorded_changes(const Target& target) {
  const Words current = base_environment();
  Words changes = target.base_environment.value_or(Words());
  std::erase_if(changes, [&](const std::string& variable) {
    return std::ranges::count(current, variable) > 0 ||
           std::ranges::count(target.passed_variables, name_of_variable(variable)) > 0;
  });
  return changes;
}

// "env -u NAME", if this shell has ordinary variables that the campaign had not.
Words removals_for(const Target& target) {
  Words words;
  const executor_support::Environment wanted = executor_support::environment_for(target, {});
  for (const std::string& variable : base_environment()) {
    if (wanted.get(name_of_variable(variable))) continue;
    if (words.empty()) words.emplace_back("env");
    words.push_back("-u " + shell_word(name_of_variable(variable)));
  }
  return words;
}

Words flags_of(const Target& target, const Finding& finding) {
  Words flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    // A value that starts with a dash could pass for a flag.
    if (!value.empty()) {
      flags.push_back(fmt::format("{}{}{}", flag, value[0] == '-' ? '=' : ' ', shell_word(value)));
    }
  };
  // A fork server sees neither errors on the heap nor crashes of children.
  const bool checks_heap = target.check_heap || finding.is_silent;
  if ((checks_heap || finding.in_child) && has_fork_server(target)) flags.emplace_back("-Q");
  if (checks_heap) flags.emplace_back("--check-heap");
  if (finding.passed_heap_errors > 0)
    add("--pass-heap-errors", std::to_string(finding.passed_heap_errors));
  const std::uint64_t limit_ms =
      finding.kind == FindingKind::hang ? target.time_limit_ms() : target.ample_time_ms();
  add("--timeout", std::to_string(std::max(limit_ms, target.long_sleep_ms)));
  if (target.memory_mb) add("--memory", std::to_string(*target.memory_mb));
  if (target.max_len > Target{}.max_len) add("--max-len", std::to_string(target.max_len));
  add("--file", target.file);
  add("--extension", target.extension);
  add("--socket", target.socket);
  add("--call", target.calls);
  for (const Words& list :
       {recorded_changes(target), target.passed_variables, target.environment}) {
    for (const std::string& each : list) add("--env", each);
  }
  if (target.inherit_env) flags.emplace_back("--inherit-env");
  for (const auto status : target.crash_exit_codes)
    add("--crash-exit-code", std::to_string(status));
  for (const std::string& each : target.preloads) add("--preload", each);
  add("--argv0", target.argv0);
  add("--cwd", target.cwd);
  add("--sysroot", target.sysroot);
  add("--fuzz-args", fmt::to_string(fmt::join(target.fuzzed_arguments, ",")));
  if (target.optional_arguments) flags.emplace_back("--optional-args");
  for (const std::string& each : target.writable) add("--allow-write", each);
  if (target.allow_network) flags.emplace_back("--allow-network");
  if (target.no_containment) flags.emplace_back("--no-containment");
  return flags;
}

executor_support::Environment without_passed(Target target) {
  target.passed_variables.clear();
  target.inherit_env = false;
  return executor_support::environment_for(target, {});
}

std::optional<Words> assignments_of(const Target& target, FindingKind kind) {
  Words variables = recorded_changes(target);
  variables.insert(variables.end(), target.environment.begin(), target.environment.end());
  // Left to itself, a sanitizer exits after its report, or even goes on.
  for (const char* name : {"ASAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (kind != FindingKind::sanitizer) break;
    const std::string given = without_passed(target).get(name).value_or("");
    variables.push_back(fmt::format("{}={}{}halt_on_error=1:abort_on_error=1", name, given,
                                    given.empty() ? "" : ":"));
  }
  if (!target.preloads.empty()) {
    variables.push_back("LD_PRELOAD=" + without_passed(target).get("LD_PRELOAD").value_or(""));
  }
  for (std::string& variable : variables) {
    const std::string name = name_of_variable(variable);
    if (!consists_of(name, "_") || std::isdigit(name[0]) != 0) return std::nullopt;
    variable = fmt::format("{}={}", name, shell_word(variable.substr(name.size() + 1)));
  }
  return variables;
}

// Quotes an argument, with `input` in place of "@@". `input` is already quoted.
std::string with_input(std::string_view argument, const std::string& input) {
  std::string word;
  for (std::size_t at = argument.find("@@"); at != std::string_view::npos;
       at = argument.find("@@")) {
    word += (at > 0 ? shell_word(argument.substr(0, at)) : "") + input;
    argument.remove_prefix(at + 2);
  }
  return argument.empty() && !word.empty() ? word : word + shell_word(argument);
}

}  // namespace

std::string emulator_command(const Target& target, const fs::path& input, const Finding& finding) {
  std::error_code no_proc;
  const fs::path braid = fs::read_symlink("/proc/self/exe", no_proc).replace_filename("braid");
  Words words = removals_for(target);
  words.insert(words.end(),
               {shell_word(braid.native()), "run --show-output -i", shell_word(input.native())});
  std::ranges::move(flags_of(target, finding), std::back_inserter(words));
  words.emplace_back("--");
  std::ranges::transform(target.command, std::back_inserter(words), shell_word);
  return in_directory(fs::current_path(), joined(words));
}

std::optional<std::string> native_command(const Target& target, const fs::path& input,
                                          FindingKind kind, bool on_copy,
                                          const std::optional<SocketEndpoint>& socket) {
  std::optional<Words> words = assignments_of(target, kind);
  if (!words) return std::nullopt;
  const Words removals = removals_for(target);
  words->insert(words->begin(), removals.begin(), removals.end());

  std::string file = shell_word(input.native());
  std::string preparation;
  const bool on_stdin = executor_support::takes_input_on_stdin(target);
  if (socket) {
    const bool needs_env = removals.empty() && !words->empty();
    preparation =
        fmt::format("{} {} {}", peer_script(*socket, kind), file, needs_env ? "env " : "");
  } else if (!target.file.empty()) {
    const std::string fixed = shell_word(fs::absolute(target.file).native());
    preparation = fmt::format("cp --backup=numbered {} {} && ", std::exchange(file, fixed), fixed);
  } else if (on_copy || (!on_stdin && !target.extension.empty())) {
    preparation = fmt::format("input=$(mktemp -d)/{} && cp {} \"$input\" && ",
                              shell_word(executor_support::input_file_name(target)),
                              std::exchange(file, "\"$input\""));
  }

  if (!target.argv0.empty()) {
    words->push_back("bash -c 'exec -a \"$0\" \"$@\"' " + shell_word(target.argv0));
  }
  words->push_back(
      shell_word(fs::absolute(executor_support::find_program(target)).lexically_normal().native()));
  for (const std::string& argument : std::span(target.command).subspan(1)) {
    words->push_back(with_input(argument, file));
  }
  if (!socket) words->push_back("< " + (on_stdin ? file : "/dev/null"));
  return in_directory(target.cwd.empty() ? fs::current_path() : fs::absolute(target.cwd),
                      preparation + joined(*words));
}

}  // namespace braid
