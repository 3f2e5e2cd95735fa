#include <braid/executors/qemu/examiner.hpp>

#include <chrono>
#include <set>

#include <braid/base/error.hpp>
#include <braid/executors/fingerprints/fingerprinter.hpp>
#include <braid/executors/fingerprints/hang_site.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

namespace braid {
namespace {

// A crash can depend on the timing of threads.
constexpr int crash_attempts = 3;

// Where a run is cut off to see its stack, as shares of its work.
struct Stretch {
  double begin;
  double end;
};
constexpr Stretch early_stretch{0.01, 0.02};
constexpr Stretch late_stretch{0.4, 0.8};

Settings for_examining(const Settings& usual, bool check_heap) {
  Settings settings = usual;
  Target& target = settings.target;
  target.check_heap = target.check_heap || check_heap;
  target.take_ample_time(usual.target);
  target.cover.clear();
  target.no_cover.clear();
  return settings;
}

}  // namespace

struct Examiner::Running {
  Running(const Session& given, bool check_heap, bool is_quiet)
      : settings(for_examining(given.settings, check_heap)),
        session{settings, given.notice, given.should_stop},
        time_limit(given.settings.target.time_limit_ms()) {
    if (is_quiet) session.notice = [](const std::string&) {};
    // A campaign's own executor may have bound this process to a core.
    executor.configure({.no_affinity = true});
    executor.record_hangs();
    executor.start(session);
  }

  Execution run(ByteView input, Work limit) {
    const Execution execution = executor.run(input, limit);
    if (session.should_stop()) throw Stopped{};
    has_stalled = execution.is_stalled();
    return execution;
  }

  // As a campaign does, this takes an idle run for a hang unless a longer wait leads to a crash
  // that is no watchdog's.
  Execution run_in_full(ByteView input) {
    const Execution first = run(input, unlimited_work);
    if (!first.is_idle_hang()) return first;
    const auto idle_limit = std::exchange(settings.target.idle_limit_ms, std::nullopt);
    const Execution patient = run(input, unlimited_work);
    settings.target.idle_limit_ms = idle_limit;
    const bool is_tight = time_limit < std::chrono::milliseconds(Target::default_timeout_ms);
    if (patient.faulted() || (is_tight && patient.outcome == Outcome::crash)) return patient;
    return run(input, unlimited_work);
  }

  // Or fewer, if some have been mended since the input was saved.
  void pass_heap_errors(ByteView input, std::uint8_t count) {
    std::uint8_t& passed = settings.target.passed_heap_errors = count;
    while (passed > 0 && run(input, unlimited_work).outcome != Outcome::crash) --passed;
  }

  [[nodiscard]] const CrashObserver& observer() { return executor.parts.get<CrashObserver>(); }

  // The limits are uneven, so that they do not keep step with a loop.
  std::vector<Stack> sample(ByteView input, Work work, Stretch stretch) {
    constexpr int samples = 8;
    std::vector<Stack> stacks;
    Random random(1);
    for (int index = 0; index < samples; ++index) {
      const double share = stretch.begin + (stretch.end - stretch.begin) * index / samples;
      const auto limit = static_cast<Work>(share * static_cast<double>(work));
      run(input, 1 + limit + random.next() % (1 + limit / 64));
      const Stack* stack = observer().hang();
      if (stack != nullptr && !stack->empty()) stacks.push_back(*stack);
    }
    return stacks;
  }

  Crash locate(FindingKind kind, const std::vector<Stack>& stacks) {
    code.set_modules(executor.modules());
    Crash crash;
    crash.cause = kind;
    crash.location = detail::site_of_hang(stacks, code);
    if (!stacks.empty()) crash.stack = stacks.front();
    return crash;
  }

  // Where a run of that much work is at its start. Nothing if it has ended or stalled by then.
  std::optional<Examination> glance(ByteView input, Work work) {
    Crash early = locate(FindingKind::hang, sample(input, work, early_stretch));
    if (observer().hang() == nullptr || has_stalled) return std::nullopt;
    return Examination{{Outcome::timeout}, std::move(early), executor.last_words()};
  }

  // Early stacks are cheap, and will do if the run is still in the same place at its end.
  Crash locate_hang(ByteView input, Work work, const std::optional<Stack>& last) {
    if (last) {
      std::vector<Stack> stacks = sample(input, work, early_stretch);
      Crash early = locate(FindingKind::hang, stacks);
      stacks.push_back(*last);
      if (locate(FindingKind::hang, stacks).location == early.location) {
        work_of_hang = std::max(work_of_hang, work);
        endless.insert(early.location);
        return early;
      }
    }
    std::vector<Stack> stacks = sample(input, work, late_stretch);
    if (last) stacks.push_back(*last);
    return locate(FindingKind::hang, stacks);
  }

  Settings settings;
  Session session;
  std::chrono::milliseconds time_limit;
  QemuExecutor<CrashObserver, EdgeObserver> executor{CrashObserver{}, EdgeObserver{}};
  detail::ProgramCode code;
  detail::Fingerprinter fingerprinter{code};
  std::set<CodeLocation> endless;  // Where runs have stayed from early on until their time was up.
  Work work_of_hang = 0;
  bool has_stalled = false;  // The last run.
};

Examiner::Examiner() = default;
Examiner::Examiner(const Session& session) : session_(&session) {}
Examiner::Examiner(Examiner&&) noexcept = default;
Examiner& Examiner::operator=(Examiner&&) noexcept = default;
Examiner::~Examiner() = default;

Examiner::Running& Examiner::running(bool is_silent) {
  std::unique_ptr<Running>& runner = running_[is_silent ? 1 : 0];
  if (!runner) runner = std::make_unique<Running>(*session_, is_silent, is_quiet_);
  return *runner;
}

Examination Examiner::examine(ByteView input, std::optional<WithHeapCheck> check) {
  Running& runner = running(check.has_value());
  if (check) runner.pass_heap_errors(input, check->passed_errors);
  Examination result;
  result.is_silent = check.has_value();
  bool is_slow = false;
  for (int attempt = 0; attempt < crash_attempts && !result.execution.failed() && !is_slow;
       ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    result.execution = runner.run_in_full(input);
    is_slow = std::chrono::steady_clock::now() - start > runner.time_limit;
  }
  result.execution.passed_heap_errors = runner.settings.target.passed_heap_errors;
  result.last_words = runner.executor.last_words();
  std::optional<Stack> last;
  if (const Stack* stack = runner.observer().hang(); stack != nullptr && !stack->empty()) {
    last = *stack;
  }
  if (const Crash* crash = runner.observer().crash()) {
    result.crash = *crash;
    for (const EdgeHit hit : runner.executor.parts.get<EdgeObserver>().coverage()) {
      const auto [from, to] = runner.executor.edge(hit.edge);
      result.edges.emplace_back(from, to);
    }
  } else if (result.execution.outcome == Outcome::out_of_memory || result.execution.is_stalled()) {
    const Finding finding = result.execution.finding();
    result.crash =
        runner.locate(finding.kind, last ? std::vector<Stack>(1, *last) : std::vector<Stack>());
    result.crash->variant = finding.is_deadlock ? 1 : 0;
  } else if (result.execution.outcome == Outcome::timeout || is_slow) {
    result.crash = runner.locate_hang(input, result.execution.work, last);
  }
  return result;
}

Examination Examiner::examine_hang(ByteView input) {
  Running& runner = running(false);
  if (runner.endless.empty()) return examine(input);
  const std::optional<Examination> early = runner.glance(input, runner.work_of_hang);
  return early && runner.endless.contains(early->crash->location) ? *early : examine(input);
}

Examination Examiner::glance_at_hang(ByteView input) {
  const Work work = session_->settings.target.time_limit_ms() * work_per_millisecond;
  const std::optional<Examination> early = running(false).glance(input, work);
  return early ? *early : examine(input);
}

void Examiner::hold_against(Examination& run, FindingKind seen) {
  const bool was_cut_off = seen == FindingKind::hang || seen == FindingKind::out_of_memory;
  const bool fits = was_cut_off ? seen == FindingKind::hang || run.execution.failed()
                                : run.execution.outcome == Outcome::crash;
  if (!fits) run.crash.reset();
}

Identity Examiner::identity_of(ByteView input, const Examination& run) {
  const std::optional<Crash>& crash = run.crash;
  Identity identity;
  const bool lacks_place =
      !crash || (crash->location == 0 &&
                 (crash->cause == FindingKind::hang || crash->cause == FindingKind::out_of_memory));
  if (lacks_place) {
    identity.add(content_hash(input));
    return identity;
  }
  Running& runner = running(run.is_silent);
  runner.code.set_modules(runner.executor.modules());
  return runner.fingerprinter.identity_of(*crash, run.edges);
}

Fingerprints Examiner::fingerprints_of(ByteView input, const Finding& seen) try {
  is_quiet_ = true;
  const WithHeapCheck check{seen.passed_heap_errors};
  Examination run = examine(input, seen.is_silent ? std::optional(check) : std::nullopt);
  hold_against(run, seen.kind);
  return identity_of(input, run).sought;
} catch (const UsageError&) {
  return identity_of(input, {}).sought;
}

std::vector<Module> Examiner::modules() const {
  std::vector<Module> modules;
  for (const auto& runner : running_) {
    if (runner) std::ranges::move(runner->executor.modules(), std::back_inserter(modules));
  }
  return modules;
}

std::optional<SocketEndpoint> Examiner::socket() const {
  for (const auto& runner : running_) {
    if (runner && runner->session.socket) return runner->session.socket;
  }
  return std::nullopt;
}

}  // namespace braid
