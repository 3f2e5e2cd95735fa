// A real Cluster in a fuzzer that has no target. An input lists the edges that it takes, as in
// "3,17 and any other text", and one that starts with "crash" crashes.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <braid/cluster/cluster_node.hpp>
#include <braid/framework/context.hpp>

namespace braid::test {

class ModelNode {
 public:
  using Input = Bytes;
  using Flags = std::vector<std::pair<std::string, std::string>>;

  struct Run {
    Outcome outcome = Outcome::exit;
    Coverage hits;
    std::optional<EntryId> added;

    [[nodiscard]] Coverage coverage() const { return hits; }
  };

  // Resumes from what the directory holds. Throws UsageError for bad flags.
  ModelNode(const std::filesystem::path& directory, const Flags& flags,
            std::uint64_t max_len = 1 << 20);

  // Keeps an input of its own, whatever it covers.
  void find(std::string_view input) { keep(view_of(input), "op:havoc"); }

  // What the loop does between turns.
  void turn() { cluster_.run(*this); }
  void leave() { cluster_.finish(); }

  // These bring the notices and the counters up to date.
  [[nodiscard]] std::string status();
  [[nodiscard]] std::uint64_t counter(std::string_view name);

  Run import(ByteView input, const Provenance& from);

  std::set<std::uint32_t> edges;
  std::set<std::string> crashes;
  std::vector<std::string> notices;
  bool stores_imports = true;
  std::function<void(std::uint32_t edge)> on_new_edge;

 private:
  bool learn(ByteView input);
  void keep(ByteView input, const std::string& label);

  Settings settings_;
  Session session_;
  Declarations declarations_;
  ClusterNode cluster_;
  std::vector<EdgeHit> last_hits_;
  std::size_t entry_files_ = 0;
  std::size_t crash_files_ = 0;
};

}  // namespace braid::test
