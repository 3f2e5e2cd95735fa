// Each CPU has its own constants, structures and byte order. See targets/constants.c.
#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

TEST_CASE("the claims about constants are true natively") {
  const TempDir folder;
  const Finished run =
      run_command({"sh", "-c", R"(exec "$1" < "$0")", folder.write("input", "child"),
                   target("differential/constants_x86_64")},
                  folder.path());
  CHECK_MESSAGE(run.status == 0, run.err);
}

TEST_CASE("each CPU's constants and structures mean what they do natively") {
  for (const std::string build : {"x86_64", "i386", "arm", "aarch64", "mips", "mipsel", "time64"}) {
    CAPTURE(build);
    const TempDir folder;
    Harness harness({"--cwd", folder.path(), "--timeout", "60000", "--",
                     target("differential/constants_" + build)});
    const auto check = [&](std::string_view input, std::string_view wanted) {
      const std::string ending = harness.ending(input);
      CHECK_MESSAGE(ending == wanted, harness.executor.last_words());
    };
    check("plain", "exit 0");
    check("bus error", "crash 7");
    check("plain", "exit 0");
    CHECK(harness.executor.restored_share() == 1);
    check("child", "exit 0");
  }
}

}  // namespace
}  // namespace braid::test
