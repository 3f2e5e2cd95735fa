// Locating and sweeping hot bytes, on models of a target.
#include <algorithm>
#include <map>
#include <set>

#include <doctest/doctest.h>

#include <braid/stages/detail/hot_bytes/locate.hpp>
#include <braid/stages/detail/hot_bytes/sweep.hpp>

namespace braid::test {
namespace {

constexpr std::size_t gate = 100;

// The new code is reached only while the gate is 0. It has one edge that it always takes, and one
// for each hot byte that is 0.
struct Gated {
  [[nodiscard]] std::vector<EdgeHit> edges_of(const Bytes& input) const {
    std::vector<EdgeHit> edges;
    if (input[gate] == 0) edges.push_back({1, 1});
    for (const std::size_t offset : hot) {
      if (input[gate] == 0 && input[offset] == 0)
        edges.push_back({static_cast<std::uint16_t>(offset), 1});
    }
    return edges;
  }

  std::vector<std::size_t> locate(std::size_t max_runs, std::uint64_t seed) {
    const Bytes input(4096);
    const std::vector<EdgeHit> edges = edges_of(input);
    Random random(seed);
    const auto run = [&](const std::vector<Bytes>& batch, const hot_bytes::Listener& listener) {
      for (std::size_t position = 0; position < batch.size(); ++position, ++runs)
        listener({position, edges_of(batch[position])});
    };
    std::vector<std::size_t> found =
        hot_bytes::locate(input, {edges, gate, hot.size(), max_runs}, run, random);
    std::ranges::sort(found);
    return found;
  }

  std::vector<std::size_t> hot = {gate + 1, 2000, 4095};
  std::size_t runs = 0;
};

TEST_CASE_FIXTURE(Gated, "hot bytes are located, even beside a byte that only leads to the code") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) CHECK(locate(128, seed) == hot);
}

TEST_CASE_FIXTURE(Gated, "the search for hot bytes keeps to its budget") {
  CHECK(locate(11, 1).empty());
  CHECK(runs == 11);
}

TEST_CASE("a sweep tries every value of a byte that keeps finding, and few of one that does not") {
  const Bytes input = {7, 7, 7};
  std::map<std::size_t, std::multiset<std::uint8_t>> tried;
  const auto run = [&](const std::vector<Bytes>& batch, const hot_bytes::Listener& listener) {
    for (std::size_t position = 0; position < batch.size(); ++position) {
      REQUIRE(std::ranges::count(batch[position], 7) == 2);
      const std::size_t offset = batch[position][0] != 7 ? 0 : 2;
      tried[offset].insert(batch[position][offset]);
      listener({position, {}, offset == 2});
    }
  };
  Random random(1);
  hot_bytes::sweep(input, std::vector<std::size_t>{0, 2}, run, random);
  CHECK(tried[0].size() == 8);
  CHECK(tried[2].size() == 255);
  CHECK(std::ranges::adjacent_find(tried[2]) == tried[2].end());
}

}  // namespace
}  // namespace braid::test
