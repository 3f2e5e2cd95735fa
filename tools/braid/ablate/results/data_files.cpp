#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/records/finding.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "ablate/results/reports.hpp"
#include "ablate/running/machine.hpp"

namespace braid::ablate {
namespace {

using Json = nlohmann::ordered_json;

// Returns null for an unknown or infinite value. A whole number gets no ".0", and others get at
// most six places.
Json number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return nullptr;
  const bool whole = *value == std::trunc(*value) && std::abs(*value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(*value)) : Json(std::round(*value * 1e6) / 1e6);
}

// A table has the same keys in each row, which are a CSV file's columns.
class Table {
 public:
  explicit Table(Words columns) : columns_(std::move(columns)) {}

  // Cells that are missing at the end are null.
  void add(std::vector<Json> cells) {
    cells.resize(columns_.size());
    Json& row = rows_.emplace_back(Json::object());
    for (std::size_t index = 0; index < cells.size(); ++index) row[columns_[index]] = cells[index];
  }

  [[nodiscard]] const Json& json() const { return rows_; }

  [[nodiscard]] std::string csv() const {
    std::string text;
    for (const std::string& column : columns_) text += field(column) + ",";
    text.back() = '\n';
    for (const Json& row : rows_) {
      for (const std::string& column : columns_) text += field(row[column]) + ",";
      text.back() = '\n';
    }
    return text;
  }

 private:
  static std::string field(const Json& value) {
    if (!value.is_string()) return value.is_null() ? "" : value.dump();
    std::string text = printable(value.get<std::string>());
    // A spreadsheet would take it for a formula.
    if (!text.empty() && text.find_first_of("=+-@") == text.find_first_not_of(' ')) {
      text.insert(text.begin(), '\'');
    }
    if (text.find_first_of("\",;") == std::string::npos) return text;
    std::string escaped;
    for (const char each : text) escaped.append(each == '"' ? 2 : 1, each);
    return '"' + escaped + '"';
  }

  Words columns_;
  Json rows_ = Json::array();
};

// The measures after edges and the first crash, whose columns come earlier.
std::span<const Measure> further_measures(const Analysis& analysis) {
  return std::span(analysis.measures).subspan(static_cast<std::size_t>(Measure::Kind::bugs));
}

Words with_measures(Words columns, const Analysis& analysis, const Words& suffixes) {
  for (const Measure& measure : further_measures(analysis)) {
    for (const std::string& suffix : suffixes) columns.push_back(measure.name + suffix);
  }
  columns.insert(columns.end(), {"unlisted_bugs", "lines_total", "branches_total"});
  return columns;
}

void add_totals(std::vector<Json>& row, const std::optional<SourceCoverage>& coverage) {
  if (coverage) row.insert(row.end(), {coverage->lines_total, coverage->branches_total});
}

double unlisted_bugs_of(const Result& result) {
  return static_cast<double>(result.unlisted_bugs.size());
}

Table trials_table(const Analysis& analysis, const Store& store) {
  Table table(with_measures(
      {"target", "variant", "trial", "seed", "status", "failure", "folder", "edges", "entries",
       "crashes", "first_crash", "execs", "seconds", "cpu_seconds", "sanitizer_crashes", "panics",
       "exit_status_crashes", "hangs", "out_of_memory"},
      analysis, {""}));
  for (const auto& [trial, result] : analysis.records) {
    const char* status = !result ? "not run" : result->counts() ? "ok" : "failed";
    std::vector<Json> row = {trial.subject->name.text,
                             trial.variant->name.text,
                             trial.number,
                             trial.seed(),
                             status,
                             result ? result->failure : "",
                             store.folder_of(trial).lexically_relative(store.root()).native()};
    if (result && result->counts()) {
      row.insert(row.end(),
                 {result->edges(), result->entries, result->crashes, number(result->first_crash),
                  number(result->execs), number(result->seconds), number(result->cpu_seconds)});
      for (const FindingKind kind :
           {FindingKind::sanitizer, FindingKind::panic, FindingKind::exit_status}) {
        const auto found = result->crashes_by_kind.find(std::string(name_of(kind)));
        row.emplace_back(found == result->crashes_by_kind.end() ? 0 : found->second);
      }
      row.insert(row.end(), {result->hangs, result->out_of_memory});
      for (const Measure& measure : further_measures(analysis)) {
        row.push_back(number(measure.of(*result)));
      }
      row.push_back(number(unlisted_bugs_of(*result)));
      add_totals(row, result->coverage);
    }
    table.add(std::move(row));
  }
  return table;
}

Table summary_table(const Analysis& analysis) {
  Table table(with_measures(
      {"target", "variant", "trials", "failed", "edges", "edges_low", "edges_high", "confidence",
       "crashed", "first_crash", "execs", "cpu_seconds", "hung", "out_of_memory"},
      analysis, {"", "_low", "_high"}));
  for (const Cell& cell : analysis.cells) {
    std::vector<Json> row = {cell.subject->name.text, cell.variant->name.text, cell.results.size(),
                             cell.failed};
    if (!cell.results.empty()) {
      row.insert(row.end(),
                 {number(cell.edges.value), number(cell.edges.low), number(cell.edges.high),
                  number(cell.edges.confidence), cell.crashed, number(cell.first_crash),
                  number(cell.median(&Result::execs)), number(cell.median(&Result::cpu_seconds)),
                  cell.hung, cell.out_of_memory});
      for (const Measure& measure : further_measures(analysis)) {
        const Median median = cell.spread(measure.of).value_or(Median{never, never, never});
        row.insert(row.end(), {number(median.value), number(median.low), number(median.high)});
      }
      row.push_back(number(cell.median(unlisted_bugs_of)));
      add_totals(row, cell.totals());
    }
    table.add(std::move(row));
  }
  return table;
}

Table comparisons_table(const Analysis& analysis) {
  Table table(
      {"target", "measure", "variant", "against", "u", "p", "exact", "p_holm", "a12", "verdict"});
  for (const auto& [cell, against, measure, test, adjusted_p, verdict] : analysis.comparisons) {
    table.add({cell->subject->name.text, measure->name, cell->variant->name.text,
               against->variant->name.text, number(test.u), test.p, test.exact, adjusted_p,
               test.a12, name_of(verdict)});
  }
  return table;
}

Table curves_table(const Analysis& analysis) {
  Table table(
      {"target", "variant", analysis.experiment.budget.key(), "edges", "edges_low", "edges_high"});
  for (const Cell& cell : analysis.cells) {
    for (std::size_t step = 0; step < cell.curve.size(); ++step) {
      const Median& edges = cell.curve[step];
      table.add({cell.subject->name.text, cell.variant->name.text, number(analysis.moments[step]),
                 number(edges.value), number(edges.low), number(edges.high)});
    }
  }
  return table;
}

Table ranking_table(const Analysis& analysis) {
  Table table({"measure", "variant", "targets", "mean_rank", "score", "chi_square", "p", "exact"});
  for (const auto& [measure, targets, test, scores] : analysis.rankings) {
    for (std::size_t index = 0; index < scores.size(); ++index) {
      table.add({measure->name, analysis.experiment.variants[index].name.text, targets,
                 number(test.mean_ranks[index]), number(scores[index]), number(test.chi_square),
                 test.p, test.exact});
    }
  }
  return table;
}

// Calls `each` with the first cells of a row, and the survival that the row is about.
void each_survival(const Analysis& analysis,
                   const std::function<void(const std::vector<Json>&, const Survival&)>& each) {
  const Experiment& experiment = analysis.experiment;
  for (const Subject& subject : experiment.subjects) {
    for (const Bug& bug : analysis.bugs.at(&subject)) {
      for (std::size_t index = 0; index < bug.survivals.size(); ++index) {
        if (bug.survivals[index].trials == 0) continue;
        each({subject.name.text, bug.name, experiment.variants[index].name.text},
             bug.survivals[index]);
      }
    }
  }
}

Table bugs_table(const Analysis& analysis) {
  Table table({"target", "bug", "variant", "trials", "found", "median", "restricted_mean"});
  each_survival(analysis, [&](std::vector<Json> row, const Survival& survival) {
    row.insert(row.end(), {survival.trials, survival.found(), number(survival.median()),
                           number(survival.restricted_mean(analysis.moments.back()))});
    table.add(std::move(row));
  });
  return table;
}

Table survival_table(const Analysis& analysis) {
  Table table({"target", "bug", "variant", analysis.experiment.budget.key(), "at_risk", "found",
               "survival", "survival_low", "survival_high"});
  each_survival(analysis, [&](const std::vector<Json>& start, const Survival& survival) {
    for (const Survival::Step& step : survival.steps) {
      std::vector<Json> row = start;
      row.insert(row.end(), {number(step.moment), step.at_risk, step.found, number(step.share),
                             number(step.low), number(step.high)});
      table.add(std::move(row));
    }
  });
  return table;
}

Json description_of(const Analysis& analysis, const Provenance& provenance) {
  const Experiment& experiment = analysis.experiment;
  const Machine machine = Machine::here();
  Json json{{"format_version", 1},
            {"title", experiment.title},
            {"braid", framework::version_line("braid")},
            {"system", machine.kernel},
            {"machine",
             {{"processor", machine.processor},
              {"cores", machine.cores},
              {"memory_mb", machine.memory_mb},
              {"distribution", machine.distribution}}},
            {"scale", experiment.scale},
            {"budget", {{experiment.budget.key(), experiment.budget.amount}}},
            {"baseline", experiment.variants[experiment.baseline].name.text},
            {"environment", variable_names(experiment)},
            {"caveats", analysis.caveats}};
  for (const Subject& subject : experiment.subjects) {
    const Provenance::OfSubject& found = provenance.subjects.at(&subject);
    json["targets"].push_back({{"name", subject.name.text},
                               {"command", publishable(subject.command)},
                               {"flags", publishable(subject.flags)},
                               {"measure", publishable(subject.measure)},
                               {"hashes", found.files},
                               {"coverage_tool", found.coverage_tool},
                               {"seeds", found.seeds},
                               {"seeds_hash", found.seeds_hash}});
  }
  for (const Variant& variant : experiment.variants) {
    Json commands = Json::array();
    for (const Member& member : variant.members) commands.push_back(publishable(member));
    json["variants"].push_back({{"name", variant.name.text},
                                {"commands", commands},
                                {"versions", analysis.versions_of(variant, provenance)},
                                {"hashes", provenance.tools_of(variant)}});
  }
  return json;
}

}  // namespace

void write_data(const Analysis& analysis, const Provenance& provenance, const Store& store) {
  Json json = description_of(analysis, provenance);
  const auto write = [&](const std::string& name, const Table& table) {
    json[name] = table.json();
    store.put(name + ".csv", table.csv());
  };
  write("summary", summary_table(analysis));
  write("comparisons", comparisons_table(analysis));
  write("trials", trials_table(analysis, store));
  write("curves", curves_table(analysis));
  write("ranking", ranking_table(analysis));
  write("bugs", bugs_table(analysis));
  write("survival", survival_table(analysis));
  store.put("results.json", json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace braid::ablate
