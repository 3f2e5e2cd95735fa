#include "run.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include <braid/base/files.hpp>
#include <braid/base/process/interrupt.hpp>
#include <braid/solvers/query_file.hpp>

namespace braid::fuzzy_sat {
namespace {

namespace fs = std::filesystem;
using namespace solvers;
using Clock = std::chrono::steady_clock;

constexpr std::size_t max_seed_bytes = std::size_t{1} << 26;

// A wrong seed fails on every query. Beyond this many, only the JSON has the messages.
constexpr std::size_t max_complaints = 20;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

std::string read_text(const fs::path& file, const char* flag, std::size_t limit) try {
  // A file that is known to be too large is not read at all. A pipe has no size.
  if (fs::is_regular_file(file) && fs::file_size(file) > limit) {
    throw std::system_error(std::make_error_code(std::errc::file_too_large));
  }
  return std::string(text_of(read_file(file, limit)));
} catch (const std::system_error& error) {
  std::string why = "cannot read it: " + error.code().message();
  if (error.code() == std::errc::is_a_directory) why = "this is a directory; give a file";
  if (error.code() == std::errc::file_too_large) {
    why = fmt::format("the file is larger than the limit of {} MiB", limit >> 20);
  }
  throw UsageError(fmt::format("{} {}: {}", flag, file.string(), why));
}

// Answers of two runs must not mix, and the earlier ones must not be lost.
void prepare_output(const fs::path& folder) {
  try {
    fs::create_directories(folder);
    for (const fs::path& file : fs::directory_iterator{folder}) {
      const std::string name = file.filename();
      const std::size_t digits = name.find_first_not_of("0123456789");
      if (digits == 0 || digits == std::string::npos) continue;
      if (name.substr(digits) != ".bin" && name.substr(digits) != ".optimistic.bin") continue;
      throw UsageError(
          fmt::format("-o {}: it already holds answers, such as {}; move them or "
                      "choose another directory",
                      folder.string(), name));
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("-o {}: cannot use it as a directory: {}", folder.string(),
                                 error.code().message()));
  }
}

void write_answer(const fs::path& file, const std::vector<std::uint8_t>& input) try {
  write_file(file, input);
} catch (const std::system_error& error) {
  throw std::runtime_error(
      fmt::format("cannot write {}: {}", file.string(), error.code().message()));
}

std::vector<std::size_t> choose(std::size_t total, std::size_t sample) {
  std::vector<std::size_t> all(total);
  std::iota(all.begin(), all.end(), 0);
  if (sample == 0) return all;
  std::vector<std::size_t> chosen;
  std::ranges::sample(all, std::back_inserter(chosen), static_cast<std::ptrdiff_t>(sample),
                      std::mt19937_64{});
  return chosen;
}

class Runner {
 public:
  Runner(const Options& options, const QueryFile& file, Report& report)
      : options_(options), queries_(file.queries), variables_(file.variables), report_(report) {}

  // Gives a solver's options this runner's reasons to stop.
  [[nodiscard]] auto stoppable(auto solver_options) const {
    solver_options.stop_when([this] { return should_stop(); });
    return solver_options;
  }

  void solve_with(Solver auto solver) {
    const auto chosen = choose(queries_.size(), options_.sample);
    Progress progress{chosen.size(), !options_.quiet};
    std::size_t complaints = 0;
    for (const std::size_t index : chosen) {
      progress.update(report_);
      const QueryResult& result = report_.results.emplace_back(solve_one(solver, index));
      if (result.message.empty() || ++complaints > max_complaints) continue;
      progress.erase();
      complain(fmt::format("{}: query {} (line {}): {}", options_.queries.string(), index,
                           queries_[index].line, result.message));
    }
    progress.erase();
    if (complaints > max_complaints) {
      complain(fmt::format("and {} more; --json lists them all", complaints - max_complaints));
    }
    report_.parts = solver.counters();
    report_.is_interrupted = interrupt_.requested();
  }

 private:
  [[nodiscard]] bool should_stop() const {
    return interrupt_.requested() ||
           (options_.seconds && seconds_since(start_) >= *options_.seconds);
  }

  QueryResult solve_one(Solver auto& solver, std::size_t index) {
    const Query& query = queries_[index];
    if (!query.error.empty()) return {index, Result::invalid, false, 0, query.error};
    if (should_stop()) return {index};
    const auto start = Clock::now();
    try {
      Path& path = solver.path();
      const Expr goal = path.pose(query.path, query.branch);
      const Optimistic optimistic{options_.optimistic && !variables_};
      Answer answer = solver.solve(goal, goal == query.branch ? optimistic : Optimistic::no);
      if (!answer.assignment && goal != query.branch && optimistic == Optimistic::yes) {
        answer.assignment = solver.solve(query.branch, optimistic).assignment;
      }
      QueryResult result = record(index, answer, seconds_since(start), path.seed());
      const auto is_violated = [&](Expr condition) { return path.seed().value(condition) == 0; };
      if (!variables_ && std::ranges::any_of(query.path, is_violated)) {
        result.seed_violates_path = true;
        result.message =
            "the seed violates its path, which makes the search harder; give the input that the "
            "query was made from";
      }
      return result;
    } catch (const QueryError& error) {
      return {index, Result::invalid, false, seconds_since(start), error.what()};
    }
  }

  QueryResult record(std::size_t index, const Answer& answer, double seconds, const Seed& seed) {
    const bool is_sat = answer.verdict == Verdict::sat;
    if (answer.assignment && !options_.output.empty()) {
      write_answer(options_.output / fmt::format("{}{}.bin", index, is_sat ? "" : ".optimistic"),
                   patched(seed.bytes(), *answer.assignment));
    }
    const Result failure = answer.verdict == Verdict::unsat ? Result::unsat : Result::unknown;
    QueryResult result{index, is_sat ? Result::sat : failure, !is_sat && answer.assignment,
                       seconds};
    if (is_sat && variables_) {
      result.model = variables_->model_of(patched(seed.bytes(), *answer.assignment), index);
    }
    return result;
  }

  const Options& options_;
  std::span<const Query> queries_;
  const std::optional<Variables>& variables_;
  Report& report_;
  Interrupt interrupt_;
  Clock::time_point start_ = Clock::now();
};

QueryFile read_queries(const Options& options, ExprPool& pool) try {
  return QueryFile::read(read_text(options.queries, "-q", QueryFile::max_bytes), pool,
                         !options.seed.empty());
} catch (const QueryError& error) {
  throw UsageError(fmt::format("{}: {}", options.queries.string(), error.what()));
}

}  // namespace

Report run(const Options& options) {
  std::string seed = options.seed.empty() ? "" : read_text(options.seed, "-s", max_seed_bytes);
  const auto start = Clock::now();
  ExprPool pool;
  const QueryFile file = read_queries(options, pool);
  Report report{.solver = options.solver,
                .parse_seconds = seconds_since(start),
                .is_standard = file.variables.has_value()};
  if (file.variables) {
    seed.resize(std::max(seed.size(), file.variables->size()));
  } else if (options.seed.empty()) {
    throw UsageError(fmt::format("{} reads the bytes of an input; give that input with -s FILE",
                                 options.queries.string()));
  }
  if (file.queries.empty()) {
    complain(fmt::format("{}: there is no (assert ...), so no query", options.queries.string()));
  }
  if (!options.output.empty()) prepare_output(options.output);

  Path path{pool, view_of(seed)};
  Runner runner{options, file, report};
  if (options.solver == "z3") {
    runner.solve_with(Z3Solver{path, runner.stoppable(options.z3)});
  } else if (options.solver == "cascade") {
    runner.solve_with(Cascade{path, runner.stoppable(options.cascade)});
  } else {
    runner.solve_with(FuzzySat{path, runner.stoppable(options.cascade.fuzzy)});
  }
  return report;
}

}  // namespace braid::fuzzy_sat
