#include <braid/executors/target/diagnosis.hpp>

#include <sys/wait.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/executors/target/withheld_variables.hpp>

namespace braid::executor_support {
namespace {

std::string_view how_to_give_input(const Target& target) {
  if (!target.socket.empty()) return "check that it listens on that socket, or connects to it";
  if (takes_input_on_stdin(target)) {
    return "it was given on standard input; if the target takes a file, put @@ where its name "
           "goes; if its input is an argument, give --fuzz-args LEN in place of that";
  }
  if (!target.calls.empty() && target.file.empty()) {
    return "check the arguments in --call, and whether the library needs another call first";
  }
  if (!target.file.empty()) return "check that --file is the path that it opens";
  return "check its arguments; leave out @@ if it reads standard input, and give --fuzz-args LEN "
         "in its place if the argument itself is the input";
}

// These are the messages of the loaders of glibc, musl and uClibc.
bool lacks_library(std::string_view error_output) {
  return std::ranges::any_of(
      std::array{"cannot open shared object", "wrong ELF class", "Error loading shared library",
                 "can't load library"},
      [&](const char* words) { return error_output.find(words) != std::string_view::npos; });
}

bool cannot_link(std::string_view error_output) {
  return std::ranges::any_of(
      std::array{"symbol lookup error", "not found (required by", "Error relocating"},
      [&](const char* words) { return error_output.find(words) != std::string_view::npos; });
}

}  // namespace

std::chrono::seconds start_limit_for(std::chrono::nanoseconds run_limit) {
  return std::max(std::chrono::seconds(30),
                  std::chrono::ceil<std::chrono::seconds>(10 * run_limit));
}

std::string quote_error_output(std::string_view error_output) {
  constexpr std::size_t longest_quote = 400;
  const std::vector<std::string> lines = split(error_output.substr(0, longest_quote), "\r\n");
  if (lines.empty()) return {};
  return fmt::format("; the target said: {}{}", quoted(fmt::to_string(fmt::join(lines, " | "))),
                     error_output.size() > longest_quote ? "..." : "");
}

std::string how_it_ended(const StartFailure& failure) {
  if (!failure.status) return "ran out of time";
  const int status = *failure.status;
  return WIFSIGNALED(status) ? "died of " + signal_name(WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string explain_start_failure(const Target& target, const StartFailure& failure,
                                  std::chrono::seconds start_limit) {
  const std::string name = quoted(target.command.front());
  const std::string said = quote_error_output(failure.error_output);
  const std::string variables = WithheldVariables(target).advice();
  if (!failure.status) {
    return fmt::format("{} did not read its input within {} s; {}{}{}", name, start_limit.count(),
                       how_to_give_input(target), variables, said);
  }
  const int status = *failure.status;
  if (WIFSTOPPED(status)) {
    return fmt::format("{} was stopped by {} while it started; start again{}", name,
                       signal_name(WSTOPSIG(status)), said);
  }
  if (WIFSIGNALED(status)) {
    return fmt::format(
        "{} died of {} before it read its input; {}{}{}", name, signal_name(WTERMSIG(status)),
        target.calls.empty() ? "check that it runs by itself" : how_to_give_input(target),
        variables, said);
  }
  if (lacks_library(failure.error_output)) {
    const auto& folders = failure.library_folders;
    return fmt::format(
        "{} needs a library that is missing{}; install it, name its folder with --env "
        "LD_LIBRARY_PATH=DIR, or give --sysroot a root that has it{}",
        name, folders.empty() ? "" : printable(fmt::format(" from {}", fmt::join(folders, ", "))),
        said);
  }
  if (cannot_link(failure.error_output)) {
    return fmt::format(
        "{} does not fit one of its libraries; name the folder of the version that it was built "
        "for with --env LD_LIBRARY_PATH=DIR, or give --sysroot a root that has it{}",
        name, said);
  }
  return fmt::format("{} exited with status {} and never read its input; {}{}{}", name,
                     WEXITSTATUS(status), how_to_give_input(target), variables, said);
}

std::string explain_slow_start(const Target& target, std::string_view call) {
  return fmt::format(
      "{} timed out and never read its input; its start-up after the first {} is part of every "
      "run, so raise --timeout ({})",
      quoted(target.command.front()), printable(call), how_to_give_input(target));
}

std::string explain_unread_input(const Target& target, std::string_view error_output) {
  return fmt::format("{} never read its input; {}{}{}", quoted(target.command.front()),
                     how_to_give_input(target), WithheldVariables(target).advice(),
                     quote_error_output(error_output));
}

}  // namespace braid::executor_support
