// What a scheduler sees of the campaign. A stage's context (context.hpp) has all this too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <tuple>

#include <braid/base/archive.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/module.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/observation.hpp>

namespace braid {

template <class State>
class CampaignView {
 public:
  using Input = typename State::Input;

  explicit CampaignView(State& state) : state_(state) {}

  // It has `size()`, `input(id)`, and `infos()`, which an EntryId indexes.
  [[nodiscard]] const auto& corpus() const { return state_.corpus; }
  [[nodiscard]] Random& random() const { return state_.random; }
  [[nodiscard]] std::size_t max_size() const { return state_.campaign.settings().target.max_len; }

  // Whether the target reads its input as a sequence of messages (base/messages.hpp).
  [[nodiscard]] bool takes_messages() const { return state_.campaign.session.socket.has_value(); }

  // The latest run. In a scheduler's `add` and `observe`, that is the one in question.
  [[nodiscard]] auto last_run() const { return state_.last_run(); }

  // The edges that the entries take.
  [[nodiscard]] const EdgeSet& known_edges() const { return state_.edges; }

  // The edges that this entry was the first to take.
  [[nodiscard]] std::vector<EdgeHit> new_edges_of(const EntryInfo& entry) const {
    const auto first = state_.first_hits.begin() + entry.earlier_edges;
    return {first, first + entry.new_edges};
  }

  // The two ends of the edge with this index. Nothing for a feature of another domain.
  [[nodiscard]] std::optional<Edge> edge(std::uint32_t index) const {
    static_assert(
        requires { state_.fuzzer.executor.edge(index); },
        "Only QemuExecutor knows the addresses of edges. Use that executor.");
    if (!state_.features.is_edge(index)) return std::nullopt;
    return state_.fuzzer.executor.edge(index);
  }

  // The files that the target has loaded so far. binary/flow/ reads their flow graphs.
  // Only QemuExecutor knows them.
  [[nodiscard]] std::vector<Module> modules() const
    requires requires(State& state) { state.fuzzer.executor.modules(); }
  {
    return state_.fuzzer.executor.modules();
  }

  // The entry's file in `queue/`. Empty for a transient entry.
  [[nodiscard]] std::filesystem::path file_of(EntryId id) const {
    return state_.campaign.file_of(corpus().infos()[id]);
  }

  // Stores a form of the entry, such as its syntax tree, at once. Unlike entry data, it survives a
  // kill and a change of parts, and reaches other instances. A transient entry keeps none.
  template <Persistent Form>
  void attach(EntryId id, Form form) const {
    const EntryInfo& entry = corpus().infos()[id];
    if (!entry.transient()) state_.campaign.store->forms.put(entry.hash, std::move(form));
  }

  // Reads such a form from the disk.
  template <Persistent Form>
  [[nodiscard]] std::optional<Form> attached(EntryId id) const {
    return state_.campaign.store->forms.template get<Form>(corpus().infos()[id].hash);
  }

  // The data of this type that is kept with an entry. List it in the part's `EntryData`.
  template <class Data>
  [[nodiscard]] Data& data_of(EntryId id) const {
    static_assert(boost::mp11::mp_contains<typename State::EntryData, Data>::value,
                  "Declare this type in the part: using EntryData = Types<...>;");
    return std::get<Data>(state_.corpus.data(id));
  }

  // The campaign's one value of this type. List it in the part's `Shared`.
  template <class Data>
  [[nodiscard]] Data& shared() const {
    return detail::declared_shared<Data>(state_.shared);
  }

 private:
  State& state_;
};

// These spare generic code from writing `context.template ...`.

template <class Data, class State>
[[nodiscard]] Data& entry_data(const CampaignView<State>& context, EntryId id) {
  return context.template data_of<Data>(id);
}

template <class Data, class State>
[[nodiscard]] Data& shared(const CampaignView<State>& context) {
  return context.template shared<Data>();
}

template <class Form, class State>
[[nodiscard]] std::optional<Form> attached(const CampaignView<State>& context, EntryId id) {
  return context.template attached<Form>(id);
}

}  // namespace braid
