// The file of --known, in the forms in which people save it.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/framework/known_findings.hpp>

#include "support/files.hpp"

namespace braid::test {
namespace {

KnownFindings known_in(const TempDir& dir, std::string_view text) {
  return KnownFindings(std::array{dir.write("known.json", text)});
}

// Some groups under each key, and their fingerprints.
std::string random_listing(Random& random, Fingerprints& listed) {
  nlohmann::json json;
  for (const char* key : {"groups", "hangs", "out_of_memory"}) {
    json[key] = nlohmann::json::array();
    for (auto groups = random.below(4); groups > 0; --groups) {
      nlohmann::json group = {{"id", "0000000000000001"}, {"function", "\u00e9"}};
      for (auto count = 1 + random.below(5); count > 0; --count) {
        group["fingerprints"].push_back(fmt::format("{:016x}", listed.emplace_back(random.next())));
      }
      json[key].push_back(group);
    }
  }
  return json.dump(static_cast<int>(random.below(4)) - 1) + '\n';
}

std::string as_saved(std::string_view clean, Random& random) {
  const bool has_crlf = random.below(2) == 0;
  std::string text;
  for (const char each : clean) text += each == '\n' && has_crlf ? "\r\n" : std::string(1, each);
  const auto encoding = random.below(4);
  if (encoding < 2) return (encoding == 0 ? "" : "\xef\xbb\xbf") + text;
  // The only letter beyond ASCII is one whose UTF-8 starts with 0xc3.
  std::string wide = encoding == 2 ? "\xff\xfe" : "\xfe\xff";
  for (const char each : text) {
    if (each == '\xc3') continue;
    const char unit = each == '\xa9' ? '\xe9' : each;
    wide += encoding == 2 ? std::string{unit, '\0'} : std::string{'\0', unit};
  }
  return wide;
}

TEST_CASE("a byte order mark, CRLF and UTF-16 make no difference") {
  const TempDir dir;
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Fingerprints listed;
    const KnownFindings known = known_in(dir, as_saved(random_listing(random, listed), random));
    for (const std::uint64_t each : listed) REQUIRE(known.contains({each}));
    REQUIRE(known.empty() == listed.empty());
    REQUIRE_FALSE(known.contains({1, random.next()}));
  }
}

TEST_CASE("a file that is cut short is refused, never read as fewer findings") {
  const TempDir dir;
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    Fingerprints listed;
    const std::string text = as_saved(random_listing(random, listed), random);
    const std::string cut = text.substr(0, random.below(text.rfind('}')));
    REQUIRE_THROWS_AS(known_in(dir, cut), UsageError);
  }
}

TEST_CASE("a group without fingerprints is known by its id") {
  const TempDir dir;
  const KnownFindings known = known_in(
      dir, R"({"groups": [{"id": "00000000000000ab"}], "unrepeated": [{"ending": "exit 0"}]})");
  CHECK(known.contains({0xab}));
  CHECK_THROWS_AS(known_in(dir, R"({"inputs": []})"), UsageError);
}

}  // namespace
}  // namespace braid::test
