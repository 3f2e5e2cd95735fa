// Many nodes in one process, for bench/cluster.py. Each has Braid's own cluster code, a connection
// and a directory; only the target is a model. Usage: cluster_simulation URL DIRECTORY NODES
//
// It reads one command a line, and answers when every node has every edge and nothing to send:
//
//   idle SECONDS         nothing is found
//   finds RATE SECONDS   each find is new, and made by one node
//   storm FINDS          all nodes make the same finds at once, each with bytes of its own
//
// The answer is the median, 99th percentile and longest time from a find to its run elsewhere.
#include <algorithm>
#include <chrono>
#include <deque>
#include <iostream>
#include <thread>

#include <fmt/core.h>

#include "cluster/model_node.hpp"

namespace {

using namespace std::chrono_literals;
using braid::test::ModelNode;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Clock::duration turn_length = 100ms;
constexpr std::size_t input_size = 1024;

class Simulation {
 public:
  Simulation(const std::string& url, const std::filesystem::path& directory, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
      ModelNode& node =
          nodes_.emplace_back(directory / std::to_string(index),
                              ModelNode::Flags{{"--cluster", url}, {"--campaign", "c"}});
      node.stores_imports = false;
      node.on_new_edge = [this](std::uint32_t edge) {
        if (running_) delays_.push_back(Seconds(Clock::now() - found_at_[edge]).count());
      };
    }
  }

  void find_steadily(double rate, Seconds length) {
    const Clock::time_point start = Clock::now();
    for (std::size_t made = 0; Clock::now() - start < length; turn()) {
      for (; double(made) < rate * Seconds(Clock::now() - start).count(); ++made) {
        find(random_.pick(nodes_), new_edge());
      }
    }
  }

  void storm(std::size_t finds) {
    std::vector<std::size_t> edges(finds);
    std::ranges::generate(edges, [this] { return new_edge(); });
    for (ModelNode& node : nodes_) {
      std::ranges::rotate(edges, edges.begin() + std::ptrdiff_t(random_.below(finds)));
      for (const std::size_t edge : edges) find(node, edge);
    }
  }

  void settle() {
    while (!settled()) turn();
    std::ranges::sort(delays_);
    for (const double share : {0.5, 0.99, 1.0}) {
      const auto rank = static_cast<std::size_t>(share * static_cast<double>(delays_.size() - 1));
      std::cout << (delays_.empty() ? 0 : delays_[rank]) << ' ';
    }
    std::cout << '\n' << std::flush;
    delays_.clear();
  }

 private:
  std::size_t new_edge() {
    found_at_.push_back(Clock::now());
    return found_at_.size() - 1;
  }

  void find(ModelNode& node, std::size_t edge) {
    node.find(fmt::format("{:<{}}", fmt::format("{} {}", edge, random_.next()), input_size));
    ++finds_;
  }

  // The nodes' turns end at different moments.
  void turn() {
    const Clock::time_point start = Clock::now();
    running_ = true;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      std::this_thread::sleep_until(start + turn_length * (index * 10 / nodes_.size() + 1) / 10);
      nodes_[index].turn();
    }
    running_ = false;
  }

  bool settled() {
    std::uint64_t offered = 0;
    for (ModelNode& node : nodes_) {
      if (node.edges.size() < found_at_.size() || !node.status().starts_with("connected"))
        return false;
      offered += node.counter("sent") + node.counter("withheld");
    }
    return offered >= finds_;
  }

  std::deque<ModelNode> nodes_;
  braid::Random random_{1};
  std::vector<Clock::time_point> found_at_;  // By edge.
  std::vector<double> delays_;
  std::uint64_t finds_ = 0;
  bool running_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  Simulation simulation(argv[1], argv[2], std::strtoul(argv[3], nullptr, 10));
  for (std::string command; std::cin >> command; simulation.settle()) {
    double rate = 0;
    double amount = 0;
    if (command == "finds") std::cin >> rate;
    std::cin >> amount;
    if (command == "storm") {
      simulation.storm(static_cast<std::size_t>(amount));
    } else {
      simulation.find_steadily(rate, Seconds(amount));
    }
  }
  std::_Exit(0);  // Without a thousand farewells.
}
