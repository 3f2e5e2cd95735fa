#include <braid/framework/store/in_flight.hpp>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

#include "support/files.hpp"

namespace braid::test {
namespace {

using framework::InFlight;

TEST_CASE("inputs in flight come back whole, and a damaged file gives no more than it holds") {
  const TempDir dir;
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    std::vector<Bytes> inputs(1 + random.below(6));
    {
      InFlight flight(dir / "file");
      flight.clear();
      for (Bytes& input : inputs) {
        input.assign(1 + random.below(random.one_in(8) ? 100'000 : 20), random.byte());
        flight.add(input);
      }
    }
    REQUIRE(InFlight(dir / "file").inputs() == inputs);

    std::string damaged = contents_of(dir / "file");
    damaged.resize(1 + random.below(200));
    damaged[random.below(damaged.size())] = static_cast<char>(random.byte());
    const InFlight reopened(dir.write("file", damaged));
    std::size_t bytes = 0;
    for (const Bytes& input : reopened.inputs()) bytes += input.size();
    CHECK(bytes < std::filesystem::file_size(dir / "file"));
  }
}

}  // namespace
}  // namespace braid::test
