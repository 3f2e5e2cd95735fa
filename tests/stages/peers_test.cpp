#include <braid/stages/detail/peers.hpp>

#include <doctest/doctest.h>

#include <braid/stages/detail/foreign_queue.hpp>

#include "support/command.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

// A new session each time, so only the files remember.
Words fetch(const TempDir& dir, std::string_view own = "sync/us") {
  Words imports;
  Settings settings;
  settings.sync = dir / "sync";
  settings.output = dir / own;
  settings.target.max_len = 8;
  Peers(settings).fetch([&](const Bytes& input, const std::string& from) {
    imports.push_back(from + "=" + std::string(text_of(input)));
  });
  return imports;
}

TEST_CASE("each of a peer's files is imported once, and nothing else is") {
  const TempDir dir;
  dir.write("sync/us/queue/id:000000", "own");
  dir.write("sync/.hidden/queue/id:000000", "hidden");
  dir.write("sync/stray-file", "");
  dir.write("sync/afl/queue/README", "stray");
  dir.write("sync/afl/queue/id:000000,orig:a", "one");
  dir.write("sync/afl/queue/id:000001", "");
  dir.write("sync/afl/queue/id:000002", "far too long");
  dir.write("sync/afl/queue/id:000004,+cov", "two");
  CHECK(fetch(dir) == Words{"sync:afl,src:000000=one", "sync:afl,src:000004=two"});
  CHECK(contents_of(dir / "sync/us/.synced/afl") == std::string("\5\0\0\0", 4));
  CHECK(fetch(dir).empty());

  dir.write("sync/afl/queue/id:000005", "");  // Created, but not yet written.
  CHECK(fetch(dir).empty());
  dir.write("sync/afl/queue/id:000005", "late");
  CHECK(fetch(dir) == Words{"sync:afl,src:000005=late"});
}

TEST_CASE("a peer that has started afresh is read from its start") {
  const TempDir dir;
  dir.write("sync/afl/queue/id:000007", "old");
  CHECK(fetch(dir).size() == 1);
  std::filesystem::remove_all(dir / "sync/afl");
  dir.write("sync/afl/queue/id:000000", "new");
  CHECK(fetch(dir) == Words{"sync:afl,src:000000=new"});
  CHECK(fetch(dir).empty());
}

TEST_CASE("an output outside the sync directory is linked from it, unless its name is taken") {
  const TempDir dir;
  dir.write("elsewhere/queue/id:000000", "own");
  CHECK(fetch(dir, "elsewhere").empty());
  CHECK(fetch(dir, "elsewhere").empty());
  CHECK(contents_of(dir / "sync/elsewhere/queue/id:000000") == "own");
  CHECK(contains(usage_error_of([&] { fetch(dir, "other/elsewhere"); }), "give -o a folder"));
}

TEST_CASE("a foreign queue's files are imported once, and again when they change") {
  const TempDir dir;
  Settings settings;
  settings.output = dir.path();
  settings.target.max_len = 8;
  Words notices;
  const Session session{settings, [&](const std::string& line) { notices.push_back(line); }, {}};
  const auto fetch_foreign = [&] {
    Words imports;
    ForeignQueue(dir / "other, fuzzer/", session)
        .fetch([&](const Bytes& input, const std::string& from) {
          imports.push_back(from + "=" + std::string(text_of(input)));
        });
    return imports;
  };
  CHECK(fetch_foreign().empty());

  dir.write("other, fuzzer/any name", "one");
  dir.write("other, fuzzer/empty", "");
  dir.write("other, fuzzer/large", "far too long");
  CHECK(fetch_foreign() == Words{"sync:other__fuzzer,src:000000=one"});
  CHECK(fetch_foreign().empty());
  REQUIRE(notices.size() == 1);
  CHECK(contains(notices.front(), "large"));

  dir.write("other, fuzzer/empty", "two");
  dir.write("other, fuzzer/id:000007", "three");
  CHECK(fetch_foreign() ==
        Words{"sync:other__fuzzer,src:000000=two", "sync:other__fuzzer,src:000007=three"});
  settings.target.max_len = 16;
  CHECK(fetch_foreign().size() == 4);
}

}  // namespace
}  // namespace braid::test
