#include <braid/framework/store/status_files.hpp>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid::framework {
namespace {

using Json = nlohmann::ordered_json;

// No campaign gets this far, so a larger figure comes from damage.
constexpr double largest_figure = 1e18;
constexpr double most_seconds = 1e10;

// Calls field(key, variable) for each figure that carries over, so saving and restoring agree.
void each_total(auto& totals, auto&& field) {
  field("seconds", totals.seconds);
  field("execs", totals.execs);
  field("cycles", totals.cycles);
  field("cycles_without_finds", totals.cycles_without_finds);
  field("last_find", totals.last_find);
  field("last_crash", totals.last_crash);
  field("last_hang", totals.last_hang);
  field("timeouts", totals.timeouts);
  field("seconds_at_last_find", totals.seconds_at_last_find);
  field("longest_without_find", totals.longest_without_find);
  field("execs_at_last_crash", totals.execs_at_last_crash);
  field("next_entry", totals.next_entry);
}

// Calls field(part, key, variable) for each of the parts' counters.
void each_counter(const Declarations& declarations, auto&& field) {
  for (const auto& [role, slot] : declarations.switches()) {
    if (role == Role::mutator) {
      field(slot->name, "uses", slot->effort.execs);
      field(slot->name, "finds", slot->effort.finds);
    }
    if (role != Role::stage) continue;
    field(slot->name, "execs", slot->effort.execs);
    field(slot->name, "seconds", slot->effort.seconds);
    field(slot->name, "finds", slot->effort.finds);
    field(slot->name, "paths", slot->effort.paths);
    field(slot->name, "work", slot->effort.work);
  }
  for (const auto& counter : declarations.counters()) {
    field(counter.part, counter.name, *counter.value);
  }
}

template <class Number>
void read_number(const Json& object, const std::string& key, Number& value) {
  const auto found = object.find(key);
  if (found == object.end() || !found->is_number()) return;
  const double largest = std::is_floating_point_v<Number> ? most_seconds : largest_figure;
  if (*found >= 0 && *found <= largest) value = found->get<Number>();
}

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

double covered_percent(const Status& status) {
  const std::uint64_t known = std::max({status.known_edges, status.edges, std::uint64_t{1}});
  return 100 * static_cast<double>(status.edges) / static_cast<double>(known);
}

// afl-whatsup runs fuzzer_stats as shell code.
std::string shell_inert(std::string text) {
  const auto active = [](char c) { return !consists_of({&c, 1}, " -_./@=+,"); };
  std::ranges::replace_if(text, active, '_');
  return text;
}

std::uint64_t seconds_in(const Status& status, std::string_view stage) {
  const auto found = std::ranges::find(status.stages, stage,
                                       [](auto& each) { return std::string_view(each.first); });
  return found != status.stages.end() ? static_cast<std::uint64_t>(found->second.seconds) : 0;
}

// The peak of the fuzzer, or of any child of it that has ended.
long peak_resident_mb() {
  rusage own{};
  rusage children{};
  getrusage(RUSAGE_SELF, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return std::max(own.ru_maxrss, children.ru_maxrss) >> 10;
}

// The figures of a row of plot_data, or none if it has anything else.
std::vector<double> figures_in(std::string_view row) {
  std::vector<double> figures;
  for (const std::string& field : split(row, ", %")) {
    const char* end = field.data() + field.size();
    const auto result = std::from_chars(field.data(), end, figures.emplace_back());
    const bool plausible = figures.back() >= 0 && figures.back() <= largest_figure;
    if (result.ptr != end || !plausible) return {};
  }
  return figures;
}

}  // namespace

std::string stats_json(const Status& status, const Declarations& declarations) {
  Json json{{"format_version", format_version}};
  each_total(status.totals, [&](const char* key, auto value) { json[key] = value; });
  json["edges"] = status.edges;
  json["unstable_edges"] = status.unstable_edges;
  json["stability"] = status.stability();
  json["entries"] = status.entries;
  json["crashes"] = status.crashes;
  if (status.crash_groups) {
    Json& groups = json["crash_groups"] = Json::array();
    for (const std::uint64_t id : *status.crash_groups)
      groups.push_back(fmt::format("{:016x}", id));
  }
  json["hangs"] = status.hangs;
  json["out_of_memory"] = status.out_of_memory;
  json["flaky"] = status.flaky;
  json["parts"] = Json::object();
  each_counter(declarations, [&](const std::string& part, const std::string& key, auto value) {
    json["parts"][part][key] = value;
  });
  return dump(json);
}

bool restore_stats(std::string_view text, Totals& totals, const Declarations& declarations) {
  const Json json = Json::parse(text, nullptr, false);
  std::int64_t version = 0;
  read_number(json, "format_version", version);
  if (version > format_version) {
    throw UsageError(fmt::format(
        "the campaign has format version {}, and this release reads up to {}; upgrade Braid, or "
        "give another -o",
        version, format_version));
  }
  if (version == 0 || !json.contains("parts")) return false;
  each_total(totals, [&](const char* key, auto& value) { read_number(json, key, value); });
  const Json& parts = json["parts"];
  each_counter(declarations, [&](const std::string& part, const std::string& key, auto& value) {
    if (parts.contains(part)) read_number(parts[part], key, value);
  });
  return true;
}

void advance(Totals& totals, double seconds, std::uint64_t execs) {
  if (seconds > most_seconds || static_cast<double>(execs) > largest_figure) return;
  totals.seconds = std::max(totals.seconds, seconds);
  totals.execs = std::max(totals.execs, execs);
}

std::string fuzzer_setup(std::vector<std::string> command_line) {
  std::ranges::transform(command_line, command_line.begin(), single_quoted);
  return fmt::format("# command line:\n{}\n", fmt::join(command_line, " "));
}

void EntrySources::count(const std::filesystem::path& entry) {
  const EntryName name = EntryName::parse(entry.filename().native()).value_or(EntryName{});
  if (!name.is_seed) ++(name.peer.empty() ? found : imported);
}

std::string fuzzer_stats(const Status& status, const Target& target, const AflFigures& figures) {
  std::string text;
  const auto line = [&](std::string_view key, const auto& value) {
    text += fmt::format("{:<18}: {}\n", key, value);
  };
  const Totals& totals = status.totals;
  const std::int64_t now = std::time(nullptr);
  const auto run_time = static_cast<std::int64_t>(totals.seconds);
  const double speed = static_cast<double>(totals.execs) / std::max(totals.seconds, 1e-3);
  line("start_time", now - run_time);
  line("last_update", now);
  line("run_time", run_time);
  line("fuzzer_pid", getpid());
  line("cycles_done", totals.cycles);
  line("cycles_wo_finds", totals.cycles_without_finds);
  line("time_wo_finds",
       static_cast<std::uint64_t>(
           std::max(totals.longest_without_find, totals.seconds - totals.seconds_at_last_find)));
  std::uint64_t overhead = 0;
  for (const auto& [key, stage] : {std::pair{"calibration_time", "calibrate"},
                                   {"cmplog_time", "input-to-state"},
                                   {"sync_time", "sync"},
                                   {"trim_time", "trim"}}) {
    line(key, seconds_in(status, stage));
    overhead += seconds_in(status, stage);
  }
  line("fuzz_time", std::max<std::int64_t>(run_time - static_cast<std::int64_t>(overhead), 0));
  line("execs_done", totals.execs);
  line("execs_per_sec", fmt::format("{:.2f}", speed));
  line("execs_ps_last_min", fmt::format("{:.2f}", status.execs_per_second));
  line("corpus_count", status.entries);
  line("corpus_favored", status.favoured);
  line("corpus_found", figures.sources.found);
  line("corpus_imported", figures.sources.imported);
  line("corpus_variable", status.variable);
  line("max_depth", status.max_depth);
  line("cur_item", status.current_entry);
  line("pending_favs", status.pending_favoured);
  line("pending_total", status.pending);
  line("stability", fmt::format("{:.2f}%", status.stability()));
  line("bitmap_cvg", fmt::format("{:.2f}%", covered_percent(status)));
  line("saved_crashes", status.crashes);
  if (status.crash_groups) line("crash_groups", status.crash_groups->size());
  line("saved_hangs", status.hangs);
  line("saved_ooms", status.out_of_memory);
  line("total_tmout", totals.timeouts);
  line("last_find", totals.last_find);
  line("last_crash", totals.last_crash);
  line("last_hang", totals.last_hang);
  line("execs_since_crash", totals.execs - std::min(totals.execs, totals.execs_at_last_crash));
  line("exec_timeout", target.time_limit_ms());
  line("slowest_exec_ms",
       std::chrono::ceil<std::chrono::milliseconds>(figures.slowest_run).count());
  line("peak_rss_mb", peak_resident_mb());
  cpu_set_t cores{};
  const bool bound = sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1;
  line("cpu_affinity", bound ? sched_getcpu() : -1);
  line("edges_found", status.edges);
  line("total_edges", std::max(status.known_edges, status.edges));
  line("var_byte_count", status.unstable_edges);
  // These count what only afl-fuzz has.
  for (const char* key : {"havoc_expansion", "auto_dict_entries", "testcache_size",
                          "testcache_count", "testcache_evict"}) {
    line(key, 0);
  }
  line("afl_banner", shell_inert(target.command.front()));
  line("afl_version", shell_inert(status.fuzzer));
  line("target_mode", shell_inert(status.executor));
  line("command_line", shell_inert(fmt::to_string(fmt::join(figures.command_line, " "))));
  return text;
}

std::string plot_header() {
  return "# relative_time, cycles_done, cur_item, corpus_count, pending_total, pending_favs, "
         "map_size, saved_crashes, saved_hangs, max_depth, execs_per_sec, total_execs, "
         "edges_found\n";
}

std::string plot_row(const Status& status) {
  return fmt::format("{:.0f}, {}, {}, {}, {}, {}, {:.2f}%, {}, {}, {}, {:.2f}, {}, {}\n",
                     std::floor(status.totals.seconds), status.totals.cycles, status.current_entry,
                     status.entries, status.pending, status.pending_favoured,
                     covered_percent(status), status.crashes, status.hangs, status.max_depth,
                     status.execs_per_second, status.totals.execs, status.edges);
}

std::string restore_plot_data(std::string_view text, Totals& totals) {
  constexpr std::size_t columns = 13;  // Later releases of AFL++ have more.
  constexpr std::size_t execs_column = 11;
  text = text.substr(0, text.rfind('\n') + 1);
  const std::vector<std::string> lines = split(text, "\n");
  const std::string header = plot_header();
  const bool has_header = text.starts_with(std::string_view(header).substr(0, header.size() - 1));
  std::string sound = has_header ? lines.front() + '\n' : header;
  std::vector<double> last(columns);
  for (const std::string& line : lines) {
    std::vector<double> figures = figures_in(line);
    if (figures.size() < columns) continue;
    sound += line + '\n';
    last = std::move(figures);
  }
  advance(totals, last[0], static_cast<std::uint64_t>(last[execs_column]));
  return sound;
}

}  // namespace braid::framework
