// An observer and a feedback of one's own. Probes show how much memory a run asks for at once, and
// an input that breaks the record is kept, even if it takes no new edge.
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

struct Allocations {
  static constexpr std::string_view name = "allocations";

  static std::vector<Probe> probes() {
    return {Probe::function("malloc"), Probe::system_call("mmap")};
  }

  void record(std::span<const ProbeHit> hits) {
    largest = 0;
    for (const ProbeHit& hit : hits) {
      const bool is_malloc = hit.probe == 0;
      largest = std::max(largest, hit.arguments[is_malloc ? 0 : 1]);
    }
  }

  std::uint64_t largest = 0;
};

class AsksForMore {
 public:
  static constexpr std::string_view name = "asks-for-more";
  using Observers = Types<Allocations>;

  void declare(Declarations& declarations) { declarations.counter("record", record_); }

  Interest judge(const auto& run) const {
    return observer<Allocations>(run).largest > record_ ? Interest::high : Interest::none;
  }

  // Called once the input has been kept.
  void commit(const auto& run) { record_ = observer<Allocations>(run).largest; }

 private:
  std::uint64_t record_ = 0;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}, Allocations{}},
      Keep{NewEdges{} || AsksForMore{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{havoc_mutators()}},
  };
  return run(argc, argv, std::move(fuzzer));
}
