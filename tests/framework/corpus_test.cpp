#include <braid/framework/corpus.hpp>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

using Numbers = Corpus<std::size_t, int>;

// One durable entry, and then as many transient ones as fit. Each holds its own id.
Numbers full_corpus() {
  Numbers corpus;
  corpus.add(0, {.file = 0, .hash = 77}, 0);
  while (corpus.size() <= Numbers::max_transient_entries) corpus.add(corpus.size(), {}, 0);
  return corpus;
}

TEST_CASE("the oldest transient entry makes way, and its data goes with it") {
  Numbers corpus = full_corpus();
  corpus.data(1) = 5;
  CHECK(corpus.add(9001, {}, 0).id == 1);
  CHECK(corpus.add(9002, {}, 0).id == 2);
  CHECK(corpus.size() == Numbers::max_transient_entries + 1);
  CHECK(corpus.input(0) == 0);
  CHECK(corpus.input(1) == 9001);
  CHECK(corpus.data(1) == 0);
}

TEST_CASE("the entry in use never makes way") {
  Numbers corpus = full_corpus();
  for (std::size_t count = 0; count < 2 * Numbers::max_transient_entries; ++count) {
    REQUIRE(corpus.add(9000, {}, 1).id != 1);
  }
}

TEST_CASE("a durable entry is always appended, and nothing moves") {
  Numbers corpus = full_corpus();
  const std::size_t* first = &corpus.input(0);
  for (std::uint32_t file = 1; file < 5000; ++file) {
    REQUIRE(corpus.add(0, {.file = file}, 0).id == Numbers::max_transient_entries + file);
  }
  CHECK(&corpus.input(0) == first);
}

TEST_CASE("large transient entries are bounded by their bytes") {
  Numbers corpus;
  for (int count = 0; count < 100; ++count) {
    corpus.add(0, {.size = Numbers::max_transient_bytes / 8}, 0);
  }
  CHECK(corpus.size() == 8);
}

TEST_CASE("only durable inputs count as stored, before and after trimming") {
  Numbers corpus = full_corpus();
  corpus.add(0, {.hash = 88}, 0);
  corpus.replace(0, 1, 1, 99);
  CHECK(corpus.has_stored(77));
  CHECK(corpus.has_stored(99));
  CHECK_FALSE(corpus.has_stored(88));
}

}  // namespace
}  // namespace braid::test
