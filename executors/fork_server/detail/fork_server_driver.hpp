// All of the fork-server executor that does not depend on the types of its observers.
#pragma once

#include <memory>

#include <braid/executors/detail/run_record.hpp>
#include <braid/executors/target/native_setup.hpp>
#include <braid/framework/status.hpp>

namespace braid::detail {

using namespace executor_support;

class ForkServerDriver {
 public:
  ForkServerDriver();
  ForkServerDriver(ForkServerDriver&&) noexcept;
  ForkServerDriver& operator=(ForkServerDriver&&) noexcept;
  ~ForkServerDriver();

  void declare(Declarations& declarations);
  void configure(const ExecutorOptions& options) { options_ = options; }
  void start(const Session& session, bool has_cmp_observer);
  void verify();

  [[nodiscard]] RunRecord run(ByteView input, Work limit, const ComparisonRequests& requests);
  [[nodiscard]] Execution run_fresh(ByteView input);

  [[nodiscard]] std::span<const Bytes> tokens() const;
  [[nodiscard]] std::vector<std::string> code_files() const;
  [[nodiscard]] std::string target_said();
  [[nodiscard]] double restored_share() const;
  void report(Status& status) const;

 private:
  void add_comparisons(ByteView input, const ComparisonRequests& requests, RunRecord& run);

  ExecutorOptions options_;
  std::unique_ptr<class AflTarget> target_;
  std::unique_ptr<class CmpLogTarget> cmplog_;  // Null without -c.
  std::vector<EdgeHit> hits_;
  std::optional<Bytes> first_input_;

  std::uint64_t persistent_runs_ = 0;
  std::uint64_t forked_runs_ = 0;
  std::uint64_t restarts_ = 0;
};

}  // namespace braid::detail
