#include <braid/fuzzers/fuzzolic_dialect.hpp>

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

// The original Fuzzolic uses --timeout for solving, and Braid uses it for one run of the target. So
// a value above the solver's default limit sets both. A smaller one is meant for runs, and leaves
// the solver alone, so that a seeded campaign does not depend on the clock.
void let_timeout_extend_solving(Declarations& declarations) {
  constexpr std::uint64_t default_solving_ms = 4000;
  declarations.option({"--timeout", "MS", ""}, [&declarations](const std::string& text) {
    if (parse_number("--timeout", text) > default_solving_ms)
      declarations.give("--solve-time", text);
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
