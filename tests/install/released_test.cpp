// The examples and the manual's code of each release, against this build (released/README.md).
#include <doctest/doctest.h>

#include "install/user.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

TEST_CASE("each release's examples and manual build unchanged, and run" * slow() * two_cores()) {
  int releases = 0;
  for (const auto& folder :
       std::filesystem::directory_iterator(checkout / "tests/install/released")) {
    if (!folder.is_directory()) continue;
    INFO(folder.path().filename());
    const User user;
    std::filesystem::copy(folder, user.home / "release");
    output_of(user.run({"env", "-C", "release", "./check.sh", user.install()}));
    ++releases;
  }
  CHECK(releases > 0);
}

}  // namespace
}  // namespace braid::test
