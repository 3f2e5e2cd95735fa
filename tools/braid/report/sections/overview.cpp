#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <braid/base/text.hpp>

#include "page/chart.hpp"
#include "page/page.hpp"
#include "page/table.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/wording.hpp"

namespace braid::report {
namespace {

using namespace page;

// Beyond this, one curve for each instance would be a tangle.
constexpr std::size_t most_curves = 8;

double longest_run(const Findings& findings) {
  return std::ranges::max(findings.instances, {}, &Instance::seconds).seconds;
}

double speed_of(const Instance& instance) {
  return instance.seconds > 0 ? instance.execs / instance.seconds : 0;
}

// The edges of all queues together, from when each input was found.
std::vector<Point> edges_over_time(const Findings& findings) {
  std::vector<Point> points = {{0, 0}};
  for (const SavedInput& input : findings.replay->inputs) {
    if (input.kept != Kept::in_queue || input.new_edges == 0) continue;
    points.push_back({input.seconds.value_or(points.back().x),
                      points.back().y + static_cast<double>(input.new_edges)});
  }
  points.push_back({std::max(longest_run(findings), points.back().x), points.back().y});
  return points;
}

std::vector<Series> histories(const Findings& findings, double Moment::* figure) {
  std::vector<Series> all;
  for (const Instance& instance : findings.instances | std::views::take(most_curves)) {
    Series& series = all.emplace_back(Series{instance.name});
    for (const Moment& moment : instance.history) {
      // The first row is written before there is a speed to measure.
      if (moment.seconds > 0) series.points.push_back({moment.seconds, moment.*figure});
    }
    const double overall = figure == &Moment::edges ? instance.edges : speed_of(instance);
    if (series.points.size() < 2) series.points = {{0, overall}, {instance.seconds, overall}};
  }
  return all;
}

std::size_t count_of(const Findings& findings, Kept kept, const Instance* instance = nullptr) {
  return static_cast<std::size_t>(
      std::ranges::count_if(findings.saved, [&](const SavedInput& each) {
        return each.kept == kept && (instance == nullptr || each.file.path.native().starts_with(
                                                                (instance->folder / "").native()));
      }));
}

Html instance_table(const Findings& findings) {
  Table table({{"Instance"},
               {"Fuzzer"},
               {"Time", Align::right},
               {"Executions", Align::right},
               {"Per second", Align::right},
               {"Edges, by its own count", Align::right},
               {"Queue", Align::right},
               {"Crashes", Align::right}});
  for (const Instance& each : findings.instances) {
    table.add({code(each.name), each.fuzzer + (each.running ? " (running)" : ""),
               clock_time(each.seconds), whole(each.execs), whole(speed_of(each)),
               whole(each.edges), with_commas(count_of(findings, Kept::in_queue, &each)),
               with_commas(count_of(findings, Kept::as_crash, &each))});
  }
  return table.html();
}

Figure tally(std::size_t number, const std::string& noun) {
  return {with_commas(number), number == 1 ? noun : noun + 's'};
}

Html headline_figures(const Findings& findings) {
  double execs = 0;
  double speed = 0;
  double edges = 0;
  for (const Instance& instance : findings.instances) {
    execs += instance.execs;
    speed += speed_of(instance);
    edges = std::max(edges, instance.edges);
  }
  std::size_t entries = count_of(findings, Kept::in_queue);
  if (findings.replay) {
    edges = edges_over_time(findings).back().y;
    entries = static_cast<std::size_t>(
        std::ranges::count(findings.replay->inputs, Kept::in_queue, &SavedInput::kept));
  }
  const Figure crashed = findings.crashes ? tally(findings.crashes->groups.size(), "crash group")
                                          : tally(count_of(findings, Kept::as_crash), "crash file");
  std::vector<Figure> all = {{clock_time(longest_run(findings)), "of fuzzing"},
                             {whole(execs), "executions"},
                             {whole(speed), "a second"},
                             {whole(edges), "edges"},
                             {with_commas(entries), "in the corpus"},
                             crashed,
                             tally(count_of(findings, Kept::as_hang), "hang")};
  if (const std::size_t exhausted = count_of(findings, Kept::as_out_of_memory)) {
    all.push_back({with_commas(exhausted), "out of memory"});
  }
  return figures(all);
}

}  // namespace

Html summary(const Findings& findings) {
  std::set<std::string> fuzzers;
  for (const Instance& instance : findings.instances) fuzzers.insert(instance.fuzzer);
  fuzzers.erase("");
  std::string context = fuzzers.empty() ? "" : fmt::format(" · {}", fmt::join(fuzzers, ", "));
  if (findings.instances.size() > 1)
    context += " · " + counted(findings.instances.size(), "instance");
  if (std::ranges::any_of(findings.instances, &Instance::running)) context += " · still running";

  Html html =
      paragraph(code(fmt::to_string(fmt::join(findings.target.command, " "))) + muted(context));
  for (const std::string& warning : findings.warnings) html += notice(warning);
  return html + headline_figures(findings);
}

Html progress(const Findings& findings) {
  const Axis time{"Time fuzzed", Unit::seconds};
  const Axis count{.unit = Unit::count};
  const std::vector<Series> edges = findings.replay
                                        ? std::vector<Series>{{"edges", edges_over_time(findings)}}
                                        : histories(findings, &Moment::edges);
  const bool some_left_out = findings.instances.size() > most_curves;
  const std::string of_some = some_left_out ? fmt::format(", first {} instances", most_curves) : "";
  const Html charts = draw({"Edges covered", time, count, Curve::steps, edges}) +
                      draw({"Executions a second" + of_some, time, count, Curve::lines,
                            histories(findings, &Moment::execs_per_second)});
  return element("div", {{"class", "columns"}}, charts) +
         (findings.instances.size() > 1 ? instance_table(findings) : Html());
}

}  // namespace braid::report
