// All that `fuzzy-sat` prints: progress, messages, and the results as a table or as JSON.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include <braid/solvers/solver.hpp>

namespace braid::fuzzy_sat {

enum class Result : std::uint8_t { sat, unsat, unknown, invalid };

struct QueryResult {
  std::size_t query = 0;
  Result result = Result::unknown;
  bool optimistic = false;  // It has an optimistic answer.
  double seconds = 0;
  std::string message{};  // Why it was not attempted, or a warning.
  bool seed_violates_path = false;
  std::string model{};  // Of a standard problem that is sat.
};

struct Report {
  std::string solver;
  std::vector<QueryResult> results{};
  std::vector<solvers::PartCounters> parts{};
  double parse_seconds = 0;
  bool is_standard = false;
  bool is_interrupted = false;

  [[nodiscard]] std::size_t count(Result result) const;
};

void print_table(const Report& report);
// Prints what an SMT solver would, for check-sat and get-model.
void print_models(const Report& report);
void print_json(const Report& report);

// Prints to standard error. Whatever the text holds, the terminal takes none of it as a command.
void complain(std::string_view message);

// One line on standard error that is redrawn in place, if that is a terminal.
class Progress {
 public:
  Progress(std::size_t total, bool wanted);
  ~Progress() { erase(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(const Report& report);
  void erase();

 private:
  std::size_t total_;
  bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_{};
};

}  // namespace braid::fuzzy_sat
