// A suspect is an input that a stage has made in order to provoke a bug, and that has ended well.
// It waits here for CheckHeap, since an overrun of a few bytes seldom crashes.
#pragma once

#include <array>
#include <deque>
#include <optional>

#include <braid/base/bytes.hpp>

namespace braid {

class Suspects {
 public:
  // A solved input keeps its path, and is the likelier to have an error. Guesses are many.
  enum class Origin : bool { solved, guessed };

  // If there are too many of that origin, the oldest makes way.
  void add(ByteView input, Origin origin);

  // For an input that has run. It needs its checksums right, but not the run's rendering, which
  // would be post-processed twice.
  void add(ByteView input, const auto& run, Origin origin) {
    add(run.repaired.empty() ? input : run.repaired, origin);
  }

  // The oldest of the likelier kind.
  [[nodiscard]] std::optional<Bytes> take();

 private:
  struct Queue {
    std::deque<Bytes> inputs;
    std::size_t bytes = 0;

    Bytes pop();
  };

  std::array<Queue, 2> by_origin_;
};

}  // namespace braid
