#include "report/instances.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <map>

#include <nlohmann/json.hpp>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>

namespace braid::report {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 30;
constexpr double largest_figure = 1e18;
// afl-fuzz reports once a minute. After much longer, the process id is another program's.
constexpr double longest_silence = 600;

double plausible(double figure) { return figure >= 0 && figure < largest_figure ? figure : 0; }

double number_in(const std::string& text) { return plausible(std::strtod(text.c_str(), nullptr)); }

void read_fuzzer_stats(Instance& instance) {
  std::map<std::string, std::string> fields;
  for (const std::string& line : split(text_of(instance.contents_of("fuzzer_stats")), "\r\n")) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos) fields[line.substr(0, line.find(' '))] = line.substr(colon + 2);
  }
  const std::string& version = fields["afl_version"];
  instance.fuzzer = version.starts_with("++") ? "afl-fuzz " + version.substr(2) : version;
  instance.seconds = number_in(fields["run_time"]);
  instance.execs = number_in(fields["execs_done"]);
  instance.edges = number_in(fields["edges_found"]);

  const double silence = static_cast<double>(std::time(nullptr)) - number_in(fields["last_update"]);
  const pid_t pid = std::atoi(fields["fuzzer_pid"].c_str());
  instance.running = silence < longest_silence && pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

void read_stats_json(Instance& instance) {
  using Json = nlohmann::ordered_json;
  // Deeper JSON is of no use, and copying it could exhaust the stack.
  const auto shallow = [](int depth, auto /*event*/, Json& /*value*/) { return depth <= 3; };
  Json json = Json::parse(instance.contents_of("stats.json"), shallow, false);
  if (!json.is_object() || !json["parts"].is_object()) return;
  if (json["seconds"].is_number()) instance.seconds = plausible(json["seconds"]);
  if (json["execs"].is_number()) instance.execs = plausible(json["execs"]);
  if (json["edges"].is_number()) instance.edges = plausible(json["edges"]);
  for (const auto& [part, counters] : json["parts"].items()) {
    for (const auto& [name, value] : counters.items()) {
      if (value.is_number()) instance.counters.push_back({part, name, plausible(value)});
    }
  }
}

// Columns are found by name, since releases of AFL++ differ in them.
void read_plot_data(Instance& instance) {
  const Bytes bytes = instance.contents_of("plot_data");
  const std::string_view text = text_of(bytes);
  std::vector<std::string> names;
  double earlier_starts = 0;
  for (const std::string& line : split(text.substr(0, text.rfind('\n') + 1), "\r\n")) {
    const std::vector<std::string> cells = split(line, "#, ");
    if (line.find('#') != std::string::npos) {
      names = split(line.substr(line.find('#')), "#, ");
      continue;
    }
    if (cells.empty() || cells.size() != names.size()) continue;
    const auto column = [&](std::string_view name) {
      const auto found = std::ranges::find(names, name);
      return found == names.end() ? 0 : number_in(cells.begin()[found - names.begin()]);
    };
    const double before = instance.history.empty() ? 0 : instance.history.back().seconds;
    // The clock starts again where a fuzzer has lost its statistics, and steps back a little where
    // one was killed.
    if (column("relative_time") < (before - earlier_starts) / 2) earlier_starts = before;
    instance.history.push_back({std::max(before, earlier_starts + column("relative_time")),
                                column("execs_per_sec"), column("edges_found")});
  }
}

}  // namespace

Bytes Instance::contents_of(std::string_view file) const try {
  return is_regular_file(folder / file) ? read_file(folder / file, largest_file) : Bytes();
} catch (const std::system_error&) {
  return {};
}

std::vector<Instance> read_instances(const StoredCampaign& campaign) {
  std::vector<Instance> instances;
  for (const std::filesystem::path& folder : campaign.instances()) {
    Instance instance{folder, (folder / "").lexically_normal().parent_path().filename()};
    read_fuzzer_stats(instance);
    read_stats_json(instance);
    read_plot_data(instance);
    instances.push_back(std::move(instance));
  }
  return instances;
}

}  // namespace braid::report
