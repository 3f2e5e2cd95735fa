// fuzzy-sat: solves a file of branch queries. docs/library/solvers.md is its manual.
#include <cstdio>
#include <cstdlib>

#include "run.hpp"

namespace {

using namespace braid::fuzzy_sat;

int solve_and_print(int argc, char** argv) {
  const auto parsed = parse_options(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& options = std::get<Options>(parsed);

  const Report report = run(options);
  if (options.json) {
    print_json(report);
  } else {
    report.is_standard ? print_models(report) : print_table(report);
  }
  if (report.is_interrupted) {
    complain("interrupted, so the queries that were left count as unknown");
    return EXIT_FAILURE;
  }
  return report.count(Result::invalid) > 0 ? exit_bad_usage : EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = solve_and_print(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write to standard output");
    }
    return status;
  } catch (const braid::UsageError& error) {
    complain(error.what());
    return exit_bad_usage;
  } catch (const std::exception& error) {
    complain(error.what());
    return EXIT_FAILURE;
  }
}
