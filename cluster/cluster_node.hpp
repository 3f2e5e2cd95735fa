// The service that makes a fuzzer one node of a campaign on many machines (docs/guides/cluster.md).
// Without --cluster it does nothing, and starts no thread.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>

namespace braid {

class ClusterNode {
 public:
  static constexpr std::string_view name = "cluster";

  ClusterNode();
  ClusterNode(ClusterNode&&) noexcept;
  ~ClusterNode();

  void declare(Declarations& declarations);
  void start(const Session& session);

  // Throws Stopped once the server has refused this node. `finish` then says why.
  void report(Status& status);

  [[nodiscard]] bool expects_inputs() const { return joined_; }

  // Runs what has arrived. It never waits for the network.
  template <class Context>
  void run(Context& context) {
    if (!joined_) return;
    run_requests([&](ByteView stored, const std::string& provenance) -> Result {
      const auto run = context.import(stored, {provenance});
      return {run.outcome == Outcome::exit ? run.coverage() : Coverage{}, run.added.has_value()};
    });
  }

  // Sends the last finds, within a few seconds. Throws UsageError if the node was refused.
  void finish();

 private:
  struct Result {
    Coverage coverage;
    bool kept = false;
  };
  class Impl;

  void run_requests(const std::function<Result(ByteView, const std::string&)>& run);

  std::unique_ptr<Impl> impl_;
  bool joined_ = false;
};

}  // namespace braid
