// The command line of `fuzzy-sat`.
#pragma once

#include <filesystem>
#include <variant>

#include <braid/base/error.hpp>
#include <braid/solvers/cascade.hpp>

namespace braid::fuzzy_sat {

inline constexpr int exit_bad_usage = 2;

struct Options {
  std::filesystem::path queries;
  std::filesystem::path seed;    // Empty if there is none.
  std::filesystem::path output;  // Empty if no answers are to be written.
  std::string solver = "fuzzy";
  solvers::CascadeOptions cascade;  // Its `fuzzy` also serves that solver alone.
  // Z3 as it is usually run, and as the paper compares with it.
  solvers::Z3Options z3{.max_work = 0, .max_time = std::chrono::seconds{10}, .lazy = false};
  std::size_t sample = 0;  // Zero for all queries.
  std::optional<std::uint32_t> seconds;
  bool optimistic = false;
  bool json = false;
  bool quiet = false;
};

// The options, or the exit status if there is nothing more to do, as after `--help`.
[[nodiscard]] std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace braid::fuzzy_sat
