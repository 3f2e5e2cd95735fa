#include <doctest/doctest.h>

#include <braid/stages/detail/structure/chunk_mutator.hpp>
#include <braid/stages/detail/structure/inference.hpp>

namespace braid::test {
namespace {

using namespace structure;

// The offset of a trailer, and a size around a size around three bytes.
Layout nested() {
  return {{9, 6, 'a', 3, 'x', 'y', 'z', 'b', 'c', 'T'},
          {{{0, 1}, {0, 9}}, {{1, 1}, {2, 8}}, {{3, 1}, {4, 7}}}};
}

TEST_CASE("an edit updates the sizes around it and the offsets past it") {
  Layout layout = nested();
  layout.replace({5, 6}, view_of("123"));
  CHECK((layout.bytes == Bytes{11, 8, 'a', 5, 'x', '1', '2', '3', 'z', 'b', 'c', 'T'}));
  layout.replace({2, 3}, {});
  CHECK((layout.bytes == Bytes{10, 7, 5, 'x', '1', '2', '3', 'z', 'b', 'c', 'T'}));
  CHECK((layout.fields.back() == SizeField{{2, 1}, {3, 8}}));
  layout.replace({2, 8}, {});
  CHECK((layout.bytes == Bytes{4, 1, 'b', 'c', 'T'}));
  CHECK(layout.fields.size() == 2);
}

TEST_CASE("every field of a mutant states its span, within the limit on size") {
  constexpr std::size_t max_size = 200;
  Random random(1);
  ChunkMutator mutator;
  Layout layout = nested();
  for (int round = 0; round < 20'000; ++round) {
    if (layout.fields.empty() || random.one_in(4)) layout = nested();
    mutator.collect(layout, random);
    layout = mutator.mutant_of(layout, max_size, Tokens{}, random);
    REQUIRE(layout.bytes.size() - 1 < max_size);
    for (const auto& [field, span] : layout.fields) {
      REQUIRE(std::max(field.end(), span.end) <= layout.bytes.size());
      REQUIRE(field.read(layout.bytes) == span.size());
    }
  }
}

TEST_CASE("a size is told from a number by the edges that growing its span brings back") {
  std::vector<EdgeHit> hits;
  int runs = 0;
  const auto run = [&](const Bytes& input) {
    ++runs;
    const std::size_t end = 2U + input[1];
    const bool is_whole = end + 1 == input.size() && input[end] == 0xee;
    hits.resize(is_whole && input[0] == 2 ? 8 : 1);
    for (std::uint32_t edge = 0; edge < hits.size(); ++edge) hits[edge] = {edge & 0xff, 1};
    return Coverage(hits);
  };
  Inference inference;
  const Bytes input = {2, 3, 'x', 'y', 'z', 0xee};
  const std::vector<SizeField> size = {{{1, 1}, {2, 5}}};
  CHECK((inference.layout_of(input, 100, 1000, run).fields == size));
  runs = 0;
  CHECK((inference.layout_of(input, 0, 1000, run).fields == size));
  CHECK(runs == 0);
}

}  // namespace
}  // namespace braid::test
