#include "report/coverage/visits.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include <braid/base/progress_bar.hpp>
#include <braid/emulator/protocol/protocol.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

namespace braid::report {
namespace {

constexpr std::size_t probes_at_once = protocol::max_probes;
constexpr std::size_t hits_in_a_run =
    std::tuple_size_v<decltype(std::declval<protocol::ProbeLog>().records.items)>;

struct Visits {
  static constexpr std::string_view name = "visits";

  [[nodiscard]] std::vector<Probe> probes() const {
    std::vector<Probe> all;
    all.reserve(places.size());
    for (const UncertainPlace& place : places)
      all.push_back(Probe::address(place.path, place.address));
    return all;
  }

  void record(std::span<const ProbeHit> hits) {
    for (const ProbeHit& hit : hits) seen.insert(places[hit.probe].location);
    overflowed = overflowed || hits.size() >= hits_in_a_run;
  }

  std::span<const UncertainPlace> places;
  std::set<CodeLocation> seen{};
  bool overflowed = false;
};

class Search {
 public:
  Search(const Replay& replay, const ToolSession& tool)
      : replay_(replay), tool_(tool), quiet_(tool.session()) {
    quiet_.notice = [](const std::string& /*line*/) {};
  }

  // Removes the places that it finds visited. Returns whether their hits may have crowded others
  // out of a run's log, so that another round is needed.
  bool settle(std::vector<UncertainPlace>& places, bool with_all_inputs) {
    ProgressBar bar(with_all_inputs ? "Confirming blocks" : "Following returns", places.size());
    bool overflowed = false;
    for (std::size_t done = 0; done < places.size(); done += probes_at_once) {
      const auto batch =
          std::span(places).subspan(done, std::min(probes_at_once, places.size() - done));
      const std::vector<std::size_t> inputs = with_all_inputs ? all_inputs() : likely_inputs(batch);
      overflowed |= watch(batch, inputs, [&](std::size_t runs) {
        bar.set(done + batch.size() * runs / inputs.size());
      });
    }
    const auto is_settled = [&](const UncertainPlace& each) {
      return seen_.contains(each.location);
    };
    return std::erase_if(places, is_settled) > 0 && overflowed;
  }

  [[nodiscard]] const std::set<CodeLocation>& seen() const { return seen_; }

 private:
  [[nodiscard]] std::vector<std::size_t> all_inputs() const {
    std::vector<std::size_t> all(replay_.inputs.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  static std::vector<std::size_t> likely_inputs(std::span<const UncertainPlace> places) {
    std::set<std::size_t> likely;
    for (const UncertainPlace& place : places) likely.insert(place.likely_input.value_or(0));
    return {likely.begin(), likely.end()};
  }

  bool watch(std::span<const UncertainPlace> places, const std::vector<std::size_t>& inputs,
             auto progress) {
    QemuExecutor executor{Visits{places}};
    executor.start(quiet_);
    const Visits& visits = executor.parts.template get<Visits>();
    for (std::size_t runs = 0; runs < inputs.size() && visits.seen.size() < places.size(); ++runs) {
      tool_.check_interrupt();
      progress(runs);
      const SavedInput& input = replay_.inputs[inputs[runs]];
      if (const auto bytes = input.read(quiet_.settings.target)) executor.run(*bytes, input.limit);
    }
    seen_.insert(visits.seen.begin(), visits.seen.end());
    return visits.overflowed;
  }

  const Replay& replay_;
  const ToolSession& tool_;
  Session quiet_;
  std::set<CodeLocation> seen_;
};

}  // namespace

Work cost_of_visiting(std::size_t places, const Replay& replay) {
  constexpr Work work_per_edge = work_per_millisecond / 50;
  Work each = work_per_edge * (replay.start_up.size() + replay.taken.size());
  for (const SavedInput& input : replay.inputs) each += cost_of_runs(1, input.work);
  return each * ((places + probes_at_once - 1) / probes_at_once);
}

std::vector<CodeLocation> visited(std::vector<UncertainPlace> places, const Replay& replay,
                                  const ToolSession& tool) {
  if (replay.inputs.empty()) return {};
  std::ranges::stable_sort(places, {}, &UncertainPlace::likely_input);
  Search search(replay, tool);
  search.settle(places, false);
  while (search.settle(places, true)) {
  }
  return {search.seen().begin(), search.seen().end()};
}

}  // namespace braid::report
