#include <braid/framework/team/combined_status.hpp>

#include <algorithm>

namespace braid::framework {
namespace {

// The element of `all` with this name, which is added if it is new.
template <class Value>
Value& named(std::vector<std::pair<std::string, Value>>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &std::pair<std::string, Value>::first);
  return (found != all.end() ? *found : all.emplace_back(name, Value{})).second;
}

void add_totals(Totals& whole, const Totals& part) {
  whole.execs += part.execs;
  whole.seconds = std::max(whole.seconds, part.seconds);
  whole.cycles = std::max(whole.cycles, part.cycles);
  whole.cycles_without_finds = std::max(whole.cycles_without_finds, part.cycles_without_finds);
  for (const auto moment : {&Totals::last_find, &Totals::last_crash, &Totals::last_hang}) {
    whole.*moment = std::max(whole.*moment, part.*moment);
  }
}

}  // namespace

void combine(Status& whole, const Status& part) {
  whole.fuzzer = part.fuzzer;
  whole.command = part.command;
  add_totals(whole.totals, part.totals);
  whole.execs_per_second += part.execs_per_second;
  if (whole.open_findings == 0) whole.first_finding = part.first_finding;
  for (const auto count : {&Status::crashes, &Status::hangs, &Status::out_of_memory, &Status::flaky,
                           &Status::open_findings}) {
    whole.*count += part.*count;
  }
  for (const auto count :
       {&Status::entries, &Status::pending, &Status::favoured, &Status::pending_favoured,
        &Status::max_depth, &Status::edges, &Status::known_edges, &Status::unstable_edges}) {
    whole.*count = std::max(whole.*count, part.*count);
  }
  if (part.crash_groups) {
    auto& groups = whole.crash_groups ? *whole.crash_groups : whole.crash_groups.emplace();
    groups.insert(groups.end(), part.crash_groups->begin(), part.crash_groups->end());
    std::ranges::sort(groups);
    groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  }
  for (const auto& [name, effort] : part.stages) {
    Effort& sum = named(whole.stages, name);
    sum.execs += effort.execs;
    sum.finds += effort.finds;
    sum.paths += effort.paths;
    sum.work += effort.work;
    sum.seconds += effort.seconds;
  }
  for (const auto& [label, value] : part.facts) {
    std::string& first = named(whole.facts, label);
    if (first.empty()) first = value;
  }
}

}  // namespace braid::framework
