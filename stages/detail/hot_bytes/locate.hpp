// Finds the bytes that some piece of code decides on. Changing such a byte changes the way through
// that code. Changing any other leaves that way as it is, or keeps the run from getting there.
#pragma once

#include <vector>

#include <braid/base/random.hpp>
#include <braid/stages/detail/hot_bytes/runner.hpp>

namespace braid::hot_bytes {

struct Search {
  Coverage edges;          // The piece of code, as the input takes it.
  std::size_t start = 0;   // The offset around which the bytes are likeliest.
  std::size_t wanted = 0;  // How many are enough.
  std::size_t max_runs = 0;
};

// Scrambles ever smaller stretches of the input, and returns the offsets of the hot bytes.
[[nodiscard]] std::vector<std::size_t> locate(const Bytes& input, const Search& search,
                                              const Runner& run, Random& random);

}  // namespace braid::hot_bytes
