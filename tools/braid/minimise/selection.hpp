// Chooses a few inputs that between them take every edge. It sees each input's run, not the input.
//
// Inputs that exit, and those of each kind of finding, are chosen apart, so that none stands in for
// another kind. Each group of crashes keeps an input.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include <braid/framework/schedulers/set_cover.hpp>

#include "replay/replayer.hpp"

namespace braid::minimise {

class Selection {
 public:
  // With `hit_counts`, each class of counts of an edge is kept as if it were an edge.
  explicit Selection(bool hit_counts) : hit_counts_(hit_counts) {}

  // A fuzzer skips an empty input. So add it last: it then counts only for edges that no other
  // input takes.
  void add(EntryId input, std::size_t size, const Replayer::Run& run);

  struct Choice {
    std::vector<EntryId> inputs;  // Ascending.
    std::size_t unsteady = 0;     // How many of them took other edges the second time.
  };

  // Runs the likely inputs again, to drop each one that the others make needless.
  [[nodiscard]] Choice choose(const std::function<Replayer::Run(EntryId)>& run_again);

 private:
  struct Seen {
    EntryId input = 0;
    std::size_t size = 0;
    std::uint64_t path = 0;
  };

  [[nodiscard]] std::vector<EdgeHit> features_of(const Replayer::Run& run);

  bool hit_counts_;
  std::unordered_map<std::uint64_t, std::uint32_t> features_;
  std::vector<Seen> seen_;
  SetCover cover_;
};

}  // namespace braid::minimise
