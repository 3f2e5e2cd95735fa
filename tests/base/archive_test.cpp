#include <braid/base/archive.hpp>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

enum class Colour : std::uint8_t { red, green };

struct Inner {
  std::int16_t number = 0;
  std::optional<std::string> note{};

  void persist(Archive& archive) { archive(number, note); }
  friend bool operator==(const Inner&, const Inner&) = default;
};

struct Outer {
  bool flag = false;
  Colour colour = Colour::red;
  double ratio = 0;
  std::vector<Inner> list{};

  void persist(Archive& archive) { archive(flag, colour, ratio, list); }
  friend bool operator==(const Outer&, const Outer&) = default;
};

Outer sample() { return {true, Colour::green, 0.25, {{-7, "seven"}, {8, std::nullopt}}}; }

TEST_CASE("an archive restores every kind of field") {
  Outer saved = sample();
  Outer loaded{.list = {{1, "a"}, {2, "b"}, {3, "c"}}};
  REQUIRE(Archive::load(Archive::save(saved), loaded));
  CHECK(loaded == saved);
}

TEST_CASE("an archive that is cut short or too long changes nothing") {
  Outer saved = sample();
  Bytes bytes = Archive::save(saved);
  Outer loaded;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_FALSE(Archive::load(ByteView(bytes).first(size), loaded));
  }
  bytes.push_back(0);
  CHECK_FALSE(Archive::load(bytes, loaded));
  CHECK(loaded == Outer{});
}

TEST_CASE("a damaged length is not allocated") {
  std::vector<std::uint64_t> numbers;
  CHECK_FALSE(Archive::load(Bytes(16, 0x7f), numbers));
}

}  // namespace
}  // namespace braid::test
