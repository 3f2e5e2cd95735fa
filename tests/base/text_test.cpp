#include <braid/base/text.hpp>

#include <csignal>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

TEST_CASE("printable text keeps its characters, in any script") {
  CHECK(printable("plain {} %s") == "plain {} %s");
  CHECK(printable("é 語 🙂") == "é 語 🙂");
  CHECK(quoted("a b") == "'a b'");
}

TEST_CASE("controls and invalid UTF-8 are shown as escapes") {
  CHECK(printable("\x1b[2J\n\x7f") == R"(\x1b[2J\x0a\x7f)");
  CHECK(printable("\xc2\x9b") == R"(\xc2\x9b)");          // A C1 control.
  CHECK(printable("\xc0\xaf") == R"(\xc0\xaf)");          // Overlong.
  CHECK(printable("\xed\xa0\x80") == R"(\xed\xa0\x80)");  // A surrogate.
  CHECK(printable("\xe8\xaa") == R"(\xe8\xaa)");          // Cut short.
}

TEST_CASE("numbers, counts, times and signals read well") {
  CHECK(with_commas(999) == "999");
  CHECK(with_commas(1'234'567) == "1,234,567");
  CHECK(counted(1, "entry") == "1 entry");
  CHECK(counted(0, "entry") == "0 entries");
  CHECK(counted(2, "crash") == "2 crashes");
  CHECK(counted(1000, "seed") == "1,000 seeds");
  CHECK(clock_time(7.9) == "0:00:07");
  CHECK(clock_time(26 * 3600 + 180) == "26:03:00");
  CHECK(signal_name(SIGSEGV) == "SIGSEGV");
  CHECK(signal_name(200) == "signal 200");
}

TEST_CASE("splitting drops empty pieces") {
  CHECK(split(",a,,b c,", ", ") == std::vector<std::string>{"a", "b", "c"});
  CHECK(split("", ",").empty());
}

}  // namespace
}  // namespace braid::test
