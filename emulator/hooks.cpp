// Where QEMU and the bridge call into the runtime. They pass no context, so the runtime is a
// global.
#include <braid/emulator/hooks.h>

#include <sys/shm.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include <braid/emulator/bridge/domains.h>
#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/bridge/probes.h>
#include <braid/emulator/instrument/edges.hpp>
#include <braid/emulator/instrument/x86_access.hpp>
#include <braid/emulator/kernel/syscall_table.hpp>
#include <braid/emulator/kernel/time/vdso.hpp>
#include <braid/emulator/native/native.h>
#include <braid/emulator/protocol/launch.hpp>
#include <braid/emulator/runtime.hpp>

using namespace braid;
using namespace braid::runtime;

namespace {

Runtime* the_runtime = nullptr;

// The runtime's errors are the executor's to report, and must never pass for the target's crash.
[[noreturn]] void give_up() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::exception& error) {
    the_runtime->channel.control.failure.set(error.what());
  }
  _exit(EXIT_FAILURE);
}

char** guest_environment() {
  std::vector<char*> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (std::string_view(*each).starts_with(protocol::guest_variable_prefix)) {
      variables.push_back(strdup(*each + protocol::guest_variable_prefix.size()));
    }
  }
  // QEMU frees the array and its strings.
  auto* array = static_cast<char**>(std::calloc(variables.size() + 1, sizeof(char*)));
  std::ranges::copy(variables, array);
  return array;
}

protocol::Translation::Block stored(BridgeBlock block) {
  return {block.pc, block.base, block.flags, block.variant};
}

Pages guest_pages(const void* start, std::size_t size) {
  return Pages::covering(bridge_guest_address(start), size);
}

// From translated code, which it leaves.
void fail_on(const heap::HeapError& error) {
  the_runtime->monitor.end_for(error);
  bridge_abandon_block();
}

// At the entry of the function that would make the error.
void fail_in_call(const heap::HeapError& error) {
  if (!the_runtime->heap->passes(error, bridge_return_address())) fail_on(error);
}

}  // namespace

extern "C" {

char** braid_hook_before_load() {
  const char* id = std::getenv(protocol::channel_variable);
  const char* heritage = std::getenv(protocol::heritage_variable);
  void* memory = id != nullptr ? shmat(std::atoi(id), nullptr, 0) : MAP_FAILED;
  if (memory == MAP_FAILED || heritage == nullptr) {
    std::fputs("This is Braid's emulator. It is started by `braid fuzz` and `braid run`.\n",
               stderr);
    _exit(2);
  }
  the_runtime = new Runtime(*static_cast<protocol::Channel*>(memory), std::atoi(id), heritage);
  std::set_terminate(give_up);
  the_runtime->modules.note_opened(bridge_program_name());
  bridge_before_load();
  return guest_environment();
}

void braid_hook_after_load() {
  bridge_after_load();
  reveal_noncanonical_faults();
  the_runtime->choose_translator();
  the_runtime->start_program();
}

void braid_hook_safe_point() { the_runtime->at_safe_point(); }

int64_t runtime_syscall(const BridgeSyscall* call) {
  const Syscall made = look_up(*call);
  const Result result = the_runtime->syscall(made);
  if (const std::optional<Address> address = fault_in_vdso(made, result)) {
    bridge_raise_write_fault(*address);
  } else if (heap::Checker* checker = the_runtime->heap.get()) {
    const heap::Verdict error = check_system_call(checker->poison(), made, result);
    if (error && !checker->passes(*error, bridge_program_counter())) {
      the_runtime->monitor.end_for(*error);
    }
  }
  return result;
}

const char* braid_hook_loader_path(const char* path) {
  return the_runtime->paths.find_loader(path);
}

char* braid_hook_substituted_string(uint64_t address) { return Syscall::string_at(address); }

uint64_t braid_hook_timestamp_counter() { return the_runtime->process.clock.timestamp_counter(); }

int braid_hook_sigaction(int host_signal, const struct sigaction* action) {
  return the_runtime->host_signals.set_action(host_signal, *action);
}

void braid_hook_sigmask(const sigset_t* mask) {
  HostSignals& host = the_runtime->host_signals;
  host.set_mask(*mask);
  // QEMU blocks even SIGSEGV just before it delivers signals.
  if (host.are_real() && sigismember(mask, SIGSEGV) == 1) bridge_take_host_signals();
  Crashes::before_signals();
}

void runtime_host_signal(const void* info) {
  GuestSignal signal;
  std::memcpy(static_cast<void*>(&signal), info, sizeof signal);
  if (int* sender = signal.sender()) *sender = the_runtime->host_ids.for_guest(*sender);
  the_runtime->signals.arrived_from_host(signal);
}

bool braid_hook_fatal_signal(int signal) {
  return the_runtime->monitor.survives_fatal_signal(bridge_for_host(bridge_signals, signal));
}

void braid_hook_signal_delivered(int signal, bool is_fault) {
  the_runtime->monitor.signal_delivered(bridge_for_host(bridge_signals, signal), is_fault);
  bridge_start_handler();
}

bool braid_hook_write_fault(uint64_t address) {
  return the_runtime->memory.pages().make_writable(Pages::covering(address, 1));
}

void braid_hook_before_write(uint64_t start, uint64_t size) {
  the_runtime->memory.pages().make_writable(Pages::covering(start, size));
  the_runtime->tracer.before_emulator_writes(start, size);
}

uint64_t braid_hook_place_mapping(uint64_t hint, uint64_t size) {
  return AddressSpace::place(hint, size);
}

void* braid_hook_mmap(void* start, size_t size, int protection, int flags, int fd, off_t offset) {
  return the_runtime->memory.map_on_host(guest_pages(start, size), protection, flags, fd, offset);
}

int braid_hook_munmap(void* start, size_t size) {
  return the_runtime->memory.unmap_on_host(guest_pages(start, size));
}

void braid_hook_mapped(uint64_t start, uint64_t size, int protection, int fd, uint64_t offset) {
  bridge_note_mapped(start, page_ceiling(size));
  the_runtime->memory.note_mapped(Pages::covering(start, size), protection, fd, offset);
  if ((protection & PROT_EXEC) != 0) {
    the_runtime->tracer.code().note_mapped(Pages::covering(start, size), fd, offset);
    the_runtime->find_sites(Pages::covering(start, size), fd, offset);
  }
}

bool braid_hook_keeps_code() { return the_runtime->modules.keeping_code(); }

void runtime_translated(BridgeBlock block) {
  the_runtime->translations.report({protocol::Translation::Kind::block, 0, {}, stored(block)});
}

void runtime_linked(BridgeBlock from, int exit, BridgeBlock to) {
  using enum protocol::Translation::Kind;
  the_runtime->modules.note_link(from.pc, to.pc);
  the_runtime->translations.report(
      {exit == 0 ? first_exit : second_exit, 0, stored(from), stored(to)});
}

void runtime_cached_jump(uint64_t site, uint32_t key, BridgeBlock to) {
  the_runtime->translations.report(
      {protocol::Translation::Kind::indirect_jump, key, {site, 0, 0, 0}, stored(to)});
}

void runtime_translated_fragment(BridgeFragment fragment) {
  the_runtime->translations.report(
      {protocol::Translation::Kind::fragment,
       static_cast<std::uint32_t>(fragment.kind | fragment.length << 8 |
                                  int{fragment.watched} << 16),
       {fragment.from, 0, 0, 0},
       {fragment.to, 0, 0, 0}});
}

uint32_t runtime_module_at(uint64_t pc) { return the_runtime->modules.mapping_at(pc).id; }

uint64_t runtime_covered_location(uint64_t pc) {
  return the_runtime->modules.covers(pc) ? the_runtime->modules.location(pc) : 0;
}

uint16_t* runtime_edge_counter(uint64_t from, uint64_t to) {
  const Modules& modules = the_runtime->modules;
  return edge_counter(the_runtime->channel.edge_table, modules.location(from),
                      modules.location(to));
}

void runtime_count_work(uint64_t work) {
  the_runtime->scheduler.count_work(work);
  the_runtime->monitor.count_work(work);
}

bool runtime_indirect_jump(uint64_t from, uint64_t to) {
  return the_runtime->may_cache_jump(from, to);
}

void runtime_compared(uint64_t site, uint64_t left, uint64_t right, unsigned width,
                      BridgeRelation relation, bool holds) {
  static_assert(int{bridge_signed_order} == static_cast<int>(Relation::signed_order) &&
                int{bridge_unsigned_order} == static_cast<int>(Relation::unsigned_order) &&
                int{bridge_floating} == static_cast<int>(Relation::floating) &&
                int{bridge_truncation} == static_cast<int>(Relation::truncation));
  the_runtime->monitor.compared({site, left, right, static_cast<std::uint8_t>(width),
                                 static_cast<Relation>(relation), holds});
}

void runtime_called(uint64_t return_address, uint64_t first, uint64_t second, uint64_t third) {
  the_runtime->comparisons.add_call(return_address, first, second, third);
}

const void* runtime_probe_site(uint64_t pc) { return the_runtime->probes.site(pc); }

bool runtime_probes_intervene() { return the_runtime->probes.intervene(); }

bool runtime_probe_reached(const void* site, uint64_t pc) {
  const auto [how, result] = the_runtime->probes.reached(*static_cast<const ProbeSite*>(site), pc);
  if (how == ProbeActions::Ending::exit) {
    the_runtime->monitor.end_early(static_cast<int>(result));
    bridge_abandon_block();
  }
  if (how == ProbeActions::Ending::skip) bridge_write_register(bridge_result_register(), result);
  return how == ProbeActions::Ending::skip;
}

void runtime_edge_taken(const uint16_t* counter) { the_runtime->domains.edge_taken(counter); }

void runtime_call_made(uint64_t site, uint64_t return_address) {
  the_runtime->domains.called(site, return_address);
}

void runtime_return_made(uint64_t target) { the_runtime->domains.returned(target); }

bool runtime_is_panic_site(uint64_t pc) { return the_runtime->monitor.panics().is_site(pc); }

void runtime_panic_site_reached(uint64_t pc) { the_runtime->monitor.reached_panic_site(pc); }

bool runtime_may_overread(uint64_t pc) { return the_runtime->heap->overreads(pc); }

const void* runtime_heap_site(uint64_t pc, bool* allocates) {
  const ProbeSite* site = the_runtime->heap->site(pc);
  *allocates = site != nullptr && heap::Checker::is_allocation(*site);
  return site;
}

bool runtime_heap_call(const void* site, uint64_t* result) {
  const heap::CallResult outcome =
      the_runtime->heap->call_allocator(*static_cast<const ProbeSite*>(site));
  if (const auto* error = std::get_if<heap::HeapError>(&outcome)) fail_in_call(*error);
  const auto* value = std::get_if<std::uint64_t>(&outcome);
  *result = value != nullptr ? *value : 0;
  return !std::holds_alternative<heap::LeftToLibrary>(outcome);
}

void runtime_heap_check_arguments(const void* site) {
  const auto error = the_runtime->heap->check_arguments(*static_cast<const ProbeSite*>(site));
  if (error) fail_in_call(*error);
}

void runtime_heap_bad_access(uint64_t pc, uint64_t address, unsigned size, bool writes) {
  const Address first = the_runtime->heap->poison().first_in(address, size).value_or(address);
  const heap::HeapError error{writes ? CrashKind::write : CrashKind::read, first};
  if (!the_runtime->heap->passes_access(error, pc)) fail_on(error);
}

void* runtime_tracer() { return &the_runtime->tracer; }

}  // extern "C"
