#include <braid/framework/command_line/command_line.hpp>

#include <algorithm>
#include <filesystem>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/shell.hpp>

namespace braid {
namespace {

using Words = std::vector<std::string>;

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(bool holds_target) : holds_target_(holds_target) { column_width(28); }

  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    if (holds_target_) return fmt::format("Usage: {} [OPTIONS] [-- HARNESS_ARGS]\n", name);
    return fmt::format(
        "Usage: {} [OPTIONS] -- PROGRAM [ARGS]\n\n"
        "@@ in ARGS stands for the input file. Without it, the input is standard input.\n",
        name);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_max() > 0 ? " " + option->get_type_name() : "";
  }

 private:
  bool holds_target_;
};

Words part_names(const Declarations& declarations) {
  Words names;
  for (const auto& part : declarations.switches()) names.push_back(part.slot->name);
  return names;
}

}  // namespace

std::optional<Words> read_command_line(int argc, const char* const* argv, const Dialect& dialect,
                                       const Declarations& declarations) {
  const std::string name = dialect.name.empty() ? program_name(argc, argv) : dialect.name;
  CLI::App app(dialect.summary, name);
  app.formatter(std::make_shared<HelpFormatter>(dialect.holds_target));
  app.prefix_command();  // The first word that is no option starts the target's command.
  for (const auto& option : declarations.options()) framework::add_option(app, option);
  framework::add_shell_options(app);

  const Words words(argv + std::min(argc, 1), argv + argc);
  if (!words.empty() && words.front() == framework::complete_flag) {
    fmt::print("{}",
               framework::complete(app, std::span(words).subspan(1), part_names(declarations)));
    return std::nullopt;
  }
  const auto separator = std::ranges::find(words, "--");
  if (!framework::parse(app, {words.begin(), separator})) return std::nullopt;

  Words command = app.remaining();
  if (!command.empty() && (dialect.holds_target || command.front().starts_with('-'))) {
    throw UsageError(
        fmt::format("there is no option {}; see {} --help", quoted(command.front()), name));
  }
  // A "--" after the start of the target's command is the target's own.
  const bool ours = command.empty() && separator != words.end();
  command.insert(command.end(), ours ? separator + 1 : separator, words.end());
  if (dialect.holds_target) command.insert(command.begin(), name);
  return command;
}

std::string program_name(int argc, const char* const* argv) {
  return argc > 0 ? std::filesystem::path(argv[0]).filename() : "braid";
}

int exit_status_of(const std::string& program, const std::function<void()>& body) {
  const auto fail = [&](const std::exception& error, int status) {
    // Unlike fmt::print, this does not throw if standard error is on the disk that is full.
    std::fputs(fmt::format("{}: {}\n", program, error.what()).c_str(), stderr);
    return status;
  };
  int status = 0;
  try {
    body();
  } catch (const Stopped&) {
    status = 0;
  } catch (const FailedOnFindings& verdict) {
    std::fflush(stdout);  // So that the verdict comes last.
    status = fail(verdict, verdict.status());
  } catch (const UsageError& error) {
    return fail(error, 2);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  return fail(std::system_error(errno, std::generic_category(), "cannot write standard output"), 1);
}

}  // namespace braid
