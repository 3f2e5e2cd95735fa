// The main function of every test program: doctest's, and what CTest needs to run single cases.
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

namespace braid::test {
namespace {

struct SilentReporter : doctest::IReporter {
  explicit SilentReporter(const doctest::ContextOptions& /*options*/) {}

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
};

// Lists the cases and their marks (marks.hpp) as CMake code, which ListCases.cmake evaluates.
struct CaseLister : SilentReporter {
  using SilentReporter::SilentReporter;

  void report_query(const doctest::QueryData& query) override {
    for (unsigned index = 0; index < query.num_data; ++index) {
      const doctest::TestCaseData& each = *query.data[index];
      std::cout << "listed_case([==[" << each.m_name << "]==] [==[" << each.m_test_suite << ' '
                << (each.m_description != nullptr ? each.m_description : "") << "]==])\n";
    }
  }
};
REGISTER_REPORTER("ctest", 1, CaseLister);

// doctest reports success when its filter selects nothing, which would hide a case that never runs.
struct EmptyRunGuard : SilentReporter {
  using SilentReporter::SilentReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    if (stats.numTestCasesPassingFilters > 0) return;
    std::cerr << "No test case was selected.\n";
    std::exit(EXIT_FAILURE);
  }
};
REGISTER_LISTENER("empty-run-guard", 1, EmptyRunGuard);

}  // namespace
}  // namespace braid::test

int main(int argc, char** argv) {
  // A descriptor from the caller's shell would count as the guest's, and change what is tested.
  closefrom(STDERR_FILENO + 1);
  return doctest::Context(argc, argv).run();
}
