#include <braid/framework/command_line/shell.hpp>

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>

namespace braid::framework {
namespace {

using Words = std::vector<std::string>;

struct Script {
  std::string_view shell;
  std::string_view text;
};

constexpr Script scripts[] = {
#include "completion_scripts.inc"
};

// The option that `word` names, if a value follows it.
const CLI::Option* option_with_value(const CLI::App& app, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? app.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_expected_max() > 0 ? option : nullptr;
}

std::string offer(const std::string& word, std::string_view typed, std::string_view help = {}) {
  if (!word.starts_with(typed)) return {};
  return printable(word) + (help.empty() ? "" : "\t" + printable(help)) + "\n";
}

std::string complete_option(const CLI::App& app, std::string_view typed) {
  std::string answer = "words\n";
  for (const CLI::Option* option : app.get_options()) {
    const std::string& help = option->get_description();
    for (const std::string& name : option->get_snames()) answer += offer("-" + name, typed, help);
    for (const std::string& name : option->get_lnames()) answer += offer("--" + name, typed, help);
  }
  return answer;
}

// The value starts at `start` in `typed`.
std::string complete_value(const CLI::Option& option, const std::string& typed, std::size_t start,
                           const Words& parts) {
  Words choices = split(option.get_type_name(), "|");
  const auto has = [&](std::string_view name) { return std::ranges::count(choices, name) > 0; };
  if (has("FILE") || has("PATH") || has("LIB") || has("PROGRAM")) return "files\n";
  if (has("DIR")) return "directories\n";

  std::erase_if(choices, [](const std::string& name) { return name[0] < 'a' || name[0] > 'z'; });
  if (option.check_lname("disable")) {
    choices = parts;
    start = std::max(start, typed.rfind(',') + 1);
  }
  std::string answer = "words\n";
  for (const std::string& choice : choices) answer += offer(typed.substr(0, start) + choice, typed);
  return answer;
}

}  // namespace

std::string version_line(std::string_view program) {
  return fmt::format("{} (Braid) " BRAID_VERSION, printable(program));
}

std::string completion_script(std::string_view shell, std::string_view program) {
  const Script* script = std::ranges::find(scripts, shell, &Script::shell);
  if (script == std::end(scripts)) {
    throw UsageError(fmt::format("--completion takes bash, zsh or fish, not {}", quoted(shell)));
  }
  if (!program.empty() && !consists_of(program, "_-.+")) {
    throw UsageError(fmt::format(
        "a shell script cannot name the program {}; rename it with letters, digits, _ and -",
        quoted(program)));
  }
  constexpr std::string_view marker = "@program@";
  std::string text(script->text);
  for (std::size_t at = 0; (at = text.find(marker, at)) != std::string::npos;) {
    text.replace(at, marker.size(), program);
  }
  return text;
}

void add_option(CLI::App& app, const Declarations::Option& declared) {
  const Flag& flag = declared.flag;
  CLI::Option* option = nullptr;
  if (flag.value.empty()) {
    option = app.add_flag_callback(flag.names, [&declared] { declared.read({}); }, flag.help);
  } else {
    const auto read_each = [&declared](const CLI::results_t& values) {
      std::ranges::for_each(values, declared.read);
      return true;
    };
    option = app.add_option(flag.names, read_each, flag.help)->type_name(flag.value)->take_all();
  }
  if (!declared.group.empty()) option->group(declared.group);
}

void add_shell_options(CLI::App& app) {
  const auto finish_with = [](const std::string& text) {
    fmt::print("{}", text);
    throw CLI::Success();
  };
  const std::string name = app.get_name();
  if (app.get_option_no_throw("--version") == nullptr) {
    const auto print = [=] { finish_with(version_line(name) + "\n"); };
    app.add_flag_callback("--version", print, "Print the version");
  }
  if (app.get_option_no_throw("--completion") == nullptr) {
    const auto print = [=](const CLI::results_t& shells) {
      // A subcommand is completed through its program.
      const bool subcommand = name.starts_with("braid ");
      finish_with(completion_script(shells.front(), subcommand ? "braid" : name));
      return true;
    };
    app.add_option("--completion", print, "Print a script that completes this command")
        ->type_name("bash|zsh|fish");
  }
}

bool parse(CLI::App& app, std::span<const std::string> words) try {
  app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  return true;
} catch (const CLI::CallForHelp&) {
  fmt::print("{}", app.help());
  return false;
} catch (const CLI::Success&) {
  return false;
} catch (const CLI::ParseError& error) {
  throw UsageError(fmt::format("{}; see {} --help", printable(error.what()), app.get_name()));
}

std::string complete(const CLI::App& app, std::span<const std::string> words, const Words& parts) {
  const std::string typed = words.empty() ? "" : words.back();
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string& word = words[index];
    const bool last = index + 2 == words.size();
    if (word == "--" && last) return "commands\n";
    if (word == "--" || !word.starts_with('-')) return "files\n";  // The target's arguments.
    if (const CLI::Option* option = option_with_value(app, word)) {
      if (last) return complete_value(*option, typed, 0, parts);
      ++index;
    }
  }
  if (!typed.empty() && !typed.starts_with('-') && app.get_prefix_command()) return "commands\n";

  const std::size_t equals = typed.find('=');
  const CLI::Option* option =
      equals == std::string::npos ? nullptr : option_with_value(app, typed.substr(0, equals));
  return option != nullptr ? complete_value(*option, typed, equals + 1, parts)
                           : complete_option(app, typed);
}

}  // namespace braid::framework
