// fuzzy-sat: solves a file of branch queries. docs/solvers.md is its manual.
#include <cstdio>
#include <cstdlib>

#include "run.hpp"

int main(int argc, char** argv) {
  using namespace braid::fuzzy_sat;
  try {
    const auto parsed = parse_options(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& options = std::get<Options>(parsed);

    const Report report = run(options);
    options.json ? print_json(report) : print_table(report);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return report.count(Result::invalid) > 0 ? exit_bad_usage : EXIT_SUCCESS;
  } catch (const braid::UsageError& error) {
    complain(error.what());
    return exit_bad_usage;
  } catch (const std::exception& error) {
    complain(error.what());
    return EXIT_FAILURE;
  }
}
