#include <braid/stages/detail/mutations.hpp>

#include <algorithm>
#include <functional>
#include <set>
#include <string>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

using namespace mutations;
using Mutation = std::function<bool(const Subject&)>;

Mutation with(bool (*mutation)(const Subject&, ByteView), std::string_view material) {
  return [=](const Subject& subject) { return mutation(subject, view_of(material)); };
}

// All that many tries make of one input.
std::set<std::string> results(const Mutation& mutation, std::string_view input, int tries = 5000) {
  Random random(1);
  std::set<std::string> seen;
  for (; tries > 0; --tries) {
    Bytes bytes = bytes_of(input);
    if (mutation({bytes, random, 64})) seen.emplace(text_of(bytes));
  }
  return seen;
}

using Set = std::set<std::string>;

TEST_CASE("no mutation empties an input, outgrows the limit, or changes what it refuses") {
  constexpr std::string_view donor = "a donor of some length, 123";
  const std::vector<Mutation> all = {flip_bit,
                                     invert_byte,
                                     random_byte,
                                     step_byte,
                                     boundary_value,
                                     add_or_subtract,
                                     insert_byte,
                                     delete_byte,
                                     clone_block,
                                     insert_run,
                                     copy_block,
                                     fill_block,
                                     swap_blocks,
                                     shuffle_block,
                                     delete_block,
                                     change_number,
                                     write_number,
                                     with(overwrite_token, "token"),
                                     with(insert_token, "token"),
                                     with(splice_overwrite, donor),
                                     with(splice_insert, donor),
                                     with(splice_tail, donor),
                                     with(splice_append, "123")};
  Random random(1);
  for (const Mutation& mutation : all) {
    int changes = 0;
    for (int round = 0; round < 3000; ++round) {
      const std::size_t max_size = random.between(1, 40);
      Bytes before(random.between(1, max_size));
      for (std::uint8_t& byte : before) byte = random.pick(view_of("-0123456789abc"));
      Bytes after = before;
      const bool applied = mutation({after, random, max_size});
      REQUIRE((!after.empty() && after.size() <= max_size));
      REQUIRE((applied || after == before));
      changes += after != before ? 1 : 0;
    }
    CHECK(changes > 1000);
  }
}

TEST_CASE("a cloned block is a true copy, wherever it lands") {
  CHECK(results(clone_block, "abc") == Set{"aabc", "abac", "abca", "babc", "abbc", "abcb", "cabc",
                                           "acbc", "abcc", "ababc", "aabbc", "abcab", "bcabc",
                                           "abcbc", "abbcc", "abcabc", "aabcbc", "ababcc"});
}

TEST_CASE("arithmetic carries in both byte orders") {
  const Set sums = results(add_or_subtract, "\x10\xff\x10");
  CHECK(sums.contains("\x11\x01\x10"));
  CHECK(sums.contains("\x10\x01\x11"));
}

TEST_CASE("boundary values include the ends of each signed range") {
  const Set values = results(boundary_value, "........", 100'000);
  CHECK(values.contains("\xff\x7f......"));
  CHECK(values.contains("....\x7f\xff\xff\xff"));
  CHECK(values.contains("\xff\xff\xff\xff\xff\xff\xff\x7f"));
}

TEST_CASE("a number in text changes as a number") {
  const Set texts = results(change_number, "x=-99;");
  for (const char* text : {"x=-100;", "x=-98;", "x=99;", "x=-198;"}) CHECK(texts.contains(text));
  CHECK(results(change_number, "no digits").empty());
}

TEST_CASE("tokens go anywhere, and one that is longer than the input replaces it") {
  CHECK(results(with(insert_token, "T"), "ab") == Set{"Tab", "aTb", "abT"});
  CHECK(results(with(overwrite_token, "TT"), "abc") == Set{"TTc", "aTT"});
  CHECK(results(with(overwrite_token, "long"), "ab") == Set{"long"});
}

TEST_CASE("a spliced tail keeps its offset") {
  CHECK(results(with(splice_tail, "12345"), "abc") == Set{"a2345", "ab345"});
}

TEST_CASE("a spliced argument fills a whole slot, and moves nothing") {
  const auto splice = [](const Subject& subject) {
    return splice_argument(subject, view_of("123-a"), std::vector<std::uint64_t>{3, 2});
  };
  CHECK(results(splice, "xxxyyfile") ==
        Set{"123yyfile", std::string("-a\0yyfile", 9), "xxx12file", "xxx-afile"});
}

}  // namespace
}  // namespace braid::test
