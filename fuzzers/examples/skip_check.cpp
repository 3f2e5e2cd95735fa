// A hook that gets past a signature check, which no solver can. The function that verifies is never
// called, and seems to succeed. A crash that this finds needs a real signature to repeat natively.
//
//   skip_check -o out --skip verify --result 1 -- obstacles signed @@
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

class SkipCheck {
 public:
  static constexpr std::string_view name = "skip-check";

  void declare(Declarations& declarations) {
    declarations.option({"--skip", "FUNCTION", "The function that checks the signature"},
                        function_);
    declarations.option({"--result", "N", "What it returns for a good one"}, result_);
    declarations.counter("skipped", skipped_);
  }

  [[nodiscard]] std::vector<Probe> probes() const {
    return {Probe::function(function_).skipping(static_cast<std::int64_t>(result_))};
  }

  void record(std::span<const ProbeHit> hits) { skipped_ += hits.size(); }

 private:
  std::string function_;
  std::uint64_t result_ = 0;
  std::uint64_t skipped_ = 0;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}, SkipCheck{}},  // A hook is an observer with probes.
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{havoc_mutators()}},
  };
  return run(argc, argv, std::move(fuzzer));
}
