// Fills the corpus at the start: from an earlier session's queue, then from the seeds.
#pragma once

#include <unordered_map>

#include <braid/base/error.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/loop/finding_loader.hpp>
#include <braid/framework/loop/state.hpp>
#include <braid/framework/seeds/seed_survey.hpp>
#include <braid/framework/seeds/skipped_inputs.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/seed_files.hpp>

namespace braid::framework::loop {

template <class State>
class Loader {
 public:
  Loader(State& state, Confirmer<State>& confirmer, const std::vector<InputFile>& seeds)
      : state_(state),
        confirmer_(confirmer),
        campaign_(state.campaign),
        findings_(state, confirmer),
        skipped_(campaign_.session),
        seeds_(seeds),
        survey_(survey_of(seeds)) {}

  // Throws UsageError if no input is usable.
  void load(const SavedState& saved) {
    if (campaign_.settings().target.timeout_ms) state_.slow.never_cut_short();
    std::size_t resumed = 0;
    try {
      if (campaign_.settings().target.idle == Target::Idle::undecided) survey_stored_seeds();
      for (const auto& [number, path] : campaign_.store->output.files(Folder::queue)) {
        resume_entry(number, {path, path.filename()}, saved);
        if (campaign_.loading) campaign_.loading->advance();
      }
      resumed = state_.corpus.size();
      add_seeds();
      survey_.conclude();
      accept_target();
      findings_.recall_saved();
    } catch (const Stopped&) {
      if (!findings_.holds_any()) throw;
      const StopConditions::Grace grace(campaign_.stop);
      accept_target();
      findings_.drain_spool();
      throw;
    }
    findings_.drain_spool();
    confirmer_.look_up_findings();
    if (failed_seed_ && campaign_.settings().strict_seeds) {
      throw UsageError("a seed is a finding, and that is set to end the campaign; remove the seed");
    }
    if (state_.corpus.empty() && failed_seed_) add_substitute(*failed_seed_);
    if (state_.corpus.empty()) skipped_.fail(campaign_.store->output.root(), state_.target_said());
    skipped_.summarise();
    campaign_.begin(resumed, state_.corpus.size() - resumed, state_.edges.size());
  }

 private:
  using Input = typename State::Input;
  using Run = typename State::Run;

  // Its runs are not counted, since their number may depend on the machine's speed.
  SeedSurvey survey_of(std::vector<InputFile> seeds) {
    return {campaign_.config.settings.target, campaign_.session, std::move(seeds),
            [this](ByteView seed) {
              if (campaign_.stop.should_stop()) throw Stopped{};
              return state_.execute(seed, unlimited_work);
            }};
  }

  // For a campaign whose target has changed, or that has no decision stored. If its seeds are gone,
  // the oldest entry stands in for them.
  void survey_stored_seeds() {
    const auto& queue = campaign_.store->output.files(Folder::queue);
    std::vector<InputFile> seeds;
    for (const auto& [number, path] : queue) {
      const std::string name = path.filename();
      if (EntryName::parse(name).value_or(EntryName{}).is_seed) seeds.push_back({path, name});
    }
    if (seeds.empty() && !queue.empty()) seeds.push_back({queue.begin()->second, {}});
    survey_of(std::move(seeds)).run_all();
  }

  void resume_entry(std::uint32_t number, const InputFile& file, const SavedState& saved) {
    if (campaign_.stop.should_stop()) throw Stopped{};
    const std::optional<Bytes> bytes = skipped_.read_or_skip(file);
    if (!bytes || state_.corpus.has_stored(content_hash(*bytes))) return;
    std::optional<Input> input = state_.renderer.recover(*bytes);
    if (!input) return skipped_.skip_undecodable(file);
    const Run result = state_.observe(state_.run_again(*bytes), *bytes);
    if (!campaign_.suits_corpus(result)) {
      if (result.failed() && result.outcome != Outcome::timeout) {
        findings_.hold(result, campaign_.origin({.file = number}, {}).label, *bytes);
      }
      return pass_over(file, result, *bytes);
    }

    const std::uint64_t hash = content_hash(*bytes);
    std::tuple history{EntryHistory{.depth = depth_by_name(file.name)}};
    saved.get(hash, history);
    const auto [depth, turns] = std::get<0>(history);
    state_.admit(result, std::move(*input), {.file = number, .depth = depth, .turns = turns},
                 &saved);
    state_.slow.allow_for(depth, result.work);
    depths_[number] = depth;
  }

  // Works out the depth of an entry that is newer than the saved state.
  std::uint32_t depth_by_name(const std::string& file_name) {
    const EntryName name = EntryName::parse(file_name).value_or(EntryName{});
    if (!name.source) return 0;
    return name.peer.empty() ? depths_[*name.source] + 1 : 1;
  }

  void add_seeds() {
    const bool resumed = !state_.corpus.empty();
    for (const InputFile& seed : seeds_) {
      if (auto bytes = skipped_.read_or_skip(seed)) add_seed(seed, *bytes, resumed);
      if (campaign_.loading) campaign_.loading->advance();
    }
    // One entry of another instance is enough to start from. The rest are imported later.
    while (state_.corpus.empty()) {
      const std::optional<Import> find = campaign_.instance->next_import();
      if (!find) break;
      add_seed({{}, find->provenance}, find->input, false);
    }
    if (state_.corpus.empty()) generate_seeds();
    if (state_.corpus.empty() && campaign_.settings().seeds.empty()) {
      add_seed({"zeros", "zeros"}, default_seed(campaign_.settings()), false);
    }
    if (campaign_.settings().try_empty_input) {
      const Run result = state_.run_warm({});
      if (result.failed()) findings_.hold(result, campaign_.meter.moment() + ",orig:empty", {});
    }
  }

  void generate_seeds() {
    constexpr int seeds_per_generator = 32;
    walk(state_.fuzzer.stages, [&]<class Part>(Part& part) {
      if constexpr (Generator<Part, Input>) {
        for (int count = 0; count < seeds_per_generator; ++count) {
          Input input = part.generate(state_.random, campaign_.settings().target.max_len);
          Bytes rendering;
          if (!state_.renderer.render(input, rendering) || rendering.empty()) continue;
          try_seed({Part::name, std::string(Part::name)}, std::move(input), rendering,
                   !state_.corpus.empty());
        }
      }
    });
  }

  // A seed that is no rendering of an earlier campaign has yet to be post-processed.
  void add_seed(const InputFile& file, Bytes bytes, bool only_if_new) {
    std::optional<Input> input = state_.renderer.recall(bytes);
    if (!input) {
      input = state_.renderer.parse(bytes);
      if (!input) return skipped_.skip_undecodable(file);
      if (state_.renderer.post_processes() && !state_.renderer.render(*input, bytes)) {
        return skipped_.skip_unprocessable(file);
      }
    }
    try_seed(file, std::move(*input), bytes, only_if_new);
  }

  // A resumed campaign may hold trimmed copies of the seeds, so it takes only seeds that add
  // coverage. A file without a path is an import, and its name is its provenance.
  void try_seed(const InputFile& file, Input input, ByteView bytes, bool only_if_new) {
    if (state_.corpus.has_stored(content_hash(bytes))) return;
    const Run result = state_.observe(survey_.run(bytes), bytes);
    const std::string label =
        file.path.empty() ? file.name + "," + campaign_.meter.moment()
                          : campaign_.meter.moment() + ",orig:" + file.path.filename().native();
    if (result.failed() || confirmer_.wants(result)) findings_.hold(result, label, bytes);
    if (!campaign_.suits_corpus(result)) return pass_over(file, result, bytes);
    if (only_if_new && state_.fuzzer.keep.judge(result) != Interest::high) return;
    admit_seed(result, std::move(input), label);
  }

  // Every seed is a finding, so the campaign needs an input of its own to go on from.
  void add_substitute(const Bytes& failed_seed) {
    std::optional<Bytes> unfinished;
    for (const Bytes& bytes : substitutes_for(failed_seed, campaign_.settings())) {
      if (!state_.renderer.parse(bytes)) continue;
      const Run result = state_.run_now(bytes, unlimited_work);
      if (try_substitute(result, bytes)) return;
      const bool may_be_slow =
          result.outcome == Outcome::timeout && campaign_.settings().target.slow_crash_ms != 0;
      if (!unfinished && (result.is_idle_hang() || may_be_slow)) unfinished = bytes;
    }
    // Nothing has exited, so going idle may be how the target finishes, or it may always be slow.
    if (unfinished &&
        try_substitute(state_.observe(survey_.run(*unfinished), *unfinished), *unfinished)) {
      campaign_.store->write_target();
    }
  }

  bool try_substitute(const Run& run, const Bytes& bytes) {
    const std::string label = campaign_.meter.moment() + ",orig:substitute";
    std::optional<Input> input = state_.renderer.parse(bytes);
    if (input && campaign_.suits_corpus(run)) {
      admit_seed(run, std::move(*input), label);
      campaign_.session.notice(
          "every seed is a finding, so the campaign goes on from an input that is not");
      return true;
    }
    if (run.outcome == Outcome::crash && confirmer_.wants(run)) {
      confirmer_.confirm(run, campaign_.store->findings.spool(run.finding(), label, bytes));
    }
    return false;
  }

  void admit_seed(const Run& run, Input input, const std::string& label) {
    campaign_.store->forms.adopt(content_hash(run.input));
    state_.renderer.store(input, run.input);
    state_.admit(run, std::move(input), {.file = campaign_.save_entry(label, run.input, false)});
    state_.slow.allow_for_seed(run.work);
  }

  void pass_over(const InputFile& file, const Run& run, ByteView bytes) {
    if (run.failed() && !failed_seed_) failed_seed_.emplace(bytes.begin(), bytes.end());
    skipped_.skip_for_outcome(file, run);
  }

  void accept_target() {
    if (std::exchange(accepted_, true)) return;
    try {
      if constexpr (requires { state_.fuzzer.executor.verify(); }) state_.fuzzer.executor.verify();
    } catch (const UsageError&) {
      findings_.drop_held();
      throw;
    }
    state_.watch_code();
    campaign_.store->write_target();
  }

  State& state_;
  Confirmer<State>& confirmer_;
  Campaign& campaign_;
  FindingLoader<State> findings_;
  SkippedInputs skipped_;
  const std::vector<InputFile>& seeds_;
  SeedSurvey survey_;
  std::unordered_map<std::uint32_t, std::uint32_t> depths_;  // By number in queue/.
  std::optional<Bytes> failed_seed_;                         // The first one.
  bool accepted_ = false;
};

}  // namespace braid::framework::loop
