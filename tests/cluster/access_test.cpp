// Credentials and TLS, against real servers that demand them.
#include <future>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <braid/cluster/detail/connection.hpp>

#include "cluster/model_node.hpp"
#include "cluster/nats_server.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

std::string key(std::string_view name) {
  static const TempDir keys;
  static const Finished made =
      run_command({"python3", BRAID_SOURCE_DIR "/tests/cluster/make_keys.py"}, keys.path());
  REQUIRE_MESSAGE(made.status == 0, made.err);
  return keys / name;
}

// "sent" if a node with these flags can send a find, and otherwise what it tells the user.
std::string outcome(const std::string& url, ModelNode::Flags flags = {}) {
  static int campaigns = 0;
  flags.insert(flags.begin(), {{"--cluster", url}, {"--campaign", std::to_string(++campaigns)}});
  const TempDir dir;
  std::string said;
  const std::string error = usage_error_of([&] {
    ModelNode node(dir.path(), flags);
    node.find("1");
    try {
      REQUIRE(eventually([&] {
        node.turn();
        return node.counter("sent") == 1 || node.status().starts_with("disconnected");
      }));
      said = node.counter("sent") == 1 ? "sent" : node.notices.back();
    } catch (const Stopped&) {
      said = "stopped";
    }
    node.leave();
  });
  return error.empty() ? said : "refused: " + error;
}

void check_refusal(const std::string& outcome, std::string_view reason) {
  INFO(outcome);
  CHECK(outcome.starts_with("refused: "));
  CHECK(contains(outcome, reason));
  CHECK(!contains(outcome, "s3cr"));
}

TEST_CASE("a password or a token works from the URL and from a file") {
  const TempDir dir;
  const NatsServer server(R"(authorization { user: ann, password: 's3cr"t@\/' })");
  CHECK(outcome(R"(nats://ann:s3cr"t%40\/@)" + server.address()) == "sent");
  CHECK(outcome(server.url(), {{"--cluster-creds", dir.write("ann", "ann:s3cr\"t@\\/\r\n")}}) ==
        "sent");
  check_refusal(outcome("nats://ann:s3cret@" + server.address()), "refused the login");
  check_refusal(outcome(server.url()), "refused the login");
  check_refusal(outcome(server.url(), {{"--cluster-creds", key("user.nk")}}), "refused the login");
  check_refusal(outcome(server.url(), {{"--cluster-creds", "ann:s3cret"}}), "cannot read the file");
  check_refusal(outcome("s3cret@" + server.address(), {{"--cluster-creds", dir / "ann"}}),
                "drop one");

  const NatsServer with_token("authorization { token: s3cret }");
  CHECK(outcome("nats://s3cret@" + with_token.address()) == "sent");
  CHECK(outcome(with_token.url(), {{"--cluster-creds", dir.write("token", "s3cret\n")}}) == "sent");
}

TEST_CASE("an nkey and a .creds file work, but not with another's seed") {
  for (const auto& [configuration, extension] :
       {std::pair{"nkey.conf", ".nk"}, {"operator.conf", ".creds"}}) {
    const NatsServer server(contents_of(key(configuration)));
    CHECK(outcome(server.url(), {{"--cluster-creds", key("user") + extension}}) == "sent");
    check_refusal(outcome(server.url(), {{"--cluster-creds", key("stranger") + extension}}),
                  "refused the login");
  }
}

// Plays a server that offers this nonce, since a real one's is random. Returns the client's login,
// which is empty if it hangs up.
std::string login_for(const ReservedPort& port, std::string_view nonce) {
  const UniqueFd client = port.next_client();
  const auto say = [&](std::string_view line) {
    return write(client.get(), line.data(), line.size()) == std::ssize(line);
  };
  if (!say(fmt::format("INFO {{\"nonce\":\"{}\"}}\r\n", nonce))) return "";
  std::string login;
  for (char c = 0; !login.ends_with("PING\r\n"); login += c) {
    if (read(client.get(), &c, 1) != 1) return "";
  }
  const bool is_signed = contains(login, R"("sig":)");
  return say(is_signed ? "PONG\r\n" : "-ERR 'Authorization Violation'\r\n") ? login : "";
}

TEST_CASE("a login gets past a nonce whose signature starts with a zero byte") {
  using namespace detail::cluster;
  for (const char* file : {"user.nk", "user.creds"}) {
    const ReservedPort port;
    port.listen_in_silence();
    Address address = Address::parse(port.address());
    address.credentials = Credentials::parse(contents_of(key(file)));
    const Endpoint endpoint(address, {});
    auto connection = std::async(std::launch::async, [&] { return Connection(endpoint); });

    // The user's signature of the first starts with the bytes 00 5e de.
    REQUIRE(login_for(port, "nonce73") == "");
    CHECK(contains(login_for(port, "another"), R"("sig":"acG6xvao_kM4vHeZ)"));
    CHECK_NOTHROW(connection.get());
  }
}

std::string tls_as(const std::string& name, std::string_view more = "") {
  return fmt::format(R"(tls {{ cert_file: "{0}.pem", key_file: "{0}.key", timeout: 30, {1} }})",
                     key(name), more);
}

TEST_CASE("TLS checks the server's authority and its name") {
  const ModelNode::Flags trusting = {{"--cluster-ca", key("ca.pem")}};
  const NatsServer server(tls_as("server"));
  const std::string url = "tls://" + server.address();
  CHECK(outcome(url, trusting) == "sent");
  check_refusal(outcome(url, {{"--cluster-ca", key("other-ca.pem")}}), "do not trust");
  check_refusal(outcome(url), "do not trust");
  check_refusal(outcome(server.url()), "do not trust");
  check_refusal(outcome(url, {{"--cluster-ca", key("user.nk")}}), "a PEM file");

  check_refusal(outcome("tls://" + NatsServer(tls_as("client")).address(), trusting),
                "do not trust");
  check_refusal(outcome("tls://" + NatsServer().address()), "does not use TLS");
}

TEST_CASE("a server can demand a client's certificate") {
  const NatsServer server(
      tls_as("server", fmt::format(R"(verify: true, ca_file: "{}")", key("ca.pem"))));
  const auto showing = [&](const char* certificate, const char* private_key) {
    return outcome("tls://" + server.address(), {{"--cluster-ca", key("ca.pem")},
                                                 {"--cluster-cert", key(certificate)},
                                                 {"--cluster-key", key(private_key)}});
  };
  CHECK(showing("client.pem", "client.key") == "sent");
  check_refusal(showing("client.pem", "server.key"), "files that match");
  check_refusal(showing("other-ca.pem", "other-ca.key"), "do not trust");
  check_refusal(outcome(server.url(), {{"--cluster-ca", key("ca.pem")}}), "do not trust");
  check_refusal(outcome(server.url(), {{"--cluster-cert", key("client.pem")}}), "give both");
}

TEST_CASE("the documented permissions are enough") {
  const NatsServer server(R"(authorization { users: [{user: ann, password: s3cret, permissions: {
    publish: ["braid.>", "$JS.API.STREAM.INFO.*", "$JS.API.STREAM.CREATE.*",
              "$JS.API.STREAM.MSG.GET.*", "$JS.API.CONSUMER.CREATE.>", "$JS.API.CONSUMER.MSG.NEXT.>"]
    subscribe: ["_INBOX.>"] }}] })");
  CHECK(outcome("ann:s3cret@" + server.address()) == "sent");
}

TEST_CASE("a server without JetStream, and a bad name, are bad usage") {
  const NatsServer server("", false);
  check_refusal(outcome(server.url()), "start it with -js");
  check_refusal(outcome(server.url(), {{"--campaign", ""}}), "needs --campaign");
  check_refusal(outcome(server.url(), {{"--campaign", "a.>"}}), "letters, digits");
  const TempDir dir;
  CHECK(contains(usage_error_of([&] { ModelNode(dir.path(), {{"--campaign", "c"}}); }),
                 "add --cluster"));
}

}  // namespace
}  // namespace braid::test
