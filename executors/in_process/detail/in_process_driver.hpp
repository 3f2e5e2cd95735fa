// All of the in-process executor that does not depend on the types of its observers.
#pragma once

#include <memory>

#include <braid/executors/detail/run_record.hpp>
#include <braid/executors/target/native_setup.hpp>
#include <braid/framework/status.hpp>

namespace braid::detail {

using namespace executor_support;

class InProcessDriver {
 public:
  // Does not return in a process that was started to run the harness.
  InProcessDriver();
  InProcessDriver(InProcessDriver&&) noexcept;
  InProcessDriver& operator=(InProcessDriver&&) noexcept;
  ~InProcessDriver();

  void declare(Declarations& declarations);
  void start(const Session& session, bool timed);
  void verify() const;

  // Runs the first few inputs, at least one, and returns how many.
  std::size_t run(std::span<const ByteView> inputs, Work limit, ComparisonRequests requests);
  [[nodiscard]] RunRecord read(std::size_t position);
  [[nodiscard]] Execution run_fresh(ByteView input);
  [[nodiscard]] static std::vector<std::string> code_files();

  [[nodiscard]] std::string target_said() const;
  void report(Status& status) const;

 private:
  struct Running;

  ExecutorOptions options_;
  bool ignore_leaks_ = false;
  std::unique_ptr<Running> running_;
  std::uint64_t lost_workers_ = 0;
  std::uint64_t restarts_ = 0;
};

}  // namespace braid::detail
