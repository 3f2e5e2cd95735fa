#include <braid/framework/detail/output_directory.hpp>

#include <doctest/doctest.h>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace braid::test {
namespace {

using detail::Folder;
using detail::OutputDirectory;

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

TEST_CASE("a directory that is held, or cannot be made, is refused") {
  const TempDir dir;
  const OutputDirectory held(dir / "out");
  CHECK(contains(usage_error_of([&] { OutputDirectory(dir / "out"); }), "in use by another"));
  const std::string file = dir.write("file", "");
  CHECK(contains(usage_error_of([&] { OutputDirectory(file + "/out"); }), "a writable directory"));
}

}  // namespace
}  // namespace braid::test
