// Runs the inputs that stages make, applies the feedbacks, stores what they find and credits the
// stage. It throws Stopped, instead of running an input, when the campaign is over.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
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
  using Result = Evaluation<Run>;
  using Listener = std::function<void(const Result&)>;

  Evaluator(State& state, Confirmer<State>& confirmer)
      : state_(state), confirmer_(confirmer), campaign_(state.campaign) {}

  Result evaluate(const Input& input, const auto&... requests) {
    flush();
    catch_up();
    if constexpr (std::same_as<Input, Bytes>) {
      if (state_.renderer.is_identity()) return evaluate_now({fitted(input)}, requests...);
    }
    if (!state_.renderer.render(input, rendering_)) return decline();
    return evaluate_now({rendering_, &input}, requests...);
  }

  Result import(ByteView rendering, const Provenance& from) {
    flush();
    catch_up();
    return evaluate_now({fitted(rendering), nullptr, from.text});
  }

  void submit(Input&& input, Listener&& listener) {
    if constexpr (BatchExecutor<decltype(state_.fuzzer.executor)>) {
      if (!state_.has_requests) return add_to_batch(std::move(input), std::move(listener));
    }
    tell(listener, evaluate(input));
  }

  // Runs what has been submitted.
  void flush() {
    refuse_listeners();
    if constexpr (BatchExecutor<decltype(state_.fuzzer.executor)>) {
      if (batch_size_ == 0) return;
      const std::size_t submitted = std::exchange(batch_size_, 0);
      catch_up();
      keep_time();
      const std::span inputs(batch_.data(), std::min(submitted, campaign_.execs_left()));
      for (const Bytes& input : inputs) campaign_.store->findings.in_flight().add(input);
      state_.fuzzer.executor.run_batch(
          inputs, limit_for_mutants(), [&](std::size_t position, Execution execution) {
            const auto& [input, listener] = submissions_[position];
            const Subject subject{inputs[position], input ? &*input : nullptr};
            tell(listener, judge(credit(execution, subject.rendering), subject));
          });
      clear_in_flight();
    }
  }

  [[nodiscard]] std::uint64_t execs() const { return campaign_.meter.totals.execs + batch_size_; }

  // With the inputs that could not be run, so that those use up a stage's budget too.
  [[nodiscard]] std::uint64_t attempts() const { return execs() + declined_; }

  [[nodiscard]] Progress progress() const {
    return {cost_, paths_, state_.edges.size() - imported_edges_, findings_};
  }

  void charge(Work work) {
    campaign_.stage->effort.work += work;
    cost_ += work;
  }

  void admit_postponed() {
    const std::optional<SlowInput<Input>> due = state_.slow.take_due();
    if (!due) return;
    const Run result = run(due->bytes, unlimited_work);
    if (result.outcome != Outcome::timeout && confirmer_.wants(result)) {
      confirmer_.confirm(result, due->origin);
    }
    if (keep(result, input_of(*due), due->origin)) state_.slow.allow_for_entry(result.work);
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
    findings_ = before.findings;
  }

  // Does the runs that the framework needs for itself. They come before a stage's run, so that the
  // observers are left showing the stage's.
  void catch_up() {
    // Retries have a share of their own. One hang would otherwise starve the stage that is running.
    const Work cost = cost_;
    retry_cut_short();
    cost_ = cost;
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

  // What is run, and where it is from. `input` is null if the rendering has to stand for it.
  struct Subject {
    ByteView rendering;
    const Input* input = nullptr;
    std::string_view provenance{};
  };

  struct Submission {
    std::optional<Input> input;
    Listener listener;
  };

  static const Input* input_of(const SlowInput<Input>& slow) {
    return slow.input ? &*slow.input : nullptr;
  }

  // The result is valid until the next call.
  [[nodiscard]] ByteView fitted(ByteView input) {
    const Settings& settings = campaign_.settings();
    if (input.size() >= settings.min_len && input.size() <= settings.target.max_len) return input;
    rendering_.assign(input.begin(), input.end());
    settings.fit(rendering_);
    return rendering_;
  }

  void add_to_batch(Input input, Listener listener) {
    refuse_listeners();
    Submission& submission = submissions_[batch_size_];
    Bytes& rendering = batch_[batch_size_];
    if (state_.renderer.is_identity()) {
      if constexpr (std::same_as<Input, Bytes>)
        campaign_.settings().fit(rendering = std::move(input));
    } else if (!state_.renderer.render(submission.input.emplace(std::move(input)), rendering)) {
      if (listener) flush();  // Listeners are called in order.
      return tell(listener, decline());
    }
    submission.listener = std::move(listener);
    if (++batch_size_ == batch_.size()) flush();
  }

  void tell(const Listener& listener, const Result& result) {
    if (!listener) return;
    in_listener_ = true;
    listener(result);
    in_listener_ = false;
  }

  // The executor may be in the middle of a batch.
  void refuse_listeners() const {
    if (!in_listener_) return;
    throw std::logic_error(
        "the function given to submit has tried to run an input; have it note the input, and run "
        "that after context.flush()");
  }

  Result decline() {
    keep_time();
    ++declined_;
    Run none = state_.last_run();
    static_cast<Execution&>(none) = {Outcome::stopped};
    none.input = {};
    return {none, std::nullopt};
  }

  // Forgets the inputs that have been judged. One that was cut short still waits for its retry.
  void clear_in_flight() {
    if (!cut_short_) campaign_.store->findings.in_flight().clear();
  }

  [[nodiscard]] Work limit_for_mutants() const {
    return state_.slow.limit_near(state_.corpus.infos()[state_.current].work);
  }

  // A stage may also run another entry than its own, or another fuzzer's.
  [[nodiscard]] Work limit_for(const Subject& subject) const {
    const Work near = limit_for_mutants();
    if (near == state_.slow.limit()) return near;
    const bool is_mutant =
        subject.provenance.empty() && !state_.corpus.has_stored(content_hash(subject.rendering));
    return is_mutant ? near : state_.slow.limit();
  }

  Result evaluate_now(const Subject& subject, const auto&... requests) {
    // An input that waits for a heap check may be the mutant of any entry.
    constexpr bool checks_heap = (... || std::same_as<decltype(requests), const WithHeapCheck&>);
    const Work limit = checks_heap ? state_.slow.limit() : limit_for(subject);
    const Run run = this->run(subject.rendering, limit, requests...);
    if (sizeof...(requests) > 0 || state_.has_requests) {
      run.observers.for_each([this](const auto& slot) {
        if constexpr (requires { slot.part.cost(); }) charge(slot.part.cost());
      });
    }
    // A request can end a run early, and a partial run is not judged.
    const Result result =
        run.outcome == Outcome::stopped ? Result{run, std::nullopt} : judge(run, subject);
    clear_in_flight();
    return result;
  }

  Run run(ByteView stored, Work limit, const auto&... requests) {
    keep_time();
    campaign_.store->findings.in_flight().add(stored);
    const auto start = std::chrono::steady_clock::now();
    const Execution execution = state_.execute(stored, limit, requests...);
    if (sizeof...(requests) == 0 && execution.outcome == Outcome::exit) {
      campaign_.meter.time_run(std::chrono::steady_clock::now() - start);
    }
    return credit(execution, stored);
  }

  Run run_past_limits(ByteView stored) {
    const StopConditions::Grace grace(campaign_.stop);
    return credit(state_.execute(stored, unlimited_work), stored);
  }

  Run credit(Execution execution, ByteView rendering) {
    Effort& effort = campaign_.stage->effort;
    ++effort.execs;
    effort.work += execution.work;
    cost_ += cost_of_runs(1, execution.work);
    return state_.observe(execution, rendering);
  }

  [[nodiscard]] Origin origin_of_find(std::string_view provenance) const {
    return campaign_.origin(state_.corpus.infos()[state_.current], provenance);
  }

  Result judge(const Run& run, const Subject& subject) {
    Result result{run, std::nullopt};
    if (one_path_) one_path_ = run.path() == state_.corpus.infos().front().path;
    if (run.failed() && !run.has_strayed) note_dead_end(run, subject);
    if (run.outcome == Outcome::timeout && !run.is_stalled()) {
      consider_retry(run, subject);
    } else if (confirmer_.wants(run)) {
      result.reported = confirmer_.confirm(run, origin_of_find(subject.provenance));
      findings_ += result.reported && run.outcome != Outcome::timeout && !run.has_strayed;
    }
    if (!campaign_.suits_corpus(run)) return result;

    CampaignView<State> view(state_);
    state_.fuzzer.scheduler.observe(state_.features.with_edges(run.coverage()), view);
    if (state_.fuzzer.keep.judge(run) == Interest::none) return result;
    result.added = keep(run, subject.input, origin_of_find(subject.provenance));
    result.is_durable = result.added && !state_.corpus.infos()[*result.added].transient();
    return result;
  }

  [[nodiscard]] std::optional<Input> input_of(ByteView rendering, const Input* given) {
    return given != nullptr ? *given : state_.renderer.recover(rendering);
  }

  void note_dead_end(const Run& run, const Subject& subject) {
    const Coverage edges = run.coverage();
    // An import is no mutant of the current entry.
    if (!subject.provenance.empty() || !state_.dead_ends.is_new(edges, state_.edges)) return;
    if (std::optional<Input> input = input_of(run.input, subject.input)) {
      state_.renderer.fit(*input);
      state_.dead_ends.add(
          {std::move(*input), state_.current, run.work, {edges.begin(), edges.end()}},
          state_.edges);
    }
  }

  std::optional<EntryId> keep(const Run& run, const Input* given, const Origin& origin) {
    if (!campaign_.suits_corpus(run) || (run.has_strayed && !run.failed())) return std::nullopt;
    const Interest interest = state_.fuzzer.keep.judge(run);
    const ByteView stored = run.input;
    // AFL++ would skip an empty file, and there is nothing in one to work on.
    if (interest == Interest::none || stored.empty()) return std::nullopt;
    if (state_.corpus.has_stored(content_hash(stored))) return std::nullopt;
    std::optional<Input> input = input_of(stored, given);
    if (!input && !std::exchange(has_dropped_import_, true)) {
      campaign_.session.notice(
          "warning: inputs from other fuzzers or machines are dropped, since this one cannot read "
          "them; give its StoredForm a `parse`");
    }
    if (!input) return std::nullopt;

    EntryInfo info{.source = origin.source, .parent = origin.parent, .depth = origin.depth};
    if (interest == Interest::high) {
      const bool new_edge = !state_.edges.contains_all(run.coverage());
      if (origin.is_import) campaign_.store->forms.adopt(content_hash(stored));
      state_.renderer.store(*input, stored);
      info.file = campaign_.save_entry(origin.label + (new_edge ? ",+cov" : ""), stored, true);
      ++origin.effort->finds;
      if (new_edge) state_.slow.count_find();
    }
    ++origin.effort->paths;
    ++paths_;
    return state_.admit(run, std::move(*input), info);
  }

  void import_entry(const Import& find) {
    if (state_.corpus.has_stored(content_hash(find.input))) return;
    keep_time();
    const Run result = credit(state_.run_again(find.input), find.input);
    if (result.failed()) return void(judge(result, {find.input, nullptr, find.provenance}));
    Origin origin = origin_of_find(find.provenance);
    if (find.is_seed) origin.depth = 0;
    if (!keep(result, nullptr, origin)) return;
    state_.slow.allow_for(origin.depth, result.work);
  }

  // The limit on work may be hiding a hang, a crash or new coverage, even on familiar edges.
  void consider_retry(const Run& run, const Subject& subject) {
    const bool wanted = confirmer_.wants(run);
    if (!wanted && state_.slow.limit() == unlimited_work) return;
    const bool promising = wanted && !state_.edges.contains_all(run.coverage());
    if (state_.slow.may_retry(promising) && (promising || !cut_short_)) {
      cut_short_ = {Bytes(run.input.begin(), run.input.end()), std::nullopt,
                    origin_of_find(subject.provenance)};
      if (subject.input != nullptr) cut_short_->input = *subject.input;
    }
  }

  // A time-out may be no more than the limit on work, or a busy machine. The full run decides.
  void retry_cut_short() {
    if (!cut_short_) return;
    SlowInput<Input> slow = *std::exchange(cut_short_, std::nullopt);
    const Run retried = run(slow.bytes, unlimited_work);
    // The first run only reached the limit on work, so this is the first real time-out. A busy
    // machine can cause one, so it takes a second to count.
    const bool in_doubt = retried.outcome == Outcome::timeout &&
                          state_.slow.limit() != unlimited_work && confirmer_.wants(retried);
    const Run result = in_doubt ? run_past_limits(slow.bytes) : retried;
    state_.slow.count_retry(retried.work + (in_doubt ? result.work : 0));
    if (confirmer_.wants(result)) {
      confirmer_.confirm(result, slow.origin);
    } else if (result.work <= state_.slow.limit()) {
      keep(result, input_of(slow), slow.origin);
    } else if (campaign_.suits_corpus(result) && !state_.edges.contains_all(result.coverage())) {
      slow.work = result.work;
      state_.slow.postpone(std::move(slow));
    }
    clear_in_flight();
  }

  State& state_;
  Confirmer<State>& confirmer_;
  Campaign& campaign_;
  std::array<Bytes, batch_capacity> batch_;
  std::array<Submission, batch_capacity> submissions_;
  std::size_t batch_size_ = 0;
  std::uint64_t declined_ = 0;
  bool in_listener_ = false;
  bool has_dropped_import_ = false;
  std::optional<SlowInput<Input>> cut_short_;
  Bytes rendering_;
  bool one_path_ = true;
  Work cost_ = 0;
  std::uint64_t paths_ = 0;
  std::uint64_t findings_ = 0;
  std::uint64_t imported_edges_ = 0;
};

}  // namespace braid::framework::loop
