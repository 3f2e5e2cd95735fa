#include "replay/replayer.hpp"

#include <algorithm>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/executors/fork_server/executor_choice.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid {

bool is_silent_finding(const InputFile& file) { return heap_check_for(file).has_value(); }

std::optional<WithHeapCheck> heap_check_for(const InputFile& file) {
  return framework::heap_check_for(file.path.filename().native());
}

void declare_passed_heap_errors(Declarations& declarations, Target& target) {
  declarations.option({"--pass-heap-errors", "N", "Check the heap, and go on after N errors"},
                      [&target](const std::string& count) {
                        target.check_heap = true;
                        target.passed_heap_errors = static_cast<std::uint8_t>(
                            parse_number("--pass-heap-errors", count, {0, UINT8_MAX}));
                      });
}

void Replayer::prepare_for(std::span<const InputFile> files) {
  emulate_ = emulate_ || std::ranges::any_of(files, is_silent_finding);
}

void Replayer::declare(Declarations& declarations) {
  declare_emulator_flag(declarations);
  options.declare(declarations);
  declare_speed_ups(declarations);
}

void Replayer::declare_speed_ups(Declarations& declarations) {
  declarations.add_part(Role::speed_up, "fast-translation", options.fast_translation);
  declarations.option({"--disable", "NAME", "Switch off fast-translation"},
                      [&](const std::string& name) { declarations.disable(name); });
}

void Replayer::declare_emulator_flag(Declarations& declarations) {
  declarations.option({"-Q", "", "Use the emulator even if the target has a fork server"},
                      emulate_);
}

void Replayer::record_domains(const std::vector<std::string>& names) {
  std::vector<std::string> offered = {"edges"};
  offered.insert(offered.end(), emulated_domain_names.begin(), emulated_domain_names.end());
  domains_ = domains_in_use(names, offered, {});
  std::erase(domains_, "edges");
  emulate_ = emulate_ || !domains_.empty();
}

void Replayer::start(const Target& target) { start(own_session_.emplace(target).session()); }

void Replayer::start(const Session& session) {
  session_ = &session;
  emulator_.parts.for_each([this]<class Observer>(Slot<Observer>& slot) {
    if (FeatureObserver<Observer>) slot.enabled = std::ranges::count(domains_, Observer::name) > 0;
  });
  const auto start = [&](auto& executor) {
    executor.configure(options);
    executor.start(session);
  };
  using executor_support::ExecutorKind;
  const ExecutorKind kind = executor_support::choose_executor(session.settings.target, emulate_);
  kind == ExecutorKind::emulator ? start(emulator_) : start(fork_server_.emplace(EdgeObserver{}));
}

Replayer::Run Replayer::run(ByteView input, Work limit) {
  return observe(fork_server_ ? fork_server_->run(input, limit) : emulator_.run(input, limit));
}

Replayer::Run Replayer::run(const InputFile& file, ByteView input) {
  const std::optional<WithHeapCheck> check = heap_check_for(file);
  if (fork_server_ || !check) return run(input);
  return observe(emulator_.run(input, unlimited_work, *check));
}

void Replayer::run_all(std::span<const Bytes> inputs,
                       const std::function<void(std::size_t, const Run&)>& each) {
  if (fork_server_) {
    for (std::size_t index = 0; index < inputs.size(); ++index) each(index, run(inputs[index]));
    return;
  }
  emulator_.run_batch(inputs, unlimited_work,
                      [&](std::size_t index, Execution ending) { each(index, observe(ending)); });
}

Replayer::Run Replayer::observe(Execution execution) {
  if (session_->should_stop()) throw Stopped{};
  if (fork_server_) return {execution, fork_server_->parts.get<EdgeObserver>().coverage()};
  features_.gather(emulator_.parts);
  return {execution, emulator_.parts.get<EdgeObserver>().coverage(),
          emulator_.parts.get<CrashObserver>().crash(), features_.coverage()};
}

framework::SeedSurvey Replayer::survey(std::vector<InputFile> seeds) {
  if (!own_session_) throw std::logic_error("a survey needs the replayer's own session");
  return {own_session_->target(), *session_, std::move(seeds),
          [this](ByteView seed) { return Execution(run(seed)); }};
}

Execution Replayer::run_fresh(ByteView input) {
  return fork_server_ ? fork_server_->run_fresh(input) : emulator_.run_fresh(input);
}

void Replayer::verify() { fork_server_ ? fork_server_->verify() : emulator_.verify(); }

std::uint64_t Replayer::portable_path_hash(Coverage coverage) const {
  if (fork_server_) return path_hash(coverage);  // The compiler has numbered these edges.
  std::uint64_t sum = 0;
  for (const EdgeHit hit : coverage) {
    const auto [from, to] = emulator_.edge(hit.edge);
    sum += mix(from, to << 8 | hit.bucket);
  }
  return sum;
}

double Replayer::restored_share() const {
  return fork_server_ ? fork_server_->restored_share() : emulator_.restored_share();
}

std::vector<Module> Replayer::modules() const {
  return fork_server_ ? std::vector<Module>() : emulator_.modules();
}

}  // namespace braid
