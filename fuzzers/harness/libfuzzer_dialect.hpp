// libFuzzer's command line, files and exit statuses, for a harness that is linked with Braid.
#pragma once

#include <functional>

#include <braid/framework/fuzzer.hpp>
#include <braid/fuzzers/default_services.hpp>

namespace braid {

namespace detail {
using HarnessCampaign = std::function<int(int, const char* const*, const Dialect&)>;
int run_as_libfuzzer(int argc, char** argv, const HarnessCampaign& campaign);
}  // namespace detail

// All of `main`: a regression run, or a campaign of the Fuzzer that `make_fuzzer` returns.
int run_as_libfuzzer(int argc, char** argv, const auto& make_fuzzer) {
  return detail::run_as_libfuzzer(argc, argv,
                                  [&](int count, const char* const* words, const Dialect& dialect) {
                                    return run(count, words, make_fuzzer(), dialect);
                                  });
}

}  // namespace braid
