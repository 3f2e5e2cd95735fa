// Mutates only the bytes that an entry's new code decides on, its hot bytes. Havoc seldom hits
// them, since they are few, and its other changes often keep the run from reaching that code.
//
//   AtFrontier{SweepHotBytes{}}
//
// The byte in which the entry differs from its parent is hot. The stage finds the others by their
// effect on the edges that the entry was the first to take.
#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include <braid/framework/context.hpp>
#include <braid/framework/settings.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/hot_bytes/locate.hpp>
#include <braid/stages/detail/hot_bytes/sweep.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/switch_of.hpp>

namespace braid {

class SweepHotBytes {
 public:
  static constexpr std::string_view name = "hot-bytes";
  using Input = Bytes;
  using Observers = Types<EdgeObserver>;

  void declare(Declarations& declarations) { havoc_.find_in(declarations); }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const { return havoc_.is_on(); }

  void run(auto& context) {
    const EntryInfo entry = context.entry();
    if (entry.new_edges == 0 || !context.claim()) return;
    const messages::Focus focus = messages::random_focus(context);
    const auto input = Bytes(focus.part_of(context.input()));
    if (input.empty()) return;
    const hot_bytes::Runner runner = runner_for(focus, context);
    Random& random = context.random();
    const bool is_slow = context.budget() < fewest_runs;

    const bool has_parent = entry.parent && !focus.is_on_message();
    std::vector<std::size_t> changed =
        differences(input, has_parent ? context.corpus().input(*entry.parent) : ByteView{});
    const std::size_t start = changed.empty() ? random.below(input.size()) : random.pick(changed);
    if (changed.size() <= largest_change) {
      std::erase_if(changed, [&](std::size_t offset) { return !is_first_sweep(input, offset); });
      hot_bytes::sweep(input, changed, runner, random);
    }

    if (entry.new_edges < fewest_edges || is_slow) return;
    const std::vector<EdgeHit> edges = context.new_edges_of(entry);
    // The more code there is, the more bytes it reads.
    const hot_bytes::Search search{
        .edges = edges,
        .start = start,
        .wanted = 2 + edges.size() / 4,
        .max_runs = std::min<std::size_t>(context.budget(), 32 + 2 * edges.size())};
    hot_bytes::sweep(input, hot_bytes::locate(input, search, runner, random), runner, random);
    context.request_another_turn();  // It finds other bytes each time, and tries other values.
  }

 private:
  // Among more changed bytes, most are there by chance.
  static constexpr std::size_t largest_change = 3;
  // Fewer new edges are one more way through known code, which decides on nothing new.
  static constexpr std::size_t fewest_edges = 4;
  // A slow entry's budget would be spent before any byte is located.
  static constexpr std::size_t fewest_runs = 32;

  static std::vector<std::size_t> differences(ByteView one, ByteView other) {
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < std::min(one.size(), other.size()); ++offset) {
      if (one[offset] != other[offset]) offsets.push_back(offset);
    }
    return offsets;
  }

  // The finds of one sweep differ only in its byte, and would each repeat it.
  bool is_first_sweep(Bytes input, std::size_t offset) {
    input[offset] = 0;
    return swept_.insert(mix(content_hash(input), offset)).second;
  }

  static hot_bytes::Runner runner_for(const messages::Focus& focus, auto& context) {
    return [&](const std::vector<Bytes>& batch, const hot_bytes::Listener& listener) {
      for (std::size_t position = 0; position < batch.size(); ++position) {
        context.submit(focus.input_with(batch[position]), [&, position](const auto& run) {
          const bool has_new_edge = run.added && context.corpus().infos()[*run.added].new_edges > 0;
          listener({position, run.coverage(), has_new_edge});
        });
      }
      context.flush();
    };
  }

  detail::SwitchOf havoc_{"havoc"};
  std::unordered_set<std::uint64_t> swept_;
};

}  // namespace braid
