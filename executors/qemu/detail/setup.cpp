#include <braid/executors/qemu/detail/setup.hpp>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/runtime_libraries.hpp>
#include <braid/executors/containment/refusals.hpp>
#include <braid/executors/library/stub.hpp>
#include <braid/executors/qemu/detail/emulator_search.hpp>
#include <braid/executors/qemu/detail/program.hpp>
#include <braid/executors/qemu/detail/sockets/socket_choice.hpp>
#include <braid/executors/qemu/detail/surroundings.hpp>
#include <braid/executors/qemu/detail/wrappers.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

// The stub of --call is never covered, and its library always is, even the C library.
Target with_cover_for_calls(Target target, const std::string& program) {
  if (target.calls.empty() || !target.cover.empty()) return target;
  const std::string name = fs::canonical(program).filename();
  if (belongs_to_runtime(name)) {
    target.cover.push_back(name);
  } else {
    target.no_cover.emplace_back(call_stub_name);
  }
  return target;
}

std::vector<protocol::ModuleFilter> module_filters(const Target& target) {
  if (target.cover.size() + target.no_cover.size() > protocol::max_module_filters) {
    throw UsageError(fmt::format("--cover and --no-cover take at most {} names together",
                                 protocol::max_module_filters));
  }
  std::vector<protocol::ModuleFilter> filters;
  for (const bool covers : {true, false}) {
    for (const std::string& name : covers ? target.cover : target.no_cover) {
      protocol::ModuleFilter& filter = filters.emplace_back();
      filter.name.set(name.find('/') == std::string::npos ? name : fs::absolute(name).native());
      filter.covers = covers;
    }
  }
  return filters;
}

void leave_uncovered(Emulator::Setup& setup, std::vector<std::string> wrappers) {
  const std::size_t room = protocol::max_module_filters - setup.module_filters.size();
  wrappers.resize(std::min(wrappers.size(), room));
  for (const std::string& path : wrappers) setup.module_filters.emplace_back().name.set(path);
  setup.wrappers = std::move(wrappers);
}

// Without containment, the overlay still undoes changes to files. It is usually in memory, so it
// is held to the limit on that.
void configure(protocol::ContainmentConfig& config, const Target& target, const Scratch& scratch) {
  config.on = !target.no_containment;
  config.network = target.has_real_network();
  config.overlay.set(scratch.overlay().native());
  config.working_directory.set(fs::canonical(target.cwd.empty() ? "." : target.cwd).native());
  config.quota = quota_of(target);
  if (!config.on) config.quota.disk = config.quota.memory != 0 ? config.quota.memory : UINT64_MAX;
  config.writable.set(fmt::to_string(fmt::join(executor_support::writable_paths(target), "\n")));
}

}  // namespace

Emulator::Setup make_setup(const Session& session, const Scratch& scratch,
                           const executor_support::ExecutorOptions& options, bool record_hangs) {
  const std::optional<int> output_fd = options.output_fd;
  static_assert(Target::max_fuzzed_arguments <= protocol::max_fuzzed_arguments);
  const Target& target = session.settings.target;
  Emulator::Setup setup;
  setup.largest_input = target.max_len;
  setup.start_limit = start_limit_for(std::chrono::milliseconds(target.time_limit_ms()));
  setup.should_stop = session.should_stop;
  setup.scratch = &scratch;

  EmulatorPlan& plan = setup.plan;
  const std::string program = find_program(target);
  const Sysroot root = sysroot_for(target, fs::absolute(program));
  const Executable executable = target.calls.empty()
                                    ? executable_for(target, program, root, scratch.input())
                                    : library::write_stub(target, program, root, scratch);
  setup.module_filters = module_filters(with_cover_for_calls(target, program));
  setup.scripts = executable.scripts;
  if (target.cover.empty()) {
    leave_uncovered(setup, wrappers_of(target, executable, root, scratch.input().native()));
  }
  plan.launch = plan_launch(target, executable, root, scratch.temporary_folder());
  plan.emulator = find_emulator(plan.launch.cpu->name);
  plan.cwd = target.cwd;
  plan.stdin_path = takes_input_on_stdin(target) ? scratch.input() : "/dev/null";
  plan.output_fd = output_fd;
  if (!target.no_containment) plan.sandbox.emplace(Runs::emulated, session, scratch, output_fd);

  protocol::Config& config = setup.config;
  config.input_path.set(scratch.input().native());
  config.scratch.set(scratch.root().native());
  config.sysroot.set(root.folder);
  config.shared_paths.set(fmt::to_string(fmt::join(root.shared, "\n")));
  config.sockets = socket_config(target);
  config.always_fork = options.always_fork;
  config.fast_translation = options.fast_translation.enabled;
  config.record_hangs = record_hangs;
  config.check_heap = target.check_heap;
  for (const std::uint64_t status : target.crash_exit_codes) {
    if (status < config.crash_exit_codes.size()) config.crash_exit_codes.set(status);
  }
  config.show_output = output_fd.has_value();
  config.keep_output = options.keep_output;
  config.domains = options.domains;
  configure(config.containment, target, scratch);
  config.memory_limit = target.memory_mb.value_or(0) << 20;
  if (target.optional_arguments && target.fuzzed_arguments.empty()) {
    throw UsageError("--optional-args concerns fuzzed arguments; add some with --fuzz-args");
  }
  config.optional_arguments = target.optional_arguments;
  std::ranges::transform(target.fuzzed_arguments, config.argument_sizes.begin(),
                         [](std::uint64_t size) { return static_cast<std::uint32_t>(size); });
  return setup;
}

}  // namespace braid::detail
