// Colourisation and patches, without a fuzzer.
#include <algorithm>
#include <set>

#include <doctest/doctest.h>

#include <braid/stages/detail/operands/colourise.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::test {
namespace {

using namespace operands;
using namespace std::string_literals;
using Set = std::set<std::string>;

Set results(const std::vector<Proposal>& proposals, std::string_view input) {
  Set patched;
  for (const Proposal& proposal : proposals) {
    for (const Patch& patch : proposal.patches) {
      patched.emplace(text_of(patch.applied_to(view_of(input))));
    }
  }
  return patched;
}

TEST_CASE("colourisation changes every byte that the path allows, within its class") {
  const Bytes input = bytes_of("abc123\0\0KEEP...."s);
  Random random(1);
  const Bytes coloured =
      colourise(input, {0, input.size()}, 64, random,
                [](const Bytes& candidate) { return text_of(candidate).substr(8, 4) == "KEEP"; });
  for (std::size_t offset = 0; offset < input.size(); ++offset) {
    CHECK((coloured[offset] == input[offset]) == (offset >= 8 && offset < 12));
  }
  CHECK(islower(coloured[0]));
  CHECK(isdigit(coloured[5]));

  int runs = 0;
  CHECK(colourise(input, {0, input.size()}, 5, random, [&](const Bytes&) { return ++runs < 0; }) ==
        input);
  CHECK(runs == 5);
}

TEST_CASE("the stretch after a change starts at the end of the changed field") {
  const auto stretch = [](const std::string& input, const std::string& parent) {
    const Stretch found = detail::stretch_after_change(view_of(parent), view_of(input));
    return std::pair(found.begin, found.end);
  };
  using Range = std::pair<std::size_t, std::size_t>;
  CHECK(stretch("..A.B.......", "............") == Range{5, 12});
  CHECK(stretch(".Xabcdefghijkl", ".abcdefghijkl") == Range{9, 14});
  CHECK(stretch("A" + std::string(200, '.'), std::string(201, '.')) == Range{1, 65});
  CHECK(stretch("abc", "abcdef") == Range{3, 3});
  CHECK(stretch("abcdef", "abc") == Range{6, 6});
}

// The plain input is all dots.
Set integer_results(std::string_view coloured, Comparison comparison, std::uint64_t coloured_left) {
  const std::string plain(coloured.size(), '.');
  Comparison other = comparison;
  other.left = coloured_left;
  return results(
      integer_patches({view_of(plain), {&comparison, 1}}, {view_of(coloured), {&other, 1}}), plain);
}

TEST_CASE("an integer is patched where colourisation shows it, in its order and size") {
  const Comparison word{1, 0x2e2e2e2e, 0x31323334, 4, Relation::equality, false};
  CHECK(integer_results("abcdefgh", word, 0x65646362) == Set{".4321..."});
  CHECK(integer_results("abcdefgh", word, 0x65666768) == Set{"....1234"});
  CHECK(integer_results("abcdefgh", word, 0x12345678).empty());

  const Comparison extended{1, 0x2e2e, 0xffff'ffff'ffff'f031, 8, Relation::equality, false};
  CHECK(integer_results("ab\x81\x82", extended, 0xffff'ffff'ffff'8182) == Set{"..\xf0\x31"});
}

TEST_CASE("an order is patched at its bound and on both sides") {
  CHECK(integer_results("abc", {1, '.', '5', 4, Relation::signed_order, true}, 'b') ==
        Set{".4.", ".5.", ".6."});
}

Set call_results(std::string_view input, std::string_view given, std::string_view constant,
                 std::uint64_t length) {
  CallOperands call{
      1, {{}, CallOperands::capacity, true}, {{}, CallOperands::capacity, false}, length};
  std::ranges::copy(constant, call.left.bytes.begin());
  std::ranges::copy(given, call.right.bytes.begin());
  return results(call_patches(view_of(input), {&call, 1}), input);
}

TEST_CASE("a string is written over its rival, with or without an end, or in its place") {
  CHECK(call_results("do abc now", "abc", "write", 0) ==
        Set{"do writeow", "do write\0w"s, "do write now"});
  CHECK(call_results("ab", "ab", "longer", 0).contains("longer"));
  CHECK(call_results("do abc now", "xyz", "write", 0).empty());
}

TEST_CASE("a block of memory is patched for the length of the call") {
  CHECK(call_results("..abcdef", "abcdef", "\x89\0P\1junk"s, 4) == Set{"..\x89\0P\1ef"s});
}

}  // namespace
}  // namespace braid::test
