#include "ablate/experiment/experiment.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include <fmt/format.h>

#include <braid/base/text.hpp>

#include "ablate/experiment/setting.hpp"
#include "ablate/experiment/variants.hpp"

namespace braid::ablate {
namespace {

constexpr std::uint64_t longest_time = 366 * 24 * 3600;
constexpr std::uint64_t most_execs = 1'000'000'000'000'000;
constexpr std::uint64_t largest_seed = 1'000'000'000;
constexpr std::size_t longest_name = 200;

std::uint64_t read_seconds(const Setting& time) {
  if (time.kind == Setting::Kind::integer) return time.number({1, longest_time});
  const std::map<std::string_view, std::uint64_t> units = {
      {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 24 * 3600}};
  const char* end = time.value.data() + time.value.size();
  std::uint32_t count = 0;
  const char* rest = std::from_chars(time.value.data(), end, count).ptr;
  const auto unit = units.find({*rest == ' ' ? rest + 1 : rest, end});
  if (unit == units.end() || count == 0 || count * unit->second > longest_time) {
    time.refuse(R"(whole seconds, or text such as "90s", "5m" or "24h", up to a year)");
  }
  return count * unit->second;
}

// Reads the trials and the budget, as far as the table has them.
void read_size(const Setting& table, Experiment& experiment) {
  const Setting* time = table.find("time");
  const Setting* execs = table.find("execs");
  if (time != nullptr && execs != nullptr) {
    throw ExperimentError(std::max(time->line, execs->line),
                          "there are two budgets; keep 'time' or 'execs'");
  }
  if (time != nullptr) experiment.budget = {Budget::Unit::seconds, read_seconds(*time)};
  if (execs != nullptr) experiment.budget = {Budget::Unit::execs, execs->number({1, most_execs})};
  if (const Setting* trials = table.find("trials")) {
    experiment.trials = trials->number({1, Experiment::max_trials});
  }
}

// Every scale is checked, so that a mistake in a large one shows on a small machine.
void read_scales(const Setting& file, std::string_view wanted, Experiment& experiment) {
  const Setting none;
  const Setting* found = file.find("scale");
  const Setting& scales = found != nullptr ? *found : none;
  if (scales.kind != Setting::Kind::table) scales.refuse("tables such as [scale.paper]");
  Words names;
  for (const Setting& scale : scales.entries()) {
    scale.allow({"trials", "time", "execs"});
    Experiment unused;
    read_size(scale, !wanted.empty() && scale.key == wanted ? experiment : unused);
    names.push_back(quoted(scale.key));
  }
  experiment.scale = wanted;
  if (wanted.empty() || scales.find(wanted) != nullptr) return;
  throw ExperimentError(
      scales.line,
      fmt::format("there is no scale {}; {}", quoted(wanted),
                  names.empty() ? "add a table such as [scale.paper], or leave out --scale"
                                : fmt::format("the file has {}", fmt::join(names, ", "))));
}

BugRules read_bug_rules(const Setting& table) {
  table.allow({"judge", "pattern", "listed"});
  BugRules rules;
  if (const Setting* judge = table.find("judge")) rules.judge = judge->text();
  if (const Setting* pattern = table.find("pattern")) rules.pattern = pattern->text();
  if (const Setting* listed = table.find("listed")) rules.listed = listed->text();
  if (!rules.listed.text.empty() && rules.pattern.text.empty()) {
    throw ExperimentError(rules.listed.line,
                          "a list of bugs needs 'bugs.pattern', which finds their names");
  }
  return rules;
}

void read_measuring(const Setting& table, Subject& subject) {
  if (const Setting* bugs = table.find("bugs")) subject.bugs = read_bug_rules(*bugs);
  if (const Setting* coverage = table.find("coverage")) subject.coverage = coverage->text();
  if (const Setting* sources = table.find("sources")) {
    subject.sources = sources->words();
    if (subject.coverage.text.empty()) {
      throw ExperimentError(sources->line,
                            "'sources' needs 'coverage', the path of a build for gcov or llvm-cov");
    }
  }
}

void read_counter_names(const Setting& file, Experiment& experiment) {
  if (const Setting* counters = file.find("counters")) experiment.counters = counters->words();
  const Setting* lower = file.find("lower_is_better");
  if (lower == nullptr) return;
  for (const Word& name : lower->words()) {
    if (std::ranges::count(experiment.counters, name.text, &Word::text) == 0) {
      throw ExperimentError(name.line, quoted(name.text) + " is not in 'counters'; add it there");
    }
    experiment.lower_is_better.push_back(name.text);
  }
}

Subject read_subject(const Setting& table) {
  table.allow(
      {"name", "command", "seeds", "flags", "measure", "vars", "coverage", "sources", "bugs"});
  const Setting* command = table.find("command");
  if (command == nullptr || command->words().empty()) {
    throw ExperimentError(
        command == nullptr ? table.line : command->line,
        R"(the target has no command; add one, such as command = "readelf -a @@")");
  }
  Subject subject{{}, command->words()};
  subject.name = {std::filesystem::path(subject.command.front().text).filename(), command->line};
  if (const Setting* name = table.find("name")) subject.name = name->text();
  if (const Setting* seeds = table.find("seeds")) subject.seeds = seeds->text();
  if (const Setting* flags = table.find("flags")) subject.flags = flags->words();
  if (const Setting* measure = table.find("measure")) subject.measure = measure->words();
  if (const Setting* vars = table.find("vars")) {
    for (const Setting& var : vars->entries()) {
      check_placeholder_name(var);
      subject.vars[var.key] =
          var.kind == Setting::Kind::integer ? Words{var.value} : texts_of(var.words());
    }
  }
  read_measuring(table, subject);
  return subject;
}

// Returns the names.
Words check_names(const auto& all, std::string_view noun) {
  if (all.empty())
    throw ExperimentError(1, fmt::format("there is no [[{}]]; see --help for one", noun));
  std::map<std::string, Line> lines;
  Words names;
  for (const auto& each : all) {
    const auto& [name, line] = each.name;
    if (name.size() > longest_name) {
      throw ExperimentError(line,
                            fmt::format("a name can have {} bytes; shorten it", longest_name));
    }
    if (const auto [first, is_new] = lines.emplace(name, line); !is_new) {
      throw ExperimentError(line,
                            fmt::format("there is already a {} called {}, from line {}; give each "
                                        "its own name",
                                        noun, quoted(name), first->second));
    }
    names.push_back(name);
  }
  return names;
}

void read_comparison(const Setting& file, const Words& variants, Experiment& experiment) {
  if (const Setting* baseline = file.find("baseline")) {
    const auto found = std::ranges::find(variants, baseline->text().text);
    if (found == variants.end()) {
      throw ExperimentError(baseline->line,
                            fmt::format("no variant is called {}; {}", quoted(baseline->value),
                                        suggestion(baseline->value, variants)));
    }
    experiment.baseline = static_cast<std::size_t>(found - variants.begin());
  }
  if (const Setting* compare = file.find("compare")) {
    if (compare->value != "baseline" && compare->value != "all") {
      compare->refuse(R"("baseline" or "all")");
    }
    experiment.all_pairs = compare->value == "all";
  }
}

// A key of the whole experiment that is written further down belongs to the table above it.
void check_placing(const Setting& file, const Words& keys) {
  for (const char* kind : {"target", "variant"}) {
    for (const Setting& table : file.tables(kind)) {
      for (const Setting& entry : table.entries()) {
        // In a target, 'seed' is more likely a slip for 'seeds'.
        const bool misplaced = entry.key != "env" && entry.key != "seed" && entry.key != "target" &&
                               std::ranges::find(keys, entry.key) != keys.end();
        if (!misplaced) continue;
        throw ExperimentError(entry.line,
                              fmt::format("{} is for the whole experiment; move it above the "
                                          "first [[target]] or [[variant]]",
                                          quoted(entry.key)));
      }
    }
  }
}

}  // namespace

std::string Budget::text() const { return counted(amount, is_time() ? "second" : "execution"); }

bool Member::uses(std::string_view placeholder) const {
  const auto does = [&](const Word& word) { return mentions(word, placeholder); };
  return std::ranges::any_of(words, does) || std::ranges::any_of(environment, does) || does(after);
}

std::size_t Member::cores() const {
  std::uint16_t jobs = 1;
  for (std::size_t index = 0; braid_built && index < words.size(); ++index) {
    std::string_view value = words[index].text;
    if (!value.starts_with("-j") && !value.starts_with("--jobs")) continue;
    value.remove_prefix(std::min(value.find_first_of("0123456789"), value.size()));
    if (value.empty() && index + 1 < words.size()) value = words[index + 1].text;
    std::from_chars(value.begin(), value.end(), jobs);
  }
  return std::max<std::size_t>(jobs, 1);
}

std::size_t Variant::cores() const {
  std::size_t sum = 0;
  for (const Member& member : members) sum += member.cores();
  return sum;
}

Experiment Experiment::parse(std::string_view text, std::string_view scale) {
  const Setting file = Setting::parse(text);
  const Words keys = {"title",    "trials",  "time",           "execs", "seed",
                      "baseline", "compare", "counters",       "env",   "target",
                      "variant",  "scale",   "lower_is_better"};
  file.allow(keys);
  check_placing(file, keys);

  Experiment experiment;
  read_size(file, experiment);
  read_scales(file, scale, experiment);
  if (experiment.budget.amount == 0) {
    throw ExperimentError(
        1, R"(there is no budget; start the file with time = "5m" or execs = 100_000)");
  }
  if (const Setting* title = file.find("title")) experiment.title = title->text().text;
  if (const Setting* seed = file.find("seed"))
    experiment.first_seed = seed->number({0, largest_seed});
  read_counter_names(file, experiment);
  experiment.environment = texts_of(read_environment(file));

  for (const Setting& table : file.tables("target")) {
    experiment.subjects.push_back(read_subject(table));
  }
  check_names(experiment.subjects, "target");
  for (const Setting& table : file.tables("variant")) {
    read_variants(table, experiment.budget, experiment.variants);
  }
  read_comparison(file, check_names(experiment.variants, "variant"), experiment);

  const std::uint64_t total =
      experiment.trials * experiment.subjects.size() * experiment.variants.size();
  if (total > max_total_trials) {
    const Setting* trials = file.find("trials");
    throw ExperimentError(
        trials == nullptr ? 1 : trials->line,
        fmt::format("that makes {} in all, and the most is {}; split the experiment",
                    counted(total, "trial"), with_commas(max_total_trials)));
  }
  return experiment;
}

std::string Trial::text() const {
  return fmt::format("trial {} of {} on {}", number, quoted(variant->name.text),
                     quoted(subject->name.text));
}

std::vector<Trial> trials_of(const Experiment& experiment) {
  std::vector<Trial> trials;
  for (std::uint64_t number = 1; number <= experiment.trials; ++number) {
    for (const Subject& subject : experiment.subjects) {
      for (const Variant& variant : experiment.variants) {
        trials.push_back({&experiment, &subject, &variant, number});
      }
    }
  }
  return trials;
}

}  // namespace braid::ablate
