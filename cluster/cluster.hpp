// A fuzzer's place in a campaign of many machines (docs/guides/cluster.md). Every fuzzer has one,
// and the loop gives it a moment between turns. Without --cluster it does nothing, and starts no
// thread.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/input.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>

namespace braid::detail {

class Cluster {
 public:
  static constexpr std::string_view name = "cluster";

  Cluster();
  ~Cluster();

  void declare(Declarations& declarations);
  void start(const Session& session);

  // Throws Stopped once the server has refused this node. `leave` then says why.
  void report(Status& status);

  [[nodiscard]] bool joined() const { return joined_; }

  // Runs what has arrived. It never waits for the network.
  template <class Context>
  void run(Context& context) {
    if (!joined_) return;
    run_trials([&](ByteView stored, const std::string& provenance) -> Result {
      const auto input = StoredForm<typename Context::Input>::decode(stored);
      if (!input) return {};
      const auto run = context.import(*input, {provenance});
      return {run.outcome == Outcome::exit ? run.coverage() : Coverage{}, run.added.has_value()};
    });
  }

  // Sends the last finds, within a few seconds. Throws UsageError if the node was refused.
  void leave();

 private:
  struct Result {
    Coverage coverage;
    bool kept = false;
  };
  class Node;

  void run_trials(const std::function<Result(ByteView, const std::string&)>& run);

  std::unique_ptr<Node> node_;
  bool joined_ = false;
};

}  // namespace braid::detail
