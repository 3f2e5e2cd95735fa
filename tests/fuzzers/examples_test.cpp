// Each example finds its bug in the practice program, and does not without the part that it adds.
#include <algorithm>
#include <csignal>
#include <regex>

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {
namespace {

// Several times what the unluckiest of six seeds needed.
constexpr int plenty = 1'000'000;

struct Example {
  // True only if the saved input aborts the program natively.
  bool finds(const std::string& example, const std::string& bug, int execs,
             const Words& flags = {}) {
    std::filesystem::remove_all(dir / "out");
    const Words practice = {program("examples/practice"), bug, "@@"};
    fuzzer = run_command(Words{program("examples/" + example), "--seed", "1", "-o", dir / "out",
                               "--until-crash", "--execs", std::to_string(execs)} +
                         flags + Words{"--"} + practice);
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    const auto crashes = files_in(dir / "out/crashes");
    return !crashes.empty() &&
           native_ending(practice, contents_of(crashes[0])) == "crash " + std::to_string(SIGABRT);
  }

  [[nodiscard]] std::uint64_t counter(const std::string& name) const {
    const std::string stats = contents_of(dir / "out/stats.json");
    const std::string key = '"' + name + "\":";
    REQUIRE(contains(stats, key));
    return std::stoull(stats.substr(stats.find(key) + key.size()));
  }

  TempDir dir;
  Finished fuzzer;
};

TEST_CASE_FIXTURE(Example, "the smallest fuzzer spells a word by coverage") {
  CHECK(finds("smallest", "letters", plenty));
}

TEST_CASE_FIXTURE(Example, "the custom mutator nests brackets") {
  CHECK(finds("custom_mutator", "brackets", 5000));
  CHECK_FALSE(finds("custom_mutator", "brackets", 5000, {"--disable", "nest"}));
}

TEST_CASE_FIXTURE(Example, "the custom stage passes a checksum, given its option, and counts") {
  CHECK(finds("custom_stage", "checksum", plenty, {"--header", "2"}));
  CHECK(counter("accepted") > 100);
  CHECK_FALSE(finds("custom_stage", "checksum", 20'000));
  CHECK(counter("accepted") == 0);
  CHECK(contains(run_command({program("examples/custom_stage"), "--help"}).out, "--header"));
}

TEST_CASE_FIXTURE(Example, "the custom observer and feedback climb where no edge leads") {
  CHECK(finds("custom_observer", "memory", plenty, {"--max-len", "4"}));
  CHECK(counter("record") >= 28 * 4096);
  CHECK_FALSE(contains(fuzzer.out + fuzzer.err, "matches nothing"));
  CHECK_FALSE(finds("custom_observer", "memory", 100'000,
                    {"--max-len", "4", "--disable", "asks-for-more"}));
}

TEST_CASE_FIXTURE(Example, "the structured fuzzer makes only inputs of its type") {
  dir.write("seeds/good", "open 1\n");
  dir.write("seeds/bad", "open sesame\n");
  CHECK(finds("structured_input", "commands", 20'000, {"-i", dir / "seeds"}));
  CHECK(contains(fuzzer.out + fuzzer.err, "is not in this fuzzer's input format"));
  const auto queue = files_in(dir / "out/queue");
  CHECK(queue.size() > 3);
  for (const auto& entry : queue) {
    CHECK(std::regex_match(contents_of(entry), std::regex("((open|close|lock|write) [0-7]\n)+")));
  }
}

TEST_CASE_FIXTURE(Example, "the custom solver phase guesses a hashed keyword") {
  CHECK(finds("solver_phase", "keyword", 100));
  CHECK(contents_of(files_in(dir / "out/crashes").at(0)).starts_with("template"));
  CHECK_FALSE(finds("solver_phase", "keyword", 100, {"--disable", "solver-keywords,solver-z3"}));
}

TEST_CASE("each example, and each paper's fuzzer, is short") {
  const std::filesystem::path fuzzers = BRAID_SOURCE_DIR "/fuzzers";
  auto sources = files_in(fuzzers / "examples");
  std::erase_if(sources, [](const auto& file) { return file.extension() != ".cpp"; });
  CHECK(sources.size() >= 6);
  sources.insert(sources.end(), {fuzzers / "eclipser.cpp", fuzzers / "fuzzolic.cpp"});
  for (const auto& file : sources) {
    // Those of published ideas are tried on obstacles.c, and may be longer.
    const bool is_long =
        std::ranges::count(Words{"fairfuzz", "mopt", "directed"}, file.stem().native()) > 0;
    const auto lines = std::ranges::count(contents_of(file), '\n');
    CHECK_MESSAGE((lines > 0 && lines < (is_long ? 100 : 60)), file.filename());
  }
}

}  // namespace
}  // namespace braid::test
