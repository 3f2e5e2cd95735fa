// Everything that a campaign holds in memory. Its type follows from what the parts declare.
#pragma once

#include <algorithm>
#include <tuple>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/framework/campaign_view.hpp>
#include <braid/framework/corpus.hpp>
#include <braid/framework/dead_ends.hpp>
#include <braid/framework/features.hpp>
#include <braid/framework/loop/campaign.hpp>
#include <braid/framework/loop/oracles.hpp>
#include <braid/framework/loop/part_tree.hpp>
#include <braid/framework/loop/renderer.hpp>
#include <braid/framework/loop/slow_inputs.hpp>
#include <braid/framework/observation.hpp>

namespace braid::framework::loop {

template <class Request>
concept EndsRun = Request::ends_run;

template <class InputType, class Fuzzer>
struct State {
  using Input = InputType;
  using EntryData = typename Fuzzer::template Declared<EntryDataOf>;
  using Shared = typename Fuzzer::template Declared<SharedOf>;
  using ObserverParts = decltype(std::declval<Fuzzer>().executor.parts);
  using Run = Observation<ObserverParts, mp::mp_rename<Shared, std::tuple>>;
  using Requests = typename Fuzzer::template Declared<RequestsOf>;

  State(Fuzzer& composed, Campaign& running) : fuzzer(composed), campaign(running) {
    each_root([&](auto& root) { declare_tree(root, campaign.config.declarations); });
  }

  // Shared data comes first, so that a bad dictionary is refused before the target starts.
  void each_root(auto&& visit) {
    std::apply([&](auto&... data) { (visit(data), ...); }, shared);
    visit(fuzzer.monitor);
    visit(fuzzer.stages);
    visit(fuzzer.keep);
    visit(fuzzer.report);
    visit(fuzzer.scheduler);
    visit(fuzzer.executor);
    fuzzer.services.for_each(visit);
  }

  // Runs the target with these requests, and with those that parts have for every run.
  template <class... Given>
  Execution execute(ByteView rendering, Work limit, const Given&... requests) {
    constexpr bool ends_run = (... || EndsRun<Given>);
    if constexpr (!mp::mp_empty<Requests>::value && !ends_run) {
      if (has_requests) return execute_with(Requests{}, rendering, limit, requests...);
    }
    return fuzzer.executor.run(rendering, limit, requests...);
  }

  // Counts a run that has just ended, and pairs it with the observers.
  Run observe(Execution execution, ByteView rendering) {
    ++campaign.meter.totals.execs;
    campaign.meter.totals.timeouts += execution.outcome == Outcome::timeout;
    slow.count_run(execution.work);
    last_execution_ = execution;
    last_rendering_ = rendering;
    fuzzer.executor.parts.for_each([this](auto& slot) {
      if constexpr (requires(const Run& run) { slot.part.observe(run); }) {
        if (slot.enabled)
          slot.part.observe(
              Run{last_execution_, fuzzer.executor.parts, last_rendering_, {}, &shared});
      }
    });
    if (has_domains) features.gather(fuzzer.executor.parts);
    return last_run();
  }

  [[nodiscard]] Run last_run() {
    return {last_execution_, fuzzer.executor.parts, last_rendering_, features.coverage(), &shared};
  }

  // The bytes are the stage's, and end with it.
  void forget_last_input() { last_rendering_ = {}; }

  // As `Execution::finding`, with the name of the oracle if it is one's.
  [[nodiscard]] Finding finding_of(const Run& run) {
    Finding finding = run.finding();
    if (!run.failed()) finding.oracle = objection_to(run, fuzzer.report).oracle;
    return finding;
  }

  // These two run an input outside any stage. They throw Stopped when the campaign is over.
  Run run_now(ByteView stored, Work limit, const auto&... requests) {
    if (campaign.stop.should_stop()) throw Stopped{};
    return observe(execute(stored, limit, requests...), stored);
  }

  // The first run of new code is slow, so one time-out proves nothing.
  Run run_warm(ByteView stored, const auto&... requests) {
    const Run first = run_now(stored, unlimited_work, requests...);
    return first.outcome == Outcome::timeout ? run_now(stored, unlimited_work, requests...) : first;
  }

  // The same for a finding, with heap checking if its name asks for that.
  Run run_finding(ByteView stored, std::string_view name) {
    if constexpr (can_check_heap) {
      if (const auto check = heap_check_for(name)) return run_warm(stored, *check);
    }
    return run_warm(stored);
  }

  // Repeats a run in a fresh process.
  Execution run_fresh(ByteView stored, const Execution& first) {
    if constexpr (can_check_heap) {
      if (first.is_silent)
        return fuzzer.executor.run_fresh(stored, WithHeapCheck{first.passed_heap_errors});
    }
    return fuzzer.executor.run_fresh(stored);
  }

  void watch_code() {
    if constexpr (requires { fuzzer.executor.code_files(); }) {
      campaign.store->code.look(fuzzer.executor.code_files());
    }
  }

  // Runs an entry of an earlier session or another instance, with no limit on work and with the
  // observers that `Keep` requests.
  Execution run_again(ByteView stored) {
    return std::apply(
        [&](const auto&... requests) { return execute(stored, unlimited_work, requests...); },
        mp::mp_rename<Declared<ReplayRequestsOf, decltype(fuzzer.keep)>, std::tuple>{});
  }

  // Adds the input that `run` ran. The caller has saved it as `info.file`, unless it is transient.
  // An entry of an earlier session gets its data back from `saved`.
  EntryId admit(const Run& run, Input input, EntryInfo info, const SavedState* saved = nullptr) {
    info.size = run.input.size();
    info.hash = content_hash(run.input);
    info.path = run.path();
    info.work = run.work;
    info.earlier_edges = static_cast<std::uint32_t>(first_hits.size());
    std::ranges::copy_if(info.file ? run.coverage() : Coverage{}, std::back_inserter(first_hits),
                         [this](EdgeHit hit) { return !edges.contains(hit.edge); });
    info.new_edges = static_cast<std::uint32_t>(first_hits.size()) - info.earlier_edges;
    slow.count_entry(run.work);
    renderer.fit(input);
    fuzzer.keep.commit(run);
    edges.insert(Coverage(first_hits).last(info.new_edges));
    const EntryInfo& entry = corpus.add(std::move(input), info, scheduled);
    if (saved != nullptr) saved->get(entry.hash, corpus.data(entry.id));
    CampaignView<State> view(*this);
    fuzzer.scheduler.add(entry, features.with_edges(run.coverage()), view);
    return entry.id;
  }

  // What the target last wrote to standard error, as the end of a sentence.
  std::string target_said() {
    if constexpr (requires { fuzzer.executor.target_said(); }) return fuzzer.executor.target_said();
    return {};
  }

  void publish(bool final) {
    Status status;
    status.final = final;
    status.edges = edges.size();
    if (!corpus.empty()) status.current_entry = corpus.infos()[current].file.value_or(0);
    using Runner = decltype(fuzzer.executor);
    if constexpr (Named<Runner>) status.executor = Runner::name;
    for (const EntryInfo& entry : corpus.infos()) {
      status.pending += !entry.transient() && entry.turns == 0;
      status.max_depth = std::max<std::uint64_t>(status.max_depth, entry.depth);
    }
    each_root([&](auto& root) { report_tree(root, status); });
    campaign.publish(status);
  }

  void save() {
    SavedState saved;
    saved.put(SavedState::campaign, shared);
    for (const EntryInfo& entry : corpus.infos()) {
      if (entry.transient()) continue;
      std::tuple history{EntryHistory{entry.depth, entry.turns}};
      saved.put(entry.hash, history);
      saved.put(entry.hash, corpus.data(entry.id));
    }
    campaign.store->write_state(std::move(saved), campaign.meter.session_seconds());
    campaign.instance->save_bookmarks();
  }

  Fuzzer& fuzzer;
  Campaign& campaign;
  mp::mp_rename<Shared, std::tuple> shared;
  Corpus<Input, mp::mp_rename<EntryData, std::tuple>> corpus;
  EntryId scheduled = 0;
  EntryId current = 0;  // Differs from `scheduled` while a stage visits another entry.
  Random random{0};
  EdgeSet edges;
  std::vector<EdgeHit> first_hits;  // The same edges, in the order of the entries that found them.
  SlowInputs<Input> slow;
  DeadEnds<Input> dead_ends;
  Renderer<Input> renderer{campaign};
  FeatureSpace features;
  bool has_domains = false;   // Other than edges, that are on.
  bool has_requests = false;  // A part that lists some is enabled.

 private:
  static constexpr bool can_check_heap = requires(Fuzzer& composed) {
    composed.executor.run_fresh(ByteView{}, WithHeapCheck{});
    composed.executor.run(ByteView{}, Work{}, WithHeapCheck{});
  };

  template <class... Standing>
  Execution execute_with(Types<Standing...> /*standing*/, ByteView rendering, Work limit,
                         const auto&... requests) {
    return fuzzer.executor.run(rendering, limit, Standing{}..., requests...);
  }

  Execution last_execution_;
  ByteView last_rendering_;
};

}  // namespace braid::framework::loop
