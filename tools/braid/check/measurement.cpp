#include "check/measurement.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/framework/seeds/skipped_inputs.hpp>
#include <braid/framework/store/seed_files.hpp>

namespace braid::check {
namespace {

using Clock = std::chrono::steady_clock;

// These few seeds, rounds and samples are taken however slow the target is.
constexpr std::size_t least_seeds = 4;
constexpr int least_rounds = 2;
constexpr int least_samples = 8;

constexpr int most_samples = 200;
constexpr std::chrono::seconds time_for_samples{1};

void run_seeds(const std::vector<InputFile>& files, Clock::time_point end, Replayer& replayer,
               Measurement& result) {
  framework::SeedSurvey survey = replayer.survey(files);
  framework::SkippedInputs skipped(replayer.session());
  const auto add = [&](const InputFile& file, Bytes seed) {
    const Execution execution = survey.run(seed);
    result.seeds.push_back({file.name, execution});
    if (execution.failed()) return skipped.skip_for_outcome(file, execution);
    result.usable.push_back(std::move(seed));
  };
  if (files.empty()) add({{}, "zeros"}, framework::default_seed(replayer.session().settings));
  for (const InputFile& file : files) {
    if (result.usable.size() >= least_seeds && Clock::now() > end) break;
    if (std::optional<Bytes> seed = skipped.read_or_skip(file)) add(file, std::move(*seed));
  }
  survey.conclude();
  replayer.verify();
  skipped.summarise();
  if (result.usable.empty()) {
    throw UsageError("no seed is usable; give -i a seed on which the target exits by itself" +
                     (replayer.emulates() ? replayer.emulator().target_said() : ""));
  }
}

// A campaign runs quick inputs in batches, so a few quick seeds are repeated to fill one.
std::vector<Bytes> round_of(const std::vector<Bytes>& seeds, Work mean_work) {
  constexpr Work most_work = 10 * work_per_millisecond;
  constexpr std::size_t batch_size = 32;
  std::vector<Bytes> round = seeds;
  while (round.size() < batch_size && round.size() * mean_work < most_work) {
    round.push_back(seeds[round.size() % seeds.size()]);
  }
  return round;
}

std::vector<ModuleUse> uses_of(const std::vector<Module>& modules,
                               const std::map<std::uint32_t, ModuleUse>& counts) {
  std::vector<ModuleUse> uses;
  for (const Module& module : modules) {
    const auto found = counts.find(module.id);
    ModuleUse& use = uses.emplace_back(found != counts.end() ? found->second : ModuleUse{});
    use.name = module.name;
    use.covered = module.covered;
  }
  std::ranges::stable_sort(uses, std::greater{}, &ModuleUse::edges);
  return uses;
}

}  // namespace

double Measurement::stability() const {
  Status status;
  status.edges = edges;
  status.unstable_edges = unstable_edges;
  return status.stability();
}

Measurement measure(Settings settings, std::uint64_t seconds, Replayer& replayer) {
  std::vector<InputFile> files = framework::list_seeds(settings);
  if (files.empty() && !settings.seeds.empty()) {
    throw UsageError("there are no seeds in " + quoted(settings.seeds) +
                     "; put a file there, or leave out -i");
  }
  if (settings.target.extension.empty()) settings.target.extension = usual_extension(files);
  replayer.start(settings.target);
  files = captures::unpack(std::move(files), replayer.session());

  Measurement result;
  result.seeds_given = std::max<std::size_t>(files.size(), 1);
  const std::chrono::milliseconds budget = std::chrono::seconds(seconds);
  const Clock::time_point end = Clock::now() + budget;
  run_seeds(files, end - budget * 3 / 4, replayer, result);
  result.target = replayer.session().settings.target;

  // The first round is not timed, since it may still translate code.
  std::vector<std::vector<EdgeHit>> paths;
  std::set<std::uint32_t> edges;
  Work total_work = 0;
  replayer.run_all(result.usable, [&](std::size_t, const Replayer::Run& run) {
    paths.emplace_back(run.coverage.begin(), run.coverage.end());
    for (const EdgeHit hit : run.coverage) edges.insert(hit.edge);
    total_work += run.work;
  });
  result.mean_work = total_work / result.usable.size();

  std::set<std::uint32_t> unstable;
  const auto compare = [&](std::size_t position, const Replayer::Run& run) {
    ++result.runs;
    const std::vector<EdgeHit>& first = paths[position % paths.size()];
    if (std::ranges::equal(run.coverage, first)) return;
    const auto key = [](EdgeHit hit) {
      return std::pair<unsigned, unsigned>(+hit.edge, +hit.bucket);
    };
    std::vector<EdgeHit> differing;
    std::ranges::set_symmetric_difference(run.coverage, first, std::back_inserter(differing), {},
                                          key, key);
    for (const EdgeHit hit : differing) unstable.insert(hit.edge);
  };
  const std::vector<Bytes> round = round_of(result.usable, result.mean_work);
  if (replayer.emulates()) replayer.emulator().forget_profile();
  const Clock::time_point start = Clock::now();
  for (int rounds = 0; rounds < least_rounds || Clock::now() < end; ++rounds) {
    replayer.run_all(round, compare);
  }
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  result.runs_per_second = static_cast<double>(result.runs) / elapsed.count();
  if (replayer.emulates()) result.profile = replayer.emulator().profile();
  edges.insert(unstable.begin(), unstable.end());
  result.edges = edges.size();
  result.unstable_edges = unstable.size();

  const Replayer::Run empty = replayer.run({}, 2 * total_work);
  const auto mean_work = static_cast<double>(std::max<Work>(result.mean_work, 1));
  result.fixed_share = std::min(static_cast<double>(empty.work) / mean_work, 1.0);
  EdgeSet fixed;
  fixed.insert(empty.coverage);
  std::map<std::uint32_t, ModuleUse> counts;
  for (const std::uint32_t edge : edges) {
    const std::size_t by_input = fixed.contains(edge) ? 0 : 1;
    result.input_edges += by_input;
    if (!replayer.emulates()) continue;
    ModuleUse& use = counts[module_of(replayer.emulator().edge(edge).from)];
    ++use.edges;
    use.input_edges += by_input;
  }
  result.modules = uses_of(replayer.modules(), counts);
  return result;
}

// A run that is cut off after a random amount of work shows where it was.
void sample_work(Measurement& measurement) {
  // The emulator looks at a run's work only every so often.
  constexpr Work least_work = work_per_millisecond / 20;
  if (!measurement.profile || measurement.mean_work < least_work) return;
  const ToolSession tool(measurement.target);
  // The first replayer has given every notice.
  const Session quiet{tool.session().settings, [](const std::string&) {},
                      tool.session().should_stop};
  Replayer replayer(Replayer::Emulate::always);
  replayer.options.no_affinity = true;
  replayer.emulator().record_hangs();
  replayer.start(quiet);

  std::vector<Work> ends;  // Of the seeds' runs, as if they were one.
  ends.reserve(measurement.usable.size());
  for (const Bytes& seed : measurement.usable) {
    ends.push_back((ends.empty() ? 0 : ends.back()) + replayer.run(seed).work);
  }
  std::map<std::uint32_t, double> hits;
  double taken = 0;
  Random random(1);
  const Clock::time_point end = Clock::now() + time_for_samples;
  for (int tries = 0; tries < least_samples || (tries < most_samples && Clock::now() < end);
       ++tries) {
    const Work moment = random.next() % (ends.back() + 1);
    const auto seed =
        static_cast<std::size_t>(std::ranges::lower_bound(ends, moment) - ends.begin());
    replayer.run(measurement.usable[seed], 1 + moment - (seed > 0 ? ends[seed - 1] : 0));
    const Stack* stack = replayer.emulator().parts.get<CrashObserver>().hang();
    if (stack == nullptr || stack->empty()) continue;
    ++hits[module_of(stack->front().location)];
    ++taken;
  }
  for (const Module& module : replayer.modules()) {
    const auto use = std::ranges::find(measurement.modules, module.name, &ModuleUse::name);
    if (use != measurement.modules.end() && taken > 0) use->work_share = hits[module.id] / taken;
  }
}

}  // namespace braid::check
