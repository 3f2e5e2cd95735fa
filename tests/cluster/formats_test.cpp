// What a node reads from users and from the server, without a server.
#include <doctest/doctest.h>

#include <braid/cluster/cluster_node.hpp>
#include <braid/cluster/detail/address.hpp>
#include <braid/cluster/detail/manifest.hpp>
#include <braid/cluster/detail/message.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace braid::test {
namespace {

using namespace detail::cluster;
using namespace std::string_literals;

TEST_CASE("a URL gives a host, a port and credentials") {
  CHECK(Address::parse("host").url() == "nats://host:4222");
  CHECK(Address::parse("tls://a.example:7/").url() == "tls://a.example:7");
  CHECK(Address::parse("nats://[::1]:9").url() == "nats://[::1]:9");
  CHECK(Address::parse("nats://s3cret@host").credentials.token == "s3cret");

  const Address address = Address::parse("nats://ann:p@ss:%2F%zz%41@host:1");
  CHECK(address.credentials.user == "ann");
  CHECK(address.credentials.password == "p@ss:/%zzA");
  CHECK(address.url() == "nats://host:1");
}

TEST_CASE("a bad URL is refused without being repeated") {
  for (const char* url : {"", "nats://", "http://u:s3cret@h", "u:s3cret", "u:s3cret@", "s3cret@h:0",
                          "s3cret@h:65536", "s3cret@h:1x", "s3cret@a,b", "s3cret@[::1", "[]:1"}) {
    const std::string error = usage_error_of([&] { std::ignore = Address::parse(url); });
    CHECK_MESSAGE(contains(error, "write nats://HOST:PORT"), url);
    CHECK(!contains(error, "s3cret"));
  }
}

TEST_CASE("a command line loses the credentials of --cluster, and nothing else") {
  using Words = std::vector<std::string>;
  Declarations declarations;
  ClusterNode node;
  node.declare(declarations);
  Words words = {"--cluster", "tls://a:p@s@h:1", "--cluster=token@h", "--", "a@b"};
  declarations.redact(words);
  CHECK(words == Words{"--cluster", "tls://h:1", "--cluster=h", "--", "a@b"});
}

TEST_CASE("a file of credentials reads alike however it was saved") {
  for (const char* text : {"ann:a b",
                           "\xEF\xBB\xBF"
                           "ann:a b\r\n",
                           "\n  ann:a b \n \n"}) {
    CHECK(Credentials::parse(text).user == "ann");
    CHECK(Credentials::parse(text).password == "a b");
  }
  const std::string seed = "SU" + std::string(56, 'A');
  const auto error = [](const std::string& text) {
    return usage_error_of([&] { std::ignore = Credentials::parse(text); });
  };
  CHECK(contains(error(seed), "add a line with its public key"));
  CHECK(contains(error(""), "holds no credentials"));
  CHECK(contains(error("one\ntwo\n"), "holds no credentials"));
}

TEST_CASE("a message has the documented layout") {
  Message message = Message::announcing(view_of("ab"), 1 << 20);
  message.hash = 0x0807060504030201;
  CHECK(text_of(Archive::save(message)) ==
        "\1"
        "\1\2\3\4\5\6\7\10"
        "\2\0\0\0"
        "\0\0\0\0"
        "\2\0\0\0\0\0\0\0"
        "ab"s);
}

TEST_CASE("an input of any size survives a server of any payload") {
  for (const std::size_t max_payload : {1024U, 20'000U, 1U << 20, 8U << 20}) {
    for (const std::size_t size : {0U, 1U, 896U, 897U, 1792U, 16'256U, 16'257U, 600'000U}) {
      Bytes input(size);
      for (std::size_t at = 0; at < size; ++at) input[at] = static_cast<std::uint8_t>(at % 251);
      Message sent = Message::announcing(input, max_payload);
      const Bytes encoded = Archive::save(sent);
      CHECK(encoded.size() < max_payload);
      CHECK(sent.piece_size < max_payload);
      const auto received = Message::decode(encoded, size);
      REQUIRE(received);
      CHECK((input == received->assemble([&](std::size_t index) {
        const ByteView piece = sent.piece_of(input, index);
        return Bytes(piece.begin(), piece.end());
      })));
    }
  }
}

Manifest manifest_of(std::vector<std::string> command, std::uint64_t program_hash = 1) {
  Target target;
  target.command = std::move(command);
  return Manifest::of(target, program_hash);
}

TEST_CASE("manifests agree across paths, and on nothing else") {
  const Manifest ours = manifest_of({"/bin/tool", "-c", "/etc/a.rc", "--in=/x/y/", "@@"});
  const auto conflict = [&](const Manifest& theirs) {
    return ours.conflict_with(Manifest::decode(theirs.encode()).value()).value_or("");
  };
  CHECK(conflict(manifest_of({"./copy", "-c", "../a.rc", "--in=./y", "@@"})) == "");
  CHECK(contains(conflict(manifest_of({"tool", "-c", "a.rc", "--in=y", "@@"}, 2)), "same build"));
  CHECK(contains(conflict(manifest_of({"tool", "-c", "/etc/b.rc", "--in=y", "@@"})), "arguments"));
  CHECK(contains(conflict(manifest_of({"tool", "-c a.rc", "--in=y", "@@"})), "arguments"));
  CHECK(contains(conflict(manifest_of({"tool", "-c", "a.rc", "--in=y"})), "arguments"));
  CHECK(contains(*ours.conflict_with(*Manifest::decode("braid 2 anything")), "version 2"));

  Target with_arguments;
  with_arguments.command = {"tool"};
  with_arguments.fuzzed_arguments = {8};
  CHECK(manifest_of({"tool"}).conflict_with(Manifest::of(with_arguments, 1)));
  Target with_calls;
  with_calls.command = {"tool"};
  with_calls.calls = "parse(string)";
  CHECK(manifest_of({"tool"}).conflict_with(Manifest::of(with_calls, 1)));
  CHECK(manifest_of({"t", "\"\\\x1b"}).summary == "t ???");
}

}  // namespace
}  // namespace braid::test
