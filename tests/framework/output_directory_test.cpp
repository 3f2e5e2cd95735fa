#include <braid/framework/store/output_directory.hpp>

#include <doctest/doctest.h>

#include <braid/framework/store/entry_name.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace braid::test {
namespace {

using framework::Folder;
using framework::OutputDirectory;

TEST_CASE("files are numbered from zero in each folder, and the numbers carry on") {
  const TempDir dir;
  {
    OutputDirectory output(dir / "a/b");
    CHECK(output.add(Folder::queue, "one", view_of("1")) == 0);
    CHECK(output.add(Folder::queue, "two", view_of("2")) == 1);
    CHECK(output.add(Folder::crashes, "sig:11", view_of("!")) == 0);
    output.rewrite(Folder::queue, 1, view_of("trimmed"));
  }
  dir.write("a/b/queue/README", "not an entry");
  OutputDirectory output(dir / "a/b");
  CHECK(output.files(Folder::queue).size() == 2);
  CHECK(output.add(Folder::queue, "three", view_of("3")) == 2);
  CHECK(contents_of(dir / "a/b/queue/id:000001,two") == "trimmed");
}

TEST_CASE("any label makes a plain, short file name") {
  const TempDir dir;
  OutputDirectory output(dir.path());
  output.add(Folder::queue, "orig:../a b;$(c)\n" + std::string(300, 'x'), view_of("1"));
  const auto files = files_in(dir / "queue");
  REQUIRE(files.size() == 1);
  CHECK(files[0].filename().native().starts_with("id:000000,orig:.._a_b___c__xxx"));
}

TEST_CASE("a name gives its fields, but not those of the seed that it quotes") {
  using framework::EntryName;
  const auto read = [](std::string_view name) {
    return EntryName::parse(name).value_or(EntryName{});
  };
  const EntryName spliced =
      read("id:000042,src:000007+000003,time:1520,execs:31877,op:splice,+cov");
  CHECK(spliced.number == 42);
  CHECK(spliced.source == 7);
  CHECK(spliced.milliseconds == 1520);
  CHECK(spliced.execs == 31877);
  CHECK(read("id:000001,sync:main,src:000009").peer == "main");
  const EntryName seed =
      read("id:000000,time:0,execs:1,orig:id:000005,src:000001,execs:99,removed");
  CHECK((seed.is_seed && seed.execs == 1 && !seed.source && !seed.is_placeholder));
  for (const char* other : {"", "id:", "id:-1", "id:4294967295", "README.txt"}) {
    CHECK_FALSE(EntryName::parse(other));
  }
}

TEST_CASE("a gap in the queue is filled until its entry comes back") {
  const TempDir dir;
  dir.write("queue/id:000001,kept", "1");
  OutputDirectory(dir.path()).fill_gaps();
  CHECK(files_in(dir / "queue").at(0).filename() == "id:000000,removed");

  dir.write("queue/id:000000,back", "0");
  OutputDirectory output(dir.path());
  output.retire_numbers_below(4'000'000'000);  // As a damaged bookmark might say.
  CHECK(output.adopt_strays() == 0);
  output.fill_gaps();
  CHECK(files_in(dir / "queue").size() == 2);
  CHECK(output.add(Folder::queue, "new", view_of("2")) == 2);
}

TEST_CASE("a directory that is held, or cannot be made, is refused") {
  const TempDir dir;
  const OutputDirectory held(dir / "out");
  CHECK(contains(usage_error_of([&] { OutputDirectory(dir / "out"); }), "in use by another"));
  const std::string file = dir.write("file", "");
  CHECK(contains(usage_error_of([&] { OutputDirectory(file + "/out"); }), "a writable directory"));
}

}  // namespace
}  // namespace braid::test
