// The fuzzing loop: loads the inputs, then gives the stages one entry after another.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/loop/evaluator.hpp>
#include <braid/framework/loop/judging.hpp>
#include <braid/framework/loop/loader.hpp>
#include <braid/framework/loop/selection.hpp>
#include <braid/framework/loop/state.hpp>
#include <braid/framework/tokens.hpp>

namespace braid::framework::loop {

template <class InputType, class Fuzzer>
class Engine {
 public:
  using Input = InputType;
  using StateType = State<Input, Fuzzer>;

  Engine(Fuzzer& fuzzer, Campaign& campaign)
      : fuzzer_(fuzzer),
        campaign_(campaign),
        state_(fuzzer, campaign),
        confirmer_(state_),
        evaluator_(state_, confirmer_) {}

  void fuzz() {
    campaign_.display = {[this](const std::string& line) { fuzzer_.monitor.notice(line); },
                         [this](const Status& status) { fuzzer_.monitor.update(status); }};
    select_parts(state_);
    if (!campaign_.settings().files_to_judge.empty()) return judge();
    // Under -j only the supervisor has a monitor, and only the instances have the other parts.
    start_tree(fuzzer_.monitor, campaign_.session);
    confirmer_.read_known_findings();
    if (campaign_.settings().jobs == 1) {
      run_instance();
    } else {
      campaign_.supervise([this] { run_instance(); },
                          [this] { std::destroy_at(&fuzzer_.executor); });
    }
    campaign_.give_verdict();
  }

  // Context is implemented with these.

  [[nodiscard]] StateType& state() { return state_; }
  [[nodiscard]] Evaluator<StateType>& evaluator() { return evaluator_; }

  template <template <class> class As, class Part>
  void run_stage(Slot<Part>& slot, Turn turn) {
    if (!slot.enabled) return;
    evaluator_.flush();  // What the outer stage has submitted is credited to it.
    const RunningStage::Scope scope(campaign_.stage, slot);
    work_on<As>(turn, [&](auto& context) { slot.part.run(context); });
  }

  template <template <class> class As>
  void work_on(Turn turn, auto&& work) {
    evaluator_.flush();
    const EntryId outer = std::exchange(state_.current, turn.entry);
    As<Engine> context(*this, turn);
    work(context);
    evaluator_.flush();
    state_.current = outer;
  }

  template <template <class> class As>
  bool visit(auto& slot, Turn turn) {
    evaluator_.flush();  // The outer stage's listeners may ask for another turn.
    const bool more_on_outer = std::exchange(more_to_do_, false);
    run_stage<As>(slot, turn);
    return std::exchange(more_to_do_, more_on_outer);
  }

  void replace_input(EntryId id, Input input) {
    Bytes rendering;
    const EntryInfo& entry = state_.corpus.infos()[id];
    // With another post-processor than before, the stage has never run what the file holds.
    if (state_.renderer.post_processes() &&
        !(state_.renderer.render(state_.corpus.input(id), rendering) &&
          content_hash(rendering) == entry.hash)) {
      return;
    }
    state_.renderer.fit(input);
    if (!state_.renderer.render(input, rendering)) return;
    const std::uint64_t hash = content_hash(rendering);
    if (entry.file) {
      campaign_.store->forms.carry_over(entry.hash, hash);
      state_.renderer.store(input, rendering);
    }
    campaign_.rewrite_entry(entry, rendering);
    state_.corpus.replace(id, std::move(input), rendering.size(), hash);
  }

  void request_another_turn() { more_to_do_ = true; }

 private:
  // A stage may skip a turn. When all have done so this often, the campaign has nothing left to
  // try.
  static constexpr std::uint64_t max_idle_turns_per_entry = 1000;

  // The file that is under test.
  [[nodiscard]] std::string program() const {
    const Target& target = campaign_.settings().target;
    if constexpr (requires { fuzzer_.executor.program_of(target); }) {
      return fuzzer_.executor.program_of(target);
    }
    return target.command.front();
  }

  void judge() {
    prepare_to_judge(campaign_.config.settings);
    campaign_.display.notice = [](const std::string& line) {
      std::fputs((line + '\n').c_str(), stderr);
    };
    std::apply([&](auto&... data) { (start_tree(data, campaign_.session), ...); }, state_.shared);
    start_tree(fuzzer_.report, campaign_.session);
    start_tree(fuzzer_.executor, campaign_.session);
    judge_files(campaign_.settings(), [this](ByteView input, std::string_view name) {
      const auto run = state_.run_finding(input, name);
      if (run.failed() || fuzzer_.report.judge(run) == Interest::none) return Judgement{run};
      return Judgement{run, objection_to(run, fuzzer_.report)};
    });
  }

  void run_instance() {
    if (!start()) return;
    if (campaign_.execs_left() == 0 && campaign_.settings().execs > 1) {
      campaign_.session.notice(
          "warning: the stored inputs have used up --execs, so nothing is fuzzed");
    }
    try {
      while (take_turn()) evaluator_.admit_postponed();
      campaign_.session.notice("the enabled stages have nothing left to try");
    } catch (const Stopped&) {
      evaluator_.warn_of_one_path();
    } catch (const std::exception& error) {
      // The cause may be a full disk, and it is the first error that the user needs to see.
      try {
        finish();
      } catch (const std::exception& second) {
        if (std::string_view(second.what()) != error.what())
          campaign_.session.notice(second.what());
      }
      if (dynamic_cast<const UsageError*>(&error) == nullptr) throw;
      throw std::runtime_error(error.what());  // Exit with 1, since the fuzzing had begun.
    }
    finish();
  }

  // Returns false if the campaign is over before it has begun.
  bool start() {
    try {
      start_parts();
      return true;
    } catch (const Stopped&) {
      if (!show_early_findings()) campaign_.stopped_while_starting();
    } catch (const UsageError& error) {
      if (!show_early_findings()) throw;
      campaign_.session.notice(error.what());
    }
    return false;
  }

  // Publishes the findings of a start that did not finish. Returns whether they are the result that
  // the user asked for, so that the unfinished start is no error.
  bool show_early_findings() {
    confirmer_.conclude();
    if (!campaign_.store || campaign_.store->findings.open() == 0) return false;
    state_.publish(true);
    finish_services();
    return campaign_.settings().findings.fail || campaign_.stop.found_awaited_crash();
  }

  void start_parts() {
    std::vector<InputFile> seeds = campaign_.open(program());
    const SavedState saved = std::move(campaign_.store->resumption.state);
    state_.random = Random(*campaign_.settings().random_seed);
    saved.get(SavedState::campaign, state_.shared);
    state_.each_root([&]<class Root>(Root& root) {
      if constexpr (!std::same_as<Root, decltype(fuzzer_.monitor)>) {
        start_tree(root, campaign_.session);
      }
    });
    state_.each_root([this](auto& root) {
      walk(root, [this](auto& part) {
        if constexpr (requires { part.post_processor(); })
          state_.renderer.add(part.post_processor());
      });
    });
    if (state_.has_domains) {
      Status status;
      report_tree(fuzzer_.executor, status);
      state_.features.make_room_for(status.known_edges);
    }
    if constexpr (requires { fuzzer_.executor.tokens(); }) {
      for (const Bytes& token : fuzzer_.executor.tokens())
        std::get<Tokens>(state_.shared).learn(token);
    }
    if constexpr (requires { fuzzer_.executor.unpack(seeds, campaign_.session); }) {
      seeds = fuzzer_.executor.unpack(std::move(seeds), campaign_.session);
    }
    Loader(state_, confirmer_, seeds).load(saved);
    walk(fuzzer_.stages, [context = Context(*this, Turn{})](auto& stage) {
      if constexpr (requires { stage.prepare(context); }) stage.prepare(context);
    });
  }

  bool take_turn() {
    evaluator_.import_from_siblings();
    state_.forget_last_input();
    CampaignView<StateType> view(state_);
    const Turn turn = fuzzer_.scheduler.next(state_.corpus.infos(), state_.random, view);
    if (turn.entry >= state_.corpus.size()) {
      throw std::logic_error("the scheduler has chosen an entry that the corpus does not have");
    }
    const std::uint64_t execs_before = evaluator_.execs();
    state_.current = state_.scheduled = turn.entry;
    more_to_do_ = false;
    evaluator_.keep_time();

    Context context(*this, turn);
    fuzzer_.services.for_each([&](auto& service) { service.run(context); });
    fuzzer_.stages.run(context);
    evaluator_.flush();
    state_.corpus.count_turn(turn.entry);
    campaign_.meter.count_turn(state_.corpus.size(),
                               campaign_.store->output.files(Folder::queue).size());
    state_.forget_last_input();
    fuzzer_.scheduler.finish(turn, more_to_do_, view);

    if (evaluator_.execs() == execs_before) evaluator_.catch_up();  // Usually a run does this.
    idle_turns_ = evaluator_.execs() == execs_before ? idle_turns_ + 1 : 0;
    return idle_turns_ <= max_idle_turns_per_entry * state_.corpus.size() || wait_for_inputs();
  }

  // Returns false if no other fuzzer is going to bring any.
  bool wait_for_inputs() {
    bool from_services = false;
    fuzzer_.services.for_each([&](auto& service) { from_services |= service.expects_inputs(); });
    return campaign_.instance->wait_for_others(from_services, campaign_.meter.totals.execs);
  }

  void finish_services() {
    fuzzer_.services.for_each([](auto& service) { service.finish(); });
  }

  void finish() {
    confirmer_.conclude();
    state_.publish(true);
    state_.save();
    finish_services();
  }

  Fuzzer& fuzzer_;
  Campaign& campaign_;
  StateType state_;
  Confirmer<StateType> confirmer_;
  Evaluator<StateType> evaluator_;
  bool more_to_do_ = false;
  std::uint64_t idle_turns_ = 0;
};

}  // namespace braid::framework::loop
