// What the target has written, for oracles that judge results and not only crashes.
#pragma once

#include <string>
#include <string_view>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>

namespace braid {

class OutputObserver {
 public:
  static constexpr std::string_view name = "output";
  static constexpr std::size_t max_size = 1 << 20;  // Of each stream.

  // The run's standard output and standard error, without what start-up wrote. The input's path,
  // which differs from one campaign to the next, reads "@@". Both are valid until the next run.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view errors() const { return errors_; }

  // Whether standard output went on beyond `max_size`.
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  // For executors.
  void record(std::string_view text, std::string_view errors, bool is_cut) {
    text_ = text;
    errors_ = errors;
    is_cut_ = is_cut;
  }

 private:
  std::string_view text_;
  std::string_view errors_;
  bool is_cut_ = false;
};

// What the second program of a DifferentialExecutor did with the same input. Its edges are a domain
// of features, so that the campaign explores both programs.
struct ReferenceObserver {
  static constexpr std::string_view name = "reference";
  static constexpr std::uint32_t domain_size = 1 << 20;

  [[nodiscard]] Coverage features() const { return edges; }

  // The outcome is `stopped` if it has not run, because the target itself did not exit.
  Execution ending{Outcome::stopped};
  OutputObserver output{};
  Coverage edges{};
};

}  // namespace braid
