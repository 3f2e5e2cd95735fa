// --version, and completion in real shells.
#include <sstream>

#include <doctest/doctest.h>

#include "support/command.hpp"

namespace braid::test {
namespace {

const std::vector<Words> commands = {{"braid", "fuzz"}, {"braid", "run"}, {"braid", "trace"},
                                     {"eclipser"},      {"fuzzolic"},     {"fuzzy-sat"}};

// Runs a command with Braid's programs on PATH, in a folder with something to complete.
Finished run(const Words& words) {
  const TempDir dir;
  dir.write("seeds/first", "");
  dir.write("seeds.txt", "");
  dir.write("notes.txt", "");
  return run_command(Words{"timeout", "120", "env", "HOME=" + dir.path().native(),
                           "PATH=" + program("") + ":/usr/bin:/bin"} +
                         words,
                     dir.path());
}

std::string offers(const Words& command, const Words& words) {
  return run(Words{command[0], "--complete"} + Words(command.begin() + 1, command.end()) + words)
      .out;
}

TEST_CASE("every program gives its name and Braid's version") {
  const std::string line = run({"braid", "--version"}).out;
  REQUIRE(line.starts_with("braid (Braid) "));
  const std::string version = line.substr(5, line.size() - 6);
  for (const Words& command : commands) {
    const Finished finished = run(command + Words{"--version"});
    CHECK(finished.status == 0);
    CHECK(finished.out ==
          command[0] + (command.size() > 1 ? " " + command[1] : "") + version + "\n");
  }
  CHECK(run({"braid-qemu-x86_64", "--version"}).out.starts_with("braid-qemu-x86_64" + version));
}

TEST_CASE("completion offers the options of --help and the parts of --list-parts") {
  for (const Words& command : commands) {
    CAPTURE(command.back());
    const std::string options = offers(command, {"-"});
    std::istringstream help(run(command + Words{"--help"}).out);
    for (std::string line; std::getline(help, line);) {
      if (!line.starts_with("  -")) continue;
      const std::string name = line.substr(2, line.find_first_of(" ,", 2) - 2);
      CHECK_MESSAGE(contains(options, "\n" + name + "\t"), name);
    }
    CHECK(contains(options, "\n--version\t"));
  }
  for (const Words& fuzzer : {Words{"braid", "fuzz"}, Words{"eclipser"}, Words{"fuzzolic"}}) {
    CHECK(offers(fuzzer, {"--disable", ""}) == "words\n" + run(fuzzer + Words{"--list-parts"}).out);
  }
}

TEST_CASE("completion acts on no option, and leaves the target's words to the target") {
  CHECK(offers({"eclipser"}, {"--time", "never", "--help", "--until"})
            .starts_with("words\n--until-crash\t"));
  CHECK(offers({"eclipser"}, {"--time", "--"}) == "words\n");
  CHECK(offers({"eclipser"}, {"-o", "out", "readelf", "--ti"}) == "files\n");
  CHECK(offers({"eclipser"}, {"--", "readelf", "--ti"}) == "files\n");
  CHECK(offers({"braid", "frob"}, {""}).empty());
}

TEST_CASE("an unknown shell is refused") {
  for (const char* name : {"braid", "eclipser", "fuzzy-sat"}) {
    const Finished finished = run({name, "--completion", "csh"});
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, "takes bash, zsh or fish, not 'csh'"));
  }
}

// What is typed, and what Tab adds.
const std::vector<std::pair<std::string, std::string>> typing = {
    {"braid fu", "zz"},
    {"braid --vers", "ion"},
    {"braid --completion z", "sh"},
    {"braid fuzz --env A=b:c --argv0 'a b' --until-c", "rash"},
    {"braid fuzz --disable trim,calib", "rate"},
    {"braid fuzz --disable=calib", "rate"},
    {"braid run --executor-mode f", "ork"},
    {"braid fuzz -o see", "ds/"},
    {"braid fuzz --dict not", "es.txt"},
    {"braid fuzz --dict=not", "es.txt"},
    {"braid fuzz -- fuzzy-s", "at"},
    {"braid fuzz -- readelf -a @@ not", "es.txt"},
    {"fuzzy-sat --solver c", "ascade"}};

TEST_CASE("Tab completes in bash and zsh") {
  const auto check = [](const std::string& shell, const std::string& setup) {
    Words command = {"python3", BRAID_SOURCE_DIR "/tests/install/press_tab.py", shell, setup};
    std::string expected;
    for (const auto& [typed, added] : typing) {
      command.push_back(typed);
      expected += typed + added + "\n";
    }
    CHECK(run(command).out == expected);
  };
  check("bash", "source <(braid --completion bash); source <(fuzzy-sat --completion bash)");
  // One as it is installed, and one as it is sourced.
  check("zsh",
        "braid --completion zsh >_braid; fpath+=($PWD); autoload compinit; compinit -u -D; "
        "source <(fuzzy-sat --completion zsh)");
}

TEST_CASE("Tab completes in fish") {
  const std::string script =
      "braid --completion fish | source; fuzzy-sat --completion fish | source; complete -C "
      "$argv[1]";
  for (const auto& [typed, added] : typing) {
    const std::string word = typed.substr(typed.rfind(' ') + 1) + added;
    const std::string offered = run({"fish", "-N", "-c", script, typed}).out;
    CHECK(offered.substr(0, offered.find_first_of("\t\n")) == word);
  }
}

}  // namespace
}  // namespace braid::test
