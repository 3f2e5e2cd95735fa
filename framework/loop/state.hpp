// Everything that a campaign holds in memory. Its type follows from what the parts declare.
#pragma once

#include <algorithm>
#include <tuple>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/framework/corpus.hpp>
#include <braid/framework/input.hpp>
#include <braid/framework/loop/campaign.hpp>
#include <braid/framework/loop/part_tree.hpp>
#include <braid/framework/loop/slow_inputs.hpp>
#include <braid/framework/observation.hpp>

namespace braid::framework::loop {

template <class InputType, class Fuzzer>
struct State {
  using Input = InputType;
  using EntryData = typename Fuzzer::template Declared<EntryDataOf>;
  using Shared = typename Fuzzer::template Declared<SharedOf>;
  using ObserverParts = decltype(std::declval<Fuzzer>().executor.parts);
  using Run = Observation<ObserverParts>;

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

  // Counts a run that has just ended, and pairs it with the observers.
  Run observe(Execution execution) {
    ++campaign.meter.totals.execs;
    campaign.meter.totals.timeouts += execution.outcome == Outcome::timeout;
    slow.count_run(execution.work);
    return {execution, fuzzer.executor.parts};
  }

  // These two run an input outside any stage. They throw Stopped when the campaign is over.
  Run run_now(ByteView stored, Work limit) {
    if (campaign.stop.should_stop()) throw Stopped{};
    return observe(fuzzer.executor.run(stored, limit));
  }

  // The first run of new code is slow, so one time-out proves nothing.
  Run run_warm(ByteView stored) {
    const Run first = run_now(stored, unlimited_work);
    return first.outcome == Outcome::timeout ? run_now(stored, unlimited_work) : first;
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
        [&](const auto&... requests) {
          return fuzzer.executor.run(stored, unlimited_work, requests...);
        },
        mp::mp_rename<Declared<RequestsOf, decltype(fuzzer.keep)>, std::tuple>{});
  }

  // Adds the input that `run` ran. The caller has saved it as `info.file`, unless it is transient.
  EntryId admit(const Run& run, Input input, ByteView stored, EntryInfo info) {
    const Coverage coverage = run.coverage();
    info.size = stored.size();
    info.hash = content_hash(stored);
    info.path = path_hash(coverage);
    info.work = run.work;
    fuzzer.keep.commit(run);
    if (info.file) edges.insert(coverage);
    const EntryInfo& entry = corpus.add(std::move(input), info, scheduled);
    fuzzer.scheduler.add(entry, coverage);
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
  SlowInputs slow;
};

}  // namespace braid::framework::loop
