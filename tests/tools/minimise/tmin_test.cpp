#include <algorithm>
#include <csignal>
#include <map>

#include <braid/base/random.hpp>

#include "workbench.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// 4 KiB that mean nothing to the sieve, but for the given bytes.
std::string noise_with(const std::map<std::size_t, char>& bytes) {
  Random random(1);
  std::string text(4096, ' ');
  for (char& each : text) each = static_cast<char>(random.between(0x80, 0xff));
  for (const auto& [position, byte] : bytes) text[position] = byte;
  return text;
}

struct Tmin : Workbench {
  [[nodiscard]] std::string minimised(const std::string& input, const Words& more = {}) const {
    dir.write("in", input);
    fs::remove(dir / "out");
    succeed(plain + more);
    CHECK(contents_of(dir / "in") == input);
    return contents_of(dir / "out");
  }

  const Words plain = {"tmin", "-i", "in", "-o", "out"};
};

TEST_CASE_FIXTURE(Tmin, "a crash keeps its scattered bytes, though fewer would crash elsewhere") {
  for (const char* name : {"sieve", "sieve_aarch64", "sieve_afl"}) {
    subject.front() = target(name);
    CHECK(minimised(noise_with({{3, '<'}, {1111, '['}, {2050, '{'}, {4095, '('}})) == "<[{(");
  }
}

TEST_CASE_FIXTURE(Tmin, "bytes at fixed offsets stay there, and all between them is filler") {
  CHECK(minimised(noise_with({{100, '#'}, {2000, '$'}, {3000, '%'}, {50, '<'}})) ==
        std::string(100, '0') + '#' + std::string(1899, '0') + '$' + std::string(999, '0') + '%');
}

TEST_CASE_FIXTURE(Tmin, "a crash that needs a fuzzed argument") {
  CHECK(minimised("xy!zzzzz" + noise_with({{777, '?'}}), {"--fuzz-args", "8"}) ==
        std::string("!\0\0\0\0\0\0\0?", 9));
}

TEST_CASE_FIXTURE(Tmin, "a crash that only --check-heap shows") {
  CHECK(minimised(noise_with({{9, 'a'}, {777, '^'}}), {"--check-heap"}) == "^");
}

TEST_CASE_FIXTURE(Tmin, "a hang stays a hang") {
  CHECK(minimised("the quick ~ fox", {"--timeout", "100"}) == "~");
}

TEST_CASE_FIXTURE(Tmin,
                  "an input that exits keeps exactly its edges, and on request their counts") {
  const std::string input = noise_with({{5, 'a'}, {6, 'a'}, {7, 'a'}, {900, 'h'}});
  CHECK(minimised(input).size() <= 4);
  const int edges = edges_of("in");
  CHECK(edges_of("out") == edges);
  dir.write("both/1", input);
  dir.write("both/2", contents_of(dir / "out"));
  CHECK(edges_of("both") == edges);
  CHECK(std::ranges::count(minimised(input, {"--hit-counts"}), 'a') == 3);
}

TEST_CASE_FIXTURE(Tmin, "tmin refuses whatever would change its input or another file") {
  dir.write("in", "<<");
  dir.write("mine", "precious");
  fs::create_symlink("in", dir / "soft");
  fs::create_hard_link(dir / "in", dir / "hard");
  for (const char* output : {"in", "./in", "soft", "hard"}) {
    expect_refusal({"tmin", "-i", "in", "-o", output}, "is the input");
  }
  expect_refusal({"tmin", "-i", "in", "-o", "mine"}, "is already there");
  expect_refusal({"tmin", "-i", "in", "-o", "."}, "is a folder");
  expect_refusal({"tmin", "-i", "in", "-o", "absent/out"}, "cannot be written");
  expect_refusal({"tmin", "-i", ".", "-o", "out"}, "use braid cmin");
  expect_refusal(plain + Words{"--file", "soft"}, "must lie outside");
  subject = {"true"};
  expect_refusal(plain, "input");
  CHECK(contents_of(dir / "in") == "<<");
  CHECK_FALSE(fs::exists(dir / "out"));
}

TEST_CASE_FIXTURE(Tmin, "Ctrl-C keeps the best so far") {
  // Its second half goes at once. Without the '<' it then hangs, after leaving a sign.
  dir.write("in", "zz+<" + std::string(4, 'z'));
  flags = {"--timeout", "600000", "--allow-write", dir.path()};
  subject.push_back(dir / "sign");
  Command running(command(plain), dir.path());
  REQUIRE(eventually([&] { return fs::exists(dir / "sign"); }));
  kill(running.pid(), SIGINT);
  const Finished result = running.wait();
  CHECK(result.status == 0);
  CHECK(contains(result.err, "stopped early"));
  CHECK(contents_of(dir / "out") == "zz+<");
  CHECK(eventually([&] { return processes_with(dir.path().native()).empty(); }));
}

}  // namespace
}  // namespace braid::test
