// Directed fuzzing, as in AFLGo (Böhme, Pham, Nguyen and Roychoudhury, CCS 2017). An entry's
// distance is the mean over its edges of how far they are from a function. As the campaign cools,
// the nearest entries get ever more of the work.
//
//   directed -o out --towards patched -- obstacles menu @@
#include <cmath>

#include <braid/base/error.hpp>
#include <braid/binary/flow/distances.hpp>
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

struct Distance {
  double mean = std::numeric_limits<double>::max();
};

class Directed {
 public:
  static constexpr std::string_view name = "directed";
  using EntryData = Types<Distance>;

  void declare(Declarations& declarations) {
    declarations.option({"--towards", "FUNCTION", "The function to reach"}, function_);
    declarations.option({"--cooling", "TURNS", "How long to explore first"}, cooling_, {1});
  }

  void add(const EntryInfo& entry, Coverage coverage, auto& context) {
    if (!distances_) measure(context.modules());
    double sum = 0;
    double count = 0;
    for (const EdgeHit hit : coverage) {
      const std::optional<Edge> edge = context.edge(hit.edge);
      if (!edge || module_of(edge->to) != module_) continue;
      if (const auto distance = distances_->from(offset_of(edge->to))) sum += *distance, ++count;
    }
    if (count > 0) entry_data<Distance>(context, entry.id).mean = sum / count;
  }

  // Simulated annealing: while it is hot any entry will do, and later mostly the nearest.
  Turn next(std::span<const EntryInfo> corpus, Random& random, auto& context) {
    const double temperature =
        std::pow(20, -static_cast<double>(turns_++) / static_cast<double>(cooling_));
    if (random.fraction() < std::max(temperature, 0.1)) return {random.pick(corpus).id, 256};
    const auto rank = [&](const EntryInfo& entry) {
      return std::pair(entry_data<Distance>(context, entry.id).mean, entry.turns);
    };
    return {std::ranges::min(corpus, {}, rank).id, 1024};
  }

 private:
  void measure(const std::vector<Module>& modules) {
    for (const Module& module : modules) {
      if (!module.covered) continue;
      const binary::ModuleFile file(module.path);
      const binary::Function* function = file.function_named(function_);
      if (function == nullptr) continue;
      module_ = module.id;
      distances_.emplace(file, std::array{function->begin});
      return;
    }
    throw UsageError("give --towards a function that nm shows in the target or its libraries");
  }

  std::string function_;
  std::uint64_t cooling_ = 20;
  std::uint64_t turns_ = 0;
  std::uint32_t module_ = 0;
  std::optional<binary::Distances> distances_;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      Schedulers{Directed{}, PowerScheduler{}},  // The second is for --disable directed.
      Stages{HavocStage{havoc_mutators()}},
  };
  return run(argc, argv, std::move(fuzzer));
}
