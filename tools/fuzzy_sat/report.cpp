#include "report.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/text.hpp>

namespace braid::fuzzy_sat {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array result_names{"sat", "unsat", "unknown", "invalid"};
constexpr auto redraw_interval = std::chrono::milliseconds{100};

double solve_seconds(const Report& report) {
  double seconds = 0;
  for (const QueryResult& result : report.results) seconds += result.seconds;
  return seconds;
}

auto optimistic_count(const Report& report) {
  return std::ranges::count(report.results, true, &QueryResult::optimistic);
}

auto violation_count(const Report& report) {
  return std::ranges::count(report.results, true, &QueryResult::seed_violates_path);
}

const char* name_of(Result result) { return result_names.at(static_cast<std::size_t>(result)); }

}  // namespace

std::size_t Report::count(Result result) const {
  return static_cast<std::size_t>(std::ranges::count(results, result, &QueryResult::result));
}

void print_table(const Report& report) {
  const std::size_t sat = report.count(Result::sat);
  fmt::print("{:<18}{:>8}{:>9}{:>8}{:>16}\n", "part", "sat", "share", "unsat", "work");
  for (const solvers::PartCounters& part : report.parts) {
    const double share =
        sat == 0 ? 0 : 100.0 * static_cast<double>(part.sat) / static_cast<double>(sat);
    fmt::print("{:<18}{:>8}{:>8.1f}%{:>8}{:>16}\n", part.name, part.sat, share, part.unsat,
               part.work);
  }
  const std::size_t total = report.results.size();
  fmt::print("\n{} {}: {} sat, {} unsat, {} unknown", total, total == 1 ? "query" : "queries", sat,
             report.count(Result::unsat), report.count(Result::unknown));
  const auto mention = [](auto count, const char* what) {
    if (count > 0) fmt::print(", {} {}", count, what);
  };
  mention(report.count(Result::invalid), "invalid");
  mention(violation_count(report), "whose path the seed violates");
  mention(optimistic_count(report), "answered optimistically");
  fmt::print("\nsolved in {:.3f} s, parsed in {:.3f} s\n", solve_seconds(report),
             report.parse_seconds);
}

void print_models(const Report& report) {
  for (const QueryResult& result : report.results) {
    fmt::print("{}\n", name_of(result.result == Result::invalid ? Result::unknown : result.result));
    for (const std::string& line : split(result.model, "\n")) fmt::print("{}\n", printable(line));
  }
  if (report.solver == "fuzzy" && report.count(Result::unknown) > 0 && !report.is_interrupted) {
    complain("Fuzzy-SAT is approximate; --solver z3 may decide what it has left unknown");
  }
}

void print_json(const Report& report) {
  Json json{{"solver", report.solver}, {"queries", report.results.size()}};
  for (std::size_t i = 0; i < result_names.size(); ++i) {
    json[result_names[i]] = report.count(static_cast<Result>(i));
  }
  json["seed_violates_path"] = violation_count(report);
  json["optimistic"] = optimistic_count(report);
  json["solve_seconds"] = solve_seconds(report);
  json["parse_seconds"] = report.parse_seconds;
  for (const solvers::PartCounters& part : report.parts) {
    json["parts"][part.name] = {{"sat", part.sat},
                                {"unsat", part.unsat},
                                {"optimistic", part.optimistic},
                                {"work", part.work}};
  }
  Json& results = json["results"] = Json::array();
  for (const QueryResult& result : report.results) {
    results.push_back(
        {{"query", result.query}, {"result", name_of(result.result)}, {"seconds", result.seconds}});
    if (result.optimistic) results.back()["optimistic"] = true;
    if (result.seed_violates_path) results.back()["seed_violates_path"] = true;
    if (!result.model.empty()) results.back()["model"] = result.model;
    if (!result.message.empty()) results.back()["message"] = result.message;
  }
  fmt::print("{}\n", json.dump(-1, ' ', true, Json::error_handler_t::replace));
}

void complain(std::string_view message) {
  fmt::print(stderr, "fuzzy-sat: {}\n", printable(message));
}

Progress::Progress(std::size_t total, bool wanted)
    : total_(total), enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void Progress::update(const Report& report) {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < next_draw_) return;
  next_draw_ = now + redraw_interval;
  drawn_ = true;
  fmt::print(stderr, "\r{} of {} queries: {} sat, {} unsat, {} unknown", report.results.size(),
             total_, report.count(Result::sat), report.count(Result::unsat),
             report.count(Result::unknown));
}

void Progress::erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace braid::fuzzy_sat
