// Fills the corpus at the start: from an earlier session's queue, then from the seeds.
#pragma once

#include <braid/framework/detail/state.hpp>
#include <braid/framework/error.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {

template <class State>
class Loader {
 public:
  explicit Loader(State& state) : state_(state), campaign_(state.campaign) {}

  // Throws UsageError if no input is usable.
  void load(const SavedState& saved) {
    if (campaign_.settings().target.timeout_ms) state_.slow.never_cut_short();

    for (const auto& [number, path] : campaign_.output().files(Folder::queue)) {
      resume_entry(number, {path, path.filename()}, saved);
    }
    const std::size_t resumed = state_.corpus.size();
    for (const InputFile& seed : campaign_.seeds()) {
      if (auto bytes = campaign_.read_input(seed)) add_seed(seed, *bytes, resumed > 0);
    }
    if (state_.corpus.empty() && campaign_.settings().seeds.empty()) {
      add_seed({"zeros", "zeros"}, campaign_.default_seed(), false);
    }

    if constexpr (requires { state_.fuzzer.executor.verify(); }) state_.fuzzer.executor.verify();
    if (state_.corpus.empty()) campaign_.fail_without_inputs(state_.target_said());
    recall_results(Folder::crashes);
    recall_results(Folder::hangs);
    campaign_.begin(resumed, state_.corpus.size() - resumed, state_.edges.size());
  }

 private:
  using Input = typename State::Input;
  using Run = typename State::Run;

  Run run(ByteView bytes, Work limit) {
    if (campaign_.should_stop()) throw Stopped{};
    return state_.observe(state_.fuzzer.executor.run(bytes, limit));
  }

  // Calls keep(run, input) if the input is one that can be fuzzed.
  void try_input(const InputFile& file, ByteView bytes, auto&& keep) {
    if (state_.corpus.has_stored(content_hash(bytes))) return;
    std::optional<Input> input = StoredForm<Input>::decode(bytes);
    if (!input) return campaign_.skip_input(file, "is not in this fuzzer's input format");
    const Run result = run(bytes, unlimited_work);
    if (result.outcome == Outcome::exit) return keep(result, std::move(*input));
    campaign_.skip_input(file, result);
  }

  void resume_entry(std::uint32_t number, const InputFile& file, const SavedState& saved) {
    const std::optional<Bytes> bytes = campaign_.read_input(file);
    if (!bytes) return;
    try_input(file, *bytes, [&](const Run& result, Input input) {
      const std::uint64_t hash = content_hash(*bytes);
      std::tuple<EntryHistory> history;
      saved.get(hash, history);
      const auto [depth, turns] = std::get<0>(history);
      const EntryId id = state_.admit(result, std::move(input), *bytes,
                                      {.file = number, .depth = depth, .turns = turns});
      saved.get(hash, state_.corpus.data(id));
      depth == 0 ? state_.slow.allow_for_seed(result.work)
                 : state_.slow.allow_for_entry(result.work);
    });
  }

  // A resumed campaign may hold the same seeds, trimmed, so it takes only those that add something.
  void add_seed(const InputFile& file, ByteView bytes, bool only_if_new) {
    try_input(file, bytes, [&](const Run& result, Input input) {
      if (only_if_new && state_.fuzzer.keep.judge(result) != Interest::high) return;
      const std::string label = campaign_.moment() + ",orig:" + file.path.filename().native();
      state_.admit(result, std::move(input), bytes,
                   {.file = campaign_.save_entry(label, bytes, false)});
      state_.slow.allow_for_seed(result.work);
    });
  }

  // Shows the earlier results to the feedback, so that their like are not saved again.
  void recall_results(Folder folder) {
    for (const auto& [number, path] : campaign_.output().files(folder)) {
      const std::optional<Bytes> bytes = campaign_.read_input({path, path.filename()});
      if (!bytes) continue;
      const Run result = run(*bytes, state_.slow.limit());
      if (state_.fuzzer.report.judge(result) != Interest::none) state_.fuzzer.report.commit(result);
    }
  }

  State& state_;
  Campaign& campaign_;
};

}  // namespace braid::detail
