#include <sys/utsname.h>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/records/finding.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "ablate/results/reports.hpp"
#include "ablate/running/launch.hpp"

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

Words with_counters(Words columns, const Experiment& experiment) {
  for (const Word& counter : experiment.counters) columns.push_back(counter.text);
  return columns;
}

Table trials_table(const Analysis& analysis, const Store& store) {
  Table table(with_counters(
      {"target", "variant", "trial", "seed", "status", "failure", "folder", "edges", "entries",
       "crashes", "first_crash", "execs", "seconds", "cpu_seconds", "sanitizer_crashes", "panics",
       "exit_status_crashes", "hangs", "out_of_memory"},
      analysis.experiment));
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
      for (const Word& counter : analysis.experiment.counters) {
        const auto found = result->counters.find(counter.text);
        row.push_back(found == result->counters.end() ? Json() : number(found->second));
      }
    }
    table.add(std::move(row));
  }
  return table;
}

Table summary_table(const Analysis& analysis) {
  Table table(with_counters(
      {"target", "variant", "trials", "failed", "edges", "edges_low", "edges_high", "confidence",
       "crashed", "first_crash", "execs", "cpu_seconds", "hung", "out_of_memory"},
      analysis.experiment));
  for (const Cell& cell : analysis.cells) {
    std::vector<Json> row = {cell.subject->name.text, cell.variant->name.text, cell.results.size(),
                             cell.failed};
    if (!cell.results.empty()) {
      row.insert(row.end(),
                 {number(cell.edges.value), number(cell.edges.low), number(cell.edges.high),
                  number(cell.edges.confidence), cell.crashed, number(cell.first_crash),
                  number(cell.median(&Result::execs)), number(cell.median(&Result::cpu_seconds)),
                  cell.hung, cell.out_of_memory});
      for (const Word& counter : analysis.experiment.counters) {
        row.push_back(number(cell.median_counter(counter.text)));
      }
    }
    table.add(std::move(row));
  }
  return table;
}

Table comparisons_table(const Analysis& analysis) {
  Table table(
      {"target", "measure", "variant", "against", "u", "p", "exact", "p_holm", "a12", "verdict"});
  for (const auto& [cell, against, measure, test, adjusted_p, verdict] : analysis.comparisons) {
    table.add({cell->subject->name.text, name_of(measure), cell->variant->name.text,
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

Json description_of(const Analysis& analysis, const Provenance& provenance) {
  const Experiment& experiment = analysis.experiment;
  utsname host{};
  uname(&host);
  Json json{{"format_version", 1},
            {"title", experiment.title},
            {"braid", framework::version_line("braid")},
            {"system", fmt::format("{} {} {}", host.sysname, host.release, host.machine)},
            {"budget", {{experiment.budget.key(), experiment.budget.amount}}},
            {"baseline", experiment.variants[experiment.baseline].name.text},
            {"environment", trial_environment(experiment)},
            {"caveats", analysis.caveats}};
  for (const Subject& subject : experiment.subjects) {
    const Provenance::OfSubject& found = provenance.subjects.at(&subject);
    json["targets"].push_back({{"name", subject.name.text},
                               {"command", texts_of(subject.command)},
                               {"hashes", found.files},
                               {"seeds", found.seeds},
                               {"seeds_hash", found.seeds_hash}});
  }
  for (const Variant& variant : experiment.variants) {
    Json commands = Json::array();
    for (const Member& member : variant.members)
      commands.push_back(join_words(texts_of(member.words)));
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
  store.put("results.json", json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace braid::ablate
