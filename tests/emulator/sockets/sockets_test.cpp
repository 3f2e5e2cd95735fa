// Servers and clients, whose sockets are the runtime's own. See talker.c.
#include <doctest/doctest.h>

#include <braid/base/error.hpp>
#include <braid/base/messages.hpp>
#include <braid/base/text.hpp>

#include "support/harness.hpp"

namespace braid::test {
namespace {

std::string sequence(const Words& texts) {
  std::vector<Bytes> all;
  for (const std::string& text : texts) all.push_back(bytes_of(text));
  return std::string(text_of(messages::join(all)));
}

Words talker(const std::string& words, const Words& flags = {},
             const std::string& build = "x86_64") {
  return flags + Words{"--timeout", "20000", "--", target("sockets/" + build)} + split(words, " ");
}

std::string error_of(const Words& command) try {
  const Harness harness(command);
  return "";
} catch (const UsageError& error) {
  return error.what();
}

// Each message is one read, runs repeat exactly, and none needs a fork.
void check_conversation(Harness& harness) {
  CHECK(harness.ending(sequence({"one", "two"})) == "exit 0");
  const auto edges = harness.edges();
  CHECK(harness.ending(sequence({"one", "two", "third"})) == "crash 11");
  CHECK(harness.ending(sequence({"one", "third"})) == "exit 0");
  CHECK(harness.ending("later") == "crash 11");
  CHECK(harness.ending("") != "timeout 0");
  CHECK(harness.ending("BRAIDMSG") != "timeout 0");
  CHECK(harness.ending(sequence({"one", "two"})) == "exit 0");
  CHECK(harness.edges() == edges);
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("a server gets its messages one by one, on each CPU") {
  for (const std::string build : {"x86_64", "i386", "arm", "aarch64", "mips", "static"}) {
    for (const std::string words : {"epoll", "datagram poll batch"}) {
      INFO(build, " ", words);
      Harness harness(talker(words, {}, build));
      check_conversation(harness);
      CHECK(harness.ending(sequence({"facts", "count"})) == "exit 2");
    }
  }
}

TEST_CASE("a server may have any kind of socket, and wait in any way") {
  for (const auto& [words, name] : {std::pair("ipv6", "tcp:7007"),
                                    {"spin", "tcp:7007"},
                                    {"busy poll", "tcp:7007"},
                                    {"datagram busy drowsy poll", "udp:7007"},
                                    {"thread poll", "tcp:7007"},
                                    {"datagram ipv6 epoll", "udp:7007"},
                                    {"datagram twin", "udp:7007"},
                                    {"unix", "/door"},
                                    {"unix packets poll", "/door"},
                                    {"unix datagram", "/door"}}) {
    CAPTURE(std::string(words));
    Harness harness(talker(words));
    REQUIRE(harness.session.socket);
    CHECK(harness.session.socket->name().ends_with(name));
    CHECK(contains(harness.notices, "the input goes to " + harness.session.socket->name()));
    check_conversation(harness);
    CHECK(harness.ending(sequence({"facts", "count"})) == "exit 2");
  }
}

TEST_CASE("a stream ends after its last message, and is opened again if the server closes it") {
  Harness harness(talker(""));
  CHECK(harness.ending("atend") == "crash 11");
  CHECK(harness.ending(sequence({"one", "close", "", "count"})) == "exit 1");
  CHECK(harness.ending(sequence({"whole", "1234", "5678", "9abc"})) == "exit 10");
  CHECK(harness.ending(sequence({"whole", "1234"})) == "exit 4");
  CHECK(harness.ending("stuck") == "timeout 0");
  CHECK(harness.executor.restored_share() == 1);

  Harness checked(talker("", {"--check-heap"}));
  CHECK(checked.ending(sequence({"spill", "1234"})) == "exit 0");
  CHECK(checked.run(sequence({"spill", "12345"})).outcome == Outcome::crash);
  CHECK(checked.run("bleed").outcome == Outcome::crash);
}

TEST_CASE("the peer waits for a server that stops reading, and each message has its own time") {
  Harness harness(talker(""));
  CHECK(harness.ending(sequence({"sulk", "count"})) == "exit 2");
  CHECK(harness.ending(sequence({"nap", "nap", "nap", "count"})) == "exit 4");
}

// The input is written to its file as soon as the descriptors have to be real.
TEST_CASE("a run uses the snapshot's pipes and epoll sets without the host") {
  const TempDir dir;
  const std::string file = dir / "input";
  Harness harness(talker("relay " + file, {"--file", file}));
  CHECK(harness.ending("A") == "exit 65");
  CHECK(harness.ending("B") == "exit 66");
  CHECK(contents_of(file).empty());
}

TEST_CASE("a server may change files, go into the background and have children before its input") {
  for (const std::string words :
       {"state", "state session jail daemon", "state child", "state prefork epoll"}) {
    CAPTURE(words);
    Harness harness(talker(words));
    REQUIRE(harness.session.socket);
    check_conversation(harness);
    for (int run = 0; run < 3; ++run) CHECK(harness.ending("state") == "exit 0");
    CHECK(harness.executor.restored_share() == 1);
    CHECK(harness.ending(sequence({"state", "close", "one", "two", "third"})) == "crash 11");
    CHECK(harness.ending("state") == "exit 0");
  }
}

TEST_CASE("a server gets a copy of a log that is not under its working directory") {
  const TempDir elsewhere;
  const TempDir home;
  const std::string log = elsewhere.write("log", "old\n");
  for (const std::string words : {"log ", "state log "}) {
    CHECK(Harness(talker(words + log, {"--cwd", home.path()})).ending("count") == "exit 1");
  }
  CHECK(contents_of(log) == "old\n");
}

TEST_CASE("a client gets the input as its server's replies") {
  for (const auto& [words, name] : {std::pair("client poll", "tcp:7007"),
                                    {"client datagram", "udp:7007"},
                                    {"client unix", "unix:door"}}) {
    CAPTURE(std::string(words));
    Harness harness(talker(words, {"--socket", name}));
    CHECK(harness.session.socket->target_is_client);
    CHECK(harness.ending(sequence({"one", "two", "third"})) == "crash 11");
    CHECK(harness.ending(sequence({"facts", "count"})) == "exit 2");
    CHECK(harness.ending("one") == (harness.session.socket->is_stream() ? "exit 77" : "exit 0"));
    CHECK(harness.executor.restored_share() == 1);
  }
  Harness real(talker("client unix", {"--socket", "unix:door", "--allow-network"}));
  CHECK(real.ending(sequence({"one", "count"})) == "exit 2");
}

TEST_CASE("a program that listens, but reads a file, is no server") {
  for (const std::string words : {"reader", "reader state", "reader @@"}) {
    CAPTURE(words);
    Harness harness(talker(words));
    CHECK_FALSE(harness.session.socket);
    CHECK(harness.ending("A") == "exit 65");
  }
}

TEST_CASE("an error names the sockets that there are, and the flag") {
  for (const std::string words : {"second", "second state"}) {
    CHECK(contains(error_of(talker(words)), "listens on tcp:7007 and tcp:7008; choose"));
  }
  CHECK(contains(error_of(talker("poll", {"--socket", "udp:7007"})), "give --socket tcp:7007"));
  CHECK(contains(error_of(talker("rude")), "never reads from tcp:7007, after it has sent 'hello"));
  CHECK(contains(error_of(talker("client")), "if it is a client, give --socket tcp:7007"));
  CHECK(contains(error_of(talker("@@", {"--socket", "tcp:7007"})), "leave out @@"));
  CHECK(contains(error_of(talker("", {"--socket", "tcp:0"})), "a port from 1 to 65535"));
  CHECK(Harness(talker("second", {"--socket", "tcp:7007"})).ending("count") == "exit 1");
}

TEST_CASE("braid run shows the conversation, and the tracer solves a later message") {
  const TempDir dir;
  const std::string seed = dir.write("seed", sequence({"login", "\1\\..1234"}));
  const Finished shown =
      run_command(Words{program("braid"), "run", "-i", seed, "--show-output"} + talker(""));
  CHECK(contains(shown.out + shown.err,
                 "< hello\\n\n> login\n< ok\\n\n> \\x01\\\\..1234\n< ok\\n\n"));

  dir.write("letters", "abcdefgh");
  const Words run = {program("braid"), "run", "-i", dir.write("file", "file"), "--show-output"};
  const Finished sent = run_command(run + talker(""), dir.path());
  CHECK(contains(sent.out + sent.err, "> file\n< cdeabcdefghok\\n\n"));

  for (const std::string words : {"datagram", "child"}) {
    const Words flags = {"-i",      seed,   "-o",           words, "--until-crash",
                         "--execs", "3000", "--no-affinity"};
    CAPTURE(words);
    CHECK(run_command(Words{program("fuzzolic")} + talker(words, flags), dir.path()).status == 0);
    CHECK_FALSE(files_in(dir / (words + "/crashes")).empty());
  }
}

}  // namespace
}  // namespace braid::test
