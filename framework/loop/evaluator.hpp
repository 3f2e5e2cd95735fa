// Runs the inputs that stages make, applies the feedbacks, stores what they find and credits the
// stage. It throws Stopped, instead of running an input, when the campaign is over.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include <braid/base/error.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/context.hpp>
#include <braid/framework/loop/confirmer.hpp>
#include <braid/framework/loop/state.hpp>

namespace braid::framework::loop {

// A batch is large enough that switching between the fuzzer and the target costs next to nothing.
// An executor with very short runs declares a larger one.
template <class Runner>
inline constexpr std::size_t batch_size_of = 32;
template <class Runner>
  requires(Runner::batch_size > 0)
inline constexpr std::size_t batch_size_of<Runner> = Runner::batch_size;

template <class State>
class Evaluator {
 public:
  using Input = typename State::Input;
  using Run = typename State::Run;
  using Result = Evaluation<typename State::ObserverParts>;

  Evaluator(State& state, Confirmer<State>& confirmer)
      : state_(state), confirmer_(confirmer), campaign_(state.campaign) {}

  Result evaluate(const Input& input, const auto&... requests) {
    return evaluate_from({}, input, requests...);
  }

  Result import(const Input& input, const Provenance& from) {
    return evaluate_from(from.text, input);
  }

  void submit(const Input& input) {
    if constexpr (BatchExecutor<decltype(state_.fuzzer.executor)>) {
      campaign_.settings().fit(batch_[batch_size_++] = StoredForm<Input>::encode(input));
      if (batch_size_ == batch_.size()) flush();
    } else {
      evaluate(input);
    }
  }

  // Trades buffers with the batch, which spares a copy.
  void submit(Input&& input) {
    if constexpr (BatchExecutor<decltype(state_.fuzzer.executor)> && std::same_as<Input, Bytes>) {
      campaign_.settings().fit(input);
      batch_[batch_size_++].swap(input);
      if (batch_size_ == batch_.size()) flush();
    } else {
      submit(std::as_const(input));
    }
  }

  // Runs what has been submitted.
  void flush() {
    if constexpr (BatchExecutor<decltype(state_.fuzzer.executor)>) {
      if (batch_size_ == 0) return;
      const std::size_t submitted = std::exchange(batch_size_, 0);
      catch_up();
      keep_time();
      const std::span inputs(batch_.data(), std::min(submitted, campaign_.execs_left()));
      for (const Bytes& input : inputs) campaign_.store->findings.in_flight().add(input);
      state_.fuzzer.executor.run_batch(inputs, state_.slow.limit(),
                                       [&](std::size_t position, Execution execution) {
                                         judge(credit(execution), inputs[position]);
                                       });
      clear_in_flight();
    }
  }

  [[nodiscard]] std::uint64_t execs() const { return campaign_.meter.totals.execs + batch_size_; }

  [[nodiscard]] Progress progress() const {
    return {cost_, paths_, state_.edges.size() - imported_edges_};
  }

  void charge(Work work) {
    campaign_.stage->effort.work += work;
    cost_ += work;
  }

  void admit_postponed() {
    const std::optional<SlowInput> due = state_.slow.take_due();
    if (!due) return;
    const Run result = run(due->bytes, unlimited_work);
    if (result.outcome != Outcome::timeout && confirmer_.wants(result)) {
      confirmer_.confirm(result, due->bytes, due->origin);
    }
    if (keep(result, due->bytes, due->origin)) state_.slow.allow_for_entry(result.work);
    clear_in_flight();
  }

  // Runs the finds of the other instances, even in the middle of a stage, since a turn can be long.
  // The running stage is neither charged nor credited for them.
  void import_from_siblings() {
    if (!campaign_.instance->imports_due()) return;
    const RunningStage::Scope scope(campaign_.stage, campaign_.stage.importing);
    const Progress before = progress();
    while (const std::optional<Import> find = campaign_.instance->next_import())
      import_entry(*find);
    imported_edges_ += progress().edges - before.edges;
    cost_ = before.cost;
    paths_ = before.paths;
  }

  // Does the runs that the framework needs for itself. They come before a stage's run, so that the
  // observers are left showing the stage's.
  void catch_up() {
    retry_cut_short();
    import_from_siblings();
    confirmer_.look_up_findings();
  }

  // Stops the campaign, or brings its status and its files up to date, if it is time to.
  void keep_time() {
    if (campaign_.stop.should_stop() || campaign_.execs_left() == 0) throw Stopped{};
    if (!campaign_.status_due()) return;
    state_.watch_code();
    if (campaign_.meter.session_seconds() >= seconds_before_warning) warn_of_one_path();
    if constexpr (requires { state_.fuzzer.executor.advice(); }) {
      if (campaign_.wants_advice()) campaign_.advise(state_.fuzzer.executor.advice());
    }
    state_.publish(false);
    if (campaign_.store->state_due(campaign_.meter.session_seconds())) state_.save();
  }

  // Warns, once, if every run has taken the same path although there have been many.
  void warn_of_one_path() {
    if (campaign_.meter.session_execs() < runs_before_warning) return;
    const auto entries = state_.corpus.infos();
    const auto differs = [&](const EntryInfo& entry) { return entry.path != entries.front().path; };
    if (!std::exchange(one_path_, false) || std::ranges::any_of(entries, differs)) return;
    campaign_.warn_of_one_path(state_.target_said());
  }

 private:
  static constexpr double seconds_before_warning = 2;
  static constexpr std::uint64_t runs_before_warning = 100;
  static constexpr std::size_t batch_capacity =
      batch_size_of<decltype(std::declval<State>().fuzzer.executor)>;

  // The result is valid until the next call.
  [[nodiscard]] ByteView fitted(const Bytes& input) {
    const Settings& settings = campaign_.settings();
    if (input.size() >= settings.min_len && input.size() <= settings.target.max_len) return input;
    settings.fit(fitted_ = input);
    return fitted_;
  }

  // Forgets the inputs that have been judged. One that was cut short still waits for its retry.
  void clear_in_flight() {
    if (!cut_short_) campaign_.store->findings.in_flight().clear();
  }

  Result evaluate_from(std::string_view provenance, const Input& input, const auto&... requests) {
    flush();
    catch_up();
    const Bytes& encoded = StoredForm<Input>::encode(input);
    const ByteView stored = fitted(encoded);
    const Run result = run(stored, state_.slow.limit(), requests...);
    if constexpr (sizeof...(requests) > 0) {
      result.observers.for_each([this](const auto& slot) {
        if constexpr (requires { slot.part.cost(); }) charge(slot.part.cost());
      });
    }
    // A request can end a run early, and a partial run is not judged.
    const std::optional<EntryId> added =
        result.outcome == Outcome::stopped ? std::nullopt : judge(result, stored, provenance);
    clear_in_flight();
    return {result, added};
  }

  Run run(ByteView stored, Work limit, const auto&... requests) {
    keep_time();
    campaign_.store->findings.in_flight().add(stored);
    const auto start = std::chrono::steady_clock::now();
    const Execution execution = state_.fuzzer.executor.run(stored, limit, requests...);
    if (sizeof...(requests) == 0 && execution.outcome == Outcome::exit) {
      campaign_.meter.time_run(std::chrono::steady_clock::now() - start);
    }
    return credit(execution);
  }

  Run run_past_limits(ByteView stored) {
    const StopConditions::Grace grace(campaign_.stop);
    return credit(state_.fuzzer.executor.run(stored, unlimited_work));
  }

  Run credit(Execution execution) {
    Effort& effort = campaign_.stage->effort;
    ++effort.execs;
    effort.work += execution.work;
    cost_ += cost_of_runs(1, execution.work);
    return state_.observe(execution);
  }

  [[nodiscard]] Origin origin_of_find(std::string_view provenance) const {
    return campaign_.origin(state_.corpus.infos()[state_.current], provenance);
  }

  std::optional<EntryId> judge(const Run& run, ByteView stored, std::string_view provenance = {}) {
    if (one_path_) one_path_ = path_hash(run.coverage()) == state_.corpus.infos().front().path;
    if (run.outcome == Outcome::timeout && !run.is_stalled()) {
      consider_retry(run, stored, provenance);
    } else if (confirmer_.wants(run)) {
      confirmer_.confirm(run, stored, origin_of_find(provenance));
    }
    if (!campaign_.suits_corpus(run)) return std::nullopt;

    if constexpr (requires { state_.fuzzer.scheduler.observe(run.coverage()); }) {
      state_.fuzzer.scheduler.observe(run.coverage());
    }
    if (state_.fuzzer.keep.judge(run) == Interest::none) return std::nullopt;
    return keep(run, stored, origin_of_find(provenance));
  }

  std::optional<EntryId> keep(const Run& run, ByteView stored, const Origin& origin) {
    if (!campaign_.suits_corpus(run)) return std::nullopt;
    const Interest interest = state_.fuzzer.keep.judge(run);
    // AFL++ would skip an empty file, and there is nothing in one to work on.
    if (interest == Interest::none || stored.empty()) return std::nullopt;
    if (state_.corpus.has_stored(content_hash(stored))) return std::nullopt;
    std::optional<Input> input = StoredForm<Input>::decode(stored);
    if (!input) return std::nullopt;

    EntryInfo info{.source = origin.source, .parent = origin.parent, .depth = origin.depth};
    if (interest == Interest::high) {
      const bool new_edge = !state_.edges.contains_all(run.coverage());
      info.file = campaign_.save_entry(origin.label + (new_edge ? ",+cov" : ""), stored, true);
      ++origin.effort->finds;
      if (new_edge) state_.slow.count_find();
    }
    ++origin.effort->paths;
    ++paths_;
    return state_.admit(run, std::move(*input), stored, info);
  }

  void import_entry(const Import& find) {
    if (state_.corpus.has_stored(content_hash(find.input))) return;
    keep_time();
    const Run result = credit(state_.run_again(find.input));
    if (result.failed()) return void(judge(result, find.input, find.provenance));
    Origin origin = origin_of_find(find.provenance);
    if (find.is_seed) origin.depth = 0;
    if (!keep(result, find.input, origin)) return;
    state_.slow.allow_for(origin.depth, result.work);
  }

  // The limit on work may be hiding a hang, a crash or new coverage, even on familiar edges.
  void consider_retry(const Run& run, ByteView stored, std::string_view provenance) {
    const bool wanted = confirmer_.wants(run);
    if (!wanted && state_.slow.limit() == unlimited_work) return;
    const bool promising = wanted && !state_.edges.contains_all(run.coverage());
    if (state_.slow.may_retry(promising) && (promising || !cut_short_)) {
      cut_short_ = {Bytes(stored.begin(), stored.end()), origin_of_find(provenance)};
    }
  }

  // A time-out may be no more than the limit on work, or a busy machine. The full run decides.
  void retry_cut_short() {
    if (!cut_short_) return;
    SlowInput slow = *std::exchange(cut_short_, std::nullopt);
    const Run retried = run(slow.bytes, unlimited_work);
    state_.slow.count_retry(retried.work);
    // The first run only reached the limit on work, so this is the first real time-out. A busy
    // machine can cause one, so it takes a second to count.
    const bool in_doubt = retried.outcome == Outcome::timeout &&
                          state_.slow.limit() != unlimited_work && confirmer_.wants(retried);
    const Run result = in_doubt ? run_past_limits(slow.bytes) : retried;
    if (confirmer_.wants(result)) {
      confirmer_.confirm(result, slow.bytes, slow.origin);
    } else if (result.work <= state_.slow.limit()) {
      keep(result, slow.bytes, slow.origin);
    } else if (campaign_.suits_corpus(result) && !state_.edges.contains_all(result.coverage())) {
      state_.slow.postpone(std::move(slow));
    }
    clear_in_flight();
  }

  State& state_;
  Confirmer<State>& confirmer_;
  Campaign& campaign_;
  std::array<Bytes, batch_capacity> batch_;
  std::size_t batch_size_ = 0;
  std::optional<SlowInput> cut_short_;
  Bytes fitted_;
  bool one_path_ = true;
  Work cost_ = 0;
  std::uint64_t paths_ = 0;
  std::uint64_t imported_edges_ = 0;
};

}  // namespace braid::framework::loop
