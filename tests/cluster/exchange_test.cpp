// Model nodes on a real server.
#include <algorithm>
#include <deque>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <braid/cluster/detail/message.hpp>

#include "cluster/model_node.hpp"
#include "cluster/nats_server.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using detail::cluster::Message;
using Edges = std::set<std::uint32_t>;

struct Nodes {
  explicit Nodes(std::string configuration = "") : server(std::move(configuration)) {}

  ModelNode& start(const std::string& name, std::uint64_t max_len = 1 << 20) {
    return nodes.emplace_back(
        dir / name, ModelNode::Flags{{"--cluster", server.url()}, {"--campaign", "c"}}, max_len);
  }

  void stop_all() {
    for (ModelNode& node : nodes) node.leave();
    nodes.clear();
  }

  [[nodiscard]] bool until(const std::function<bool()>& condition) {
    return eventually([&] {
      for (ModelNode& node : nodes) node.turn();
      return condition();
    });
  }

  [[nodiscard]] bool all_have(const Edges& edges) {
    return until([&] {
      return std::ranges::all_of(nodes, [&](const ModelNode& node) { return node.edges == edges; });
    });
  }

  [[nodiscard]] std::uint64_t messages() const { return server.messages_in("braid-inputs-c"); }

  NatsServer server;
  TempDir dir;
  std::deque<ModelNode> nodes;
};

TEST_CASE_FIXTURE(Nodes, "of many nodes that make the same finds, one sends each") {
  for (int index = 0; index < 8; ++index) {
    ModelNode& node = start(std::to_string(index));
    for (const int edge : {1, 2, 3}) node.find(fmt::format("{} by node {}", edge, index));
  }
  // One that shares an edge with the others' finds, and one that was not kept for its edges.
  nodes[5].find("3,4");
  nodes[6].find("1 for another reason");
  REQUIRE(all_have({1, 2, 3, 4}));
  REQUIRE(until([&] { return nodes[6].counter("sent") + nodes[6].counter("withheld") == 4; }));
  stop_all();
  CHECK(messages() == 5);
}

TEST_CASE_FIXTURE(Nodes, "a resumed node neither reads again nor sends what it imported") {
  start("a").find("1 with padding");
  nodes[0].find("crash one");
  start("b");
  REQUIRE(until([&] { return nodes[1].counter("received") == 2; }));
  CHECK(nodes[1].crashes == std::set<std::string>{"crash one"});
  CHECK(nodes[1].counter("kept") == 1);
  write_file(files_in(dir / "b/queue").at(0), view_of("1"));  // As trimming does.
  stop_all();

  ModelNode& resumed = start("b");
  resumed.find("2");
  REQUIRE(until([&] { return resumed.counter("sent") == 1; }));
  CHECK(resumed.counter("received") == 0);
  stop_all();
  CHECK(messages() == 3);
}

TEST_CASE_FIXTURE(Nodes, "a server that has lost its latest messages gets them again") {
  start("a").find("1");
  stop_all();
  server.kill();
  fs::copy(server.store(), dir / "backup", fs::copy_options::recursive);
  server.start();
  start("a").find("2");
  stop_all();
  REQUIRE(messages() == 2);
  server.kill();
  fs::remove_all(server.store());
  fs::rename(dir / "backup", server.store());
  server.start();

  start("b").find("3");  // It takes the lost message's number.
  stop_all();
  start("a");
  start("b");
  CHECK(all_have({1, 2, 3}));
}

TEST_CASE_FIXTURE(Nodes, "a damaged bookmark or a replaced queue loses nothing") {
  for (const char* name : {"damaged", "replaced"}) {
    start(name).find("1");
    nodes.back().find("2");
  }
  stop_all();
  dir.write("damaged/cluster", "rubbish");
  fs::remove_all(dir / "replaced/queue");
  start("damaged").find("3");
  start("replaced").find("1,2,4");
  CHECK(all_have({1, 2, 3, 4}));
}

TEST_CASE("inputs larger than the server's payload arrive whole") {
  for (const auto& [configuration, size] :
       {std::pair{"", 2'500'000U}, {"max_payload: 1024", 40'000U}}) {
    Nodes cluster(configuration);
    std::string large = "7 ";
    while (large.size() < size) large += std::to_string(large.size());
    cluster.start("a", 4 << 20).find(large);
    cluster.nodes[0].find("crash " + large);
    ModelNode& other = cluster.start("b", 4 << 20);
    ModelNode& small = cluster.start("c", 1000);
    REQUIRE(
        cluster.until([&] { return other.counter("received") + small.counter("rejected") == 4; }));
    CHECK((contents_of(files_in(cluster.dir / "b/queue").at(0)) == large));
    CHECK(other.crashes.contains("crash " + large));
    CHECK(small.edges.empty());
  }
}

TEST_CASE_FIXTURE(Nodes, "bad messages are counted and passed over") {
  start("a");
  stop_all();
  std::uint64_t bad = 0;
  const auto send = [&](std::string_view body) {
    server.publish(fmt::format("braid.c.entry.bad{}", bad++), body);
  };
  const auto send_changed = [&](Message message, auto&& change) {
    change(message);
    send(text_of(Archive::save(message)));
  };
  const Message small = Message::announcing(view_of("9"), 1024);
  const std::string long_input = "9" + std::string(2000, ' ');
  const Message large = Message::announcing(view_of(long_input), 1024);

  send("");
  send(std::string(25, '\xff'));
  send_changed(small, [](Message& message) { message.version = 2; });
  send_changed(small, [](Message& message) { ++message.hash; });
  send_changed(small, [](Message& message) { ++message.size; });
  send_changed(large, [](Message& message) { message.size = ~0U; });
  send_changed(large, [](Message& message) { message.piece_size = 1; });
  // Pieces that never complete, that are too long, and that hold something else.
  for (const auto& [piece_size, stored] :
       {std::pair{1500U, 1500U}, {1600U, 1601U}, {3000U, 2001U}}) {
    server.publish(fmt::format("braid.c.piece.{:016x}.{}.0", large.hash, piece_size),
                   std::string(stored, '9'));
    send_changed(large, [size = piece_size](Message& message) { message.piece_size = size; });
  }
  while (bad < 600) send("a flood, of more than one batch");

  start("a").find("1");
  ModelNode& other = start("b");
  REQUIRE(all_have({1}));
  CHECK(other.counter("rejected") == bad);
  CHECK(other.counter("received") == 1);
}

TEST_CASE("a server that never answers holds up neither the loop nor the end") {
  const ReservedPort port;
  port.listen_in_silence();
  const TempDir dir;
  ModelNode node(dir.path(), {{"--cluster", port.address()}, {"--campaign", "c"}});
  for (int turn = 0; turn < 100'000; ++turn) node.turn();
  CHECK(node.status().starts_with("connecting"));
  node.leave();
  REQUIRE(node.notices.size() == 1);
  CHECK(contains(node.notices[0], "has not answered"));
}

}  // namespace
}  // namespace braid::test
