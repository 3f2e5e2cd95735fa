// MOpt (Lyu and others, USENIX Security 2019), as a policy for havoc. Each of a few swarms is a
// distribution over the mutators. They take turns, and then move towards where each mutator has
// done best, as in particle swarm optimisation.
#include <numeric>

#include <braid/fuzzers/prelude.hpp>

using namespace braid;

class MOpt {
 public:
  static constexpr std::string_view name = "mopt";

  void declare(Declarations& declarations) {
    declarations.option({"--mopt-period", "N", "The mutants in one swarm's turn"}, period_, {1});
  }

  std::size_t choose(std::span<const MutatorInfo> mutators, Random& random) {
    if (all_finds_.empty()) scatter(mutators.size(), random);
    if (mutants_ >= period_) end_turn(random);
    double left = random.fraction();
    std::size_t chosen = 0;
    while (chosen + 1 < mutators.size() && (left -= swarms_[swarm_][chosen].position) > 0) ++chosen;
    return chosen;
  }

  void learn(MutatorStack stack, const auto& run) {
    ++mutants_;
    for (const std::size_t mutator : stack) {
      Particle& particle = swarms_[swarm_][mutator];
      const double credit = run.is_find() ? 1 / static_cast<double>(stack.size()) : 0;
      ++particle.uses;
      particle.finds += credit;
      all_finds_[mutator] += credit;
    }
  }

 private:
  // One mutator's probability in one swarm.
  struct Particle {
    double position = 0, velocity = 0;
    double best_position = 0, best_efficiency = 0;
    double uses = 0, finds = 0;  // In this turn.
  };

  void scatter(std::size_t count, Random& random) {
    all_finds_.assign(count, 0.01);
    for (std::vector<Particle>& swarm : swarms_) {
      swarm.resize(count);
      for (Particle& each : swarm) each.position = 0.1 + 0.7 * random.fraction();
      normalise(swarm);
    }
  }

  void end_turn(Random& random) {
    const double total = std::reduce(all_finds_.begin(), all_finds_.end());
    for (std::size_t mutator = 0; Particle & each : swarms_[swarm_]) {
      const double efficiency = std::exchange(each.finds, 0) / (1 + std::exchange(each.uses, 0));
      if (efficiency >= each.best_efficiency) each.best_position = each.position;
      each.best_efficiency = std::max(each.best_efficiency, efficiency);
      const double global_best = all_finds_[mutator++] / total;
      each.velocity = inertia * each.velocity +
                      random.fraction() * (each.best_position - each.position) +
                      random.fraction() * (global_best - each.position);
      each.position = std::clamp(each.position + each.velocity, least_probability, 1.0);
    }
    normalise(swarms_[swarm_]);
    swarm_ = (swarm_ + 1) % swarms_.size();
    mutants_ = 0;
  }

  static void normalise(std::vector<Particle>& swarm) {
    double sum = 0;
    for (const Particle& each : swarm) sum += each.position;
    for (Particle& each : swarm) each.position /= sum;
  }

  static constexpr double inertia = 0.5;
  static constexpr double least_probability = 0.005;

  std::array<std::vector<Particle>, 5> swarms_;
  std::vector<double> all_finds_;  // By mutator.
  std::size_t swarm_ = 0;
  std::uint64_t mutants_ = 0;
  std::uint64_t period_ = 5000;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{havoc_mutators(), MOpt{}}},
  };
  return run(argc, argv, std::move(fuzzer));
}
