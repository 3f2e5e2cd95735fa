#include <braid/framework/team/journal.hpp>

#include <doctest/doctest.h>

#include "support/files.hpp"

namespace braid::test {
namespace {

using framework::Journal;

TEST_CASE("the first instance to claim an entry for a stage keeps it") {
  const TempDir dir;
  Journal one(dir.path(), 1, 2);
  Journal two(dir.path(), 2, 2);
  CHECK(two.claim("tracer", 10));
  CHECK_FALSE(one.claim("tracer", 10));
  CHECK(two.claim("tracer", 10));
  CHECK(one.claim("a stage of mine", 10));
  CHECK(one.claim("tracer", 11));

  CHECK(Journal::tidy(dir.path()));
  CHECK(Journal(dir.path(), 2, 5).claim("tracer", 10));
  CHECK_FALSE(Journal(dir.path(), 2, 5).claim("a stage of mine", 10));
}

TEST_CASE("a smaller team takes over the claims of those who have left, but repeats nothing") {
  const TempDir dir;
  CHECK(Journal(dir.path(), 3, 3).claim_once("tracer", 10));
  CHECK_FALSE(Journal(dir.path(), 3, 3).claim_once("tracer", 10));
  CHECK_FALSE(Journal(dir.path(), 1, 2).claim_once("tracer", 10));
  CHECK(Journal::tidy(dir.path()));
  CHECK(Journal(dir.path(), 1, 3).claim("tracer", 10));
  CHECK_FALSE(Journal(dir.path(), 1, 3).claim_once("tracer", 10));
  CHECK_FALSE(Journal(dir.path(), 3, 3).claim("tracer", 10));
}

TEST_CASE("an entry is the same however each instance trims it") {
  const TempDir dir;
  Journal one(dir.path(), 1, 2);
  Journal two(dir.path(), 2, 2);
  one.equate(11, 10);
  two.equate(12, 10);
  CHECK(one.claim_once("tracer", 11));
  CHECK_FALSE(two.claim("tracer", 12));
  one.equate(13, 11);
  CHECK(Journal::tidy(dir.path()));
  CHECK_FALSE(Journal(dir.path(), 1, 2).claim_once("tracer", 13));
  CHECK_FALSE(Journal(dir.path(), 2, 2).claim("tracer", 10));
}

TEST_CASE("an instance can forget its own claims, or everyone's") {
  const TempDir dir;
  Journal one(dir.path(), 1, 2);
  Journal two(dir.path(), 2, 2);
  CHECK(one.claim_once("tracer", 10));
  CHECK(two.claim_once("tracer", 11));
  one.forget_own();
  CHECK(one.claim_once("tracer", 10));
  CHECK_FALSE(one.claim("tracer", 11));
  one.forget_all();
  CHECK(one.claim_once("tracer", 11));
}

TEST_CASE("half a line loses no claim and no find, and is tidied away") {
  const TempDir dir;
  Journal one(dir.path(), 1, 2);
  Journal two(dir.path(), 2, 2);
  one.announce("id:000007,op:havoc");
  CHECK(one.news().empty());
  REQUIRE(two.news().at(0).file_name == "id:000007,op:havoc");

  append_to_file(dir / "journal", view_of("12ab take 5"));
  CHECK(one.claim("tracer", 10));
  CHECK_FALSE(two.claim("tracer", 10));
  CHECK(two.news().at(0).file_name.empty());
  append_to_file(dir / "journal", view_of("12ab once"));
  CHECK(one.claim_once("tracer", 10));
  CHECK_FALSE(one.claim_once("tracer", 10));
  CHECK_FALSE(Journal::tidy(dir.path()));
  CHECK(Journal::tidy(dir.path()));
}

}  // namespace
}  // namespace braid::test
