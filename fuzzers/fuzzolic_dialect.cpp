#include <braid/fuzzers/fuzzolic_dialect.hpp>

#include <algorithm>
#include <filesystem>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/fuzzers/local_program.hpp>

namespace braid {
namespace {

std::string folder_above(const std::string& instance) {
  std::error_code error;
  const std::filesystem::path found = std::filesystem::canonical(instance, error);
  if (error || !std::filesystem::is_directory(found / "queue", error)) {
    throw UsageError("-a takes the folder of an AFL++ instance, such as out/default, but " +
                     quoted(instance) + " has no queue/; start afl-fuzz first");
  }
  return found.parent_path();
}

// The original's long form of -t is also a common flag, which limits one run and still does. If it
// is longer than the solver would take by default, it is the solver's limit too. A shorter one is
// meant for runs, and must not make a seeded campaign depend on the clock.
void let_timeout_extend_solving(Declarations& declarations) {
  constexpr std::uint64_t default_solving_ms = 4000;
  const auto solve_time = std::ranges::find(declarations.options(), "--solve-time",
                                            [](const auto& option) { return option.flag.names; });
  declarations.option({"--timeout", "MS", ""}, [read = solve_time->read](const std::string& text) {
    if (parse_number("--timeout", text) > default_solving_ms) read(text);
  });
}

void declare(Declarations& declarations, Settings& settings) {
  declarations.option(
      {"-a,--afl", "DIR", "Exchange inputs with this AFL++ instance and its siblings"},
      [&settings](const std::string& path) { settings.sync = folder_above(path); });
  declarations.alias({"-t", "MS", ""}, "--solve-time");
  let_timeout_extend_solving(declarations);
  declarations.alias({"-f,--fuzzy", "", ""}, "--solver", [](const auto&) { return "fuzzy"; });
  declarations.alias({"-m,--mixed", "", ""}, "--solver", [](const auto&) { return "cascade"; });
  declarations.alias({"-n,--input-fixed-name", "NAME", ""}, "--file");

  declarations.ignored({"-p,--optimistic-solving", "", "it is on unless you --disable optimistic"});
  declarations.ignored({"-r,--address-reasoning", "", "it is on unless you --disable addresses"});
  declarations.ignored({"-l,--symbolic-models", "", "they are on unless you --disable models"});
  declarations.ignored({"-s,--memory-slice", "", "it is on unless you --disable tables"});
  declarations.ignored({"-k,--keep-run-dirs", "", "a run leaves no files; see braid trace"});
  declarations.ignored({"-d,--debug", "MODE", "braid trace shows one run"});
  declarations.ignored({"--check-input", "", "braid trace --solve does that"});
  declarations.ignored({"--fuzz-expr", "", "braid trace --check tests the expressions"});
}

}  // namespace

Dialect fuzzolic_dialect() {
  return {"fuzzolic", "Concolic execution of a Linux program as shipped, alone or beside AFL++.",
          declare, [](Settings& settings) {
            std::vector<std::string>& command = settings.target.command;
            if (!command.empty()) command.front() = detail::prefer_local(command.front());
          }};
}

}  // namespace braid
