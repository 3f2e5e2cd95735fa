#include "options.hpp"

#include <algorithm>
#include <charconv>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <braid/framework/command_line/shell.hpp>

namespace braid::fuzzy_sat {
namespace {

constexpr auto description =
    "Solves the branch queries of a concolic run by mutating the input that made them.";

constexpr auto footer =
    R"(Each (assert (and BRANCH PATH...)) in the file is one query, over the bytes k!0, k!1...
A file with other variables is a standard problem, whose model is printed as SMT-LIB.

Examples:
  fuzzy-sat -q trace.smt2 -s input.bin -o answers
  fuzzy-sat -q problem.smt2)";

// CLI11 would read -1 as a huge number, and 010 as eight.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || *end != '\0' || value < least || value > most) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
    }
    text = std::to_string(value);
    return {};
  };
  return {check, ""};
}

std::vector<std::string> parts_of(const Options& options) {
  if (options.solver == "z3") return {};
  return options.solver == "fuzzy" ? options.cascade.fuzzy.parts() : options.cascade.parts();
}

void check_parts(const Options& options) {
  const auto parts = parts_of(options);
  for (const std::string& name : options.cascade.fuzzy.disabled) {
    if (std::ranges::count(parts, name) > 0) continue;
    throw UsageError(fmt::format("--disable: the solver '{}' has no part named '{}'; it has {}",
                                 options.solver, name,
                                 parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "))));
  }
}

struct Z3Limits {
  std::optional<std::uint32_t> work, milliseconds, memory_mib;

  void apply_to(solvers::Z3Options& z3) const {
    z3.max_work = work.value_or(z3.max_work);
    z3.max_memory_mib = memory_mib.value_or(z3.max_memory_mib);
    if (milliseconds) z3.max_time = std::chrono::milliseconds{*milliseconds};
  }
};

void add_limits(CLI::App& app, solvers::FuzzyOptions& fuzzy, Z3Limits& z3) {
  const auto add = [&](const char* flag, auto& value, const char* help, std::uint64_t least,
                       std::uint64_t most) {
    return app.add_option(flag, value, help)
        ->type_name("N")
        ->transform(whole_number(least, most))
        ->group("Limits for one query (for Z3, 0 means none)");
  };
  add("--evaluations", fuzzy.max_evaluations, "Fuzzy-SAT's budget", 1, INT64_MAX)
      ->capture_default_str();
  add("--z3-work", z3.work, "Z3's rlimit; by default only the cascade sets one", 0, UINT32_MAX);
  add("--z3-timeout", z3.milliseconds, "Milliseconds; 10000 for --solver z3", 0, INT32_MAX);
  add("--z3-memory", z3.memory_mib, "MiB; 2048 by default", 0, INT32_MAX);
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  solvers::FuzzyOptions& fuzzy = options.cascade.fuzzy;
  Z3Limits limits;
  bool list_parts = false;

  CLI::App app{description, "fuzzy-sat"};
  app.footer(footer);
  app.add_option("-q,--query", options.queries, "The queries, in SMT-LIB")->type_name("FILE");
  app.add_option("-s,--seed", options.seed, "The input that was traced")->type_name("FILE");
  app.add_option("-o,--out", options.output, "Write the answer to query N to DIR/N.bin")
      ->type_name("DIR");
  app.add_option("--solver", options.solver,
                 "Fuzzy-SAT (the default), Z3, or one and then the other")
      ->type_name("fuzzy|z3|cascade")
      ->check(CLI::IsMember({"fuzzy", "z3", "cascade"}).description(""));
  app.add_flag("--optimistic", options.optimistic,
               "If a query fails, solve its branch alone: DIR/N.optimistic.bin");
  app.add_option("--sample", options.sample, "Solve only N queries, the same ones every time")
      ->type_name("N")
      ->transform(whole_number(1, INT64_MAX));
  app.add_option("--time", options.seconds, "Stop solving after so long; the rest is unknown")
      ->type_name("SECONDS")
      ->transform(whole_number(1, INT32_MAX));
  bool as_published = false;
  app.add_flag("--as-published", as_published, "Fuzzy-SAT as its paper has it");
  app.add_option("--random-seed", fuzzy.random_seed, "For Fuzzy-SAT's random choices")
      ->type_name("N")
      ->transform(whole_number(0, UINT64_MAX));
  app.add_option("--disable", fuzzy.disabled, "Switch parts of the solver off")
      ->type_name("A,B")
      ->delimiter(',');
  app.add_flag("--list-parts", list_parts, "List the names that --disable takes");
  app.add_flag("--json", options.json, "Print the results as JSON");
  app.add_flag("--notui", options.quiet, "Show no progress");
  add_limits(app, fuzzy, limits);
  framework::add_shell_options(app);

  if (argc > 1 && std::string_view(argv[1]) == framework::complete_flag) {
    const std::vector<std::string> words(argv + 2, argv + argc);
    fmt::print("{}", framework::complete(app, words, options.cascade.parts()));
    return 0;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see fuzzy-sat --help", error.what()));
  }
  if (list_parts) {
    for (const std::string& name : parts_of(options)) fmt::print("{}\n", name);
    return 0;
  }
  if (options.queries.empty()) {
    throw UsageError(
        "give the queries with -q FILE and any seed with -s FILE; see fuzzy-sat --help");
  }
  check_parts(options);
  if (const std::uint64_t given = fuzzy.max_evaluations; as_published) {
    fuzzy.follow_paper();
    if (app.count("--evaluations") > 0) fuzzy.max_evaluations = given;
  }
  limits.apply_to(options.z3);
  limits.apply_to(options.cascade.z3);
  return options;
}

}  // namespace braid::fuzzy_sat
