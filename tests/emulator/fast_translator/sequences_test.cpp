// Seeded sequences of random instructions leave the same registers, memory, edges and work under
// both translators. BRAID_DIFFERENTIAL=N tries N times as many.
#include <cstdlib>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "generator.hpp"
#include "translators.hpp"

namespace braid::test {
namespace {

void check_sequences(std::uint64_t seed) {
  constexpr int sequences = 3000;
  constexpr int most_shown = 20;
  Generator generator(seed);
  REQUIRE(generator.mnemonics() > 650);
  std::vector<std::size_t> offsets(sequences);
  for (std::size_t& offset : offsets) offset = generator.add_sequence();

  const TempDir folder;
  const std::string code = folder.write("code", std::string(text_of(generator.code)));
  Translators translators({"--", target("fast/sequences"), code});
  int differing = 0;
  int finished = 0;
  for (const std::size_t offset : offsets) {
    // The second run has another state, and finds its jumps linked.
    for (const std::uint64_t state : {mix(seed, offset), mix(offset, seed + 1)}) {
      const std::string input = fmt::format("{} {}", offset, state);
      const std::string difference = translators.difference(input);
      finished += translators.fast.executor.last_words().starts_with("signal 4 ") ? 1 : 0;
      if (difference.empty()) continue;
      FAIL_CHECK("input ", input, "\n", difference, generator.disassemble(offset));
      REQUIRE(++differing < most_shown);
      break;
    }
  }
  // Both kinds of ending have to be common.
  CHECK(finished > sequences);
  CHECK(finished < 2 * sequences - 100);
}

TEST_CASE("random instructions have the same effects under both translators") {
  const char* const factor = std::getenv("BRAID_DIFFERENTIAL");
  for (std::uint64_t seed = 0; seed < (factor != nullptr ? std::stoul(factor) : 1); ++seed) {
    CAPTURE(seed);
    check_sequences(seed);
  }
}

}  // namespace
}  // namespace braid::test
