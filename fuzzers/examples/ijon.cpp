// IJON (Aschermann, Schumilo, Abbasi and Holz, S&P 2020), without the source. An analyst names the
// variables that hold a program's state, and each new combination of their values is coverage.
//
//   ijon -o out --at step --state x --state y -- obstacles maze @@
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

class States {
 public:
  static constexpr std::string_view name = "states";

  void declare(Declarations& declarations) {
    declarations.option({"--at", "FUNCTION", "Look at the state whenever this returns"}, function_);
    declarations.option({"--state", "NAME", "A global variable of four bytes"}, variables_);
  }

  [[nodiscard]] std::vector<Probe> probes() const {
    Probe probe = Probe::function(function_).on_return();
    for (const std::string& variable : variables_)
      probe = probe.reading(Operand::global(variable, 4));
    return {probe};
  }

  void record(std::span<const ProbeHit> hits) {
    states_.clear();
    for (const ProbeHit& hit : hits) {
      states_.push_back(0);
      for (const std::uint64_t value : hit.values) states_.back() = mix(states_.back(), value);
    }
  }

  [[nodiscard]] const std::vector<std::uint64_t>& features() const { return states_; }

 private:
  std::string function_;
  std::vector<std::string> variables_;
  std::vector<std::uint64_t> states_;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}, States{}},
      Keep{NewEdges{} || NewFeatures{}},  // The features are the states.
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{havoc_mutators()}},
  };
  return run(argc, argv, std::move(fuzzer));
}
