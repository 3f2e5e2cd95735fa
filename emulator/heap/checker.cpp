#include <braid/emulator/heap/checker.hpp>

#include <bit>

#include <braid/binary/elf/c_library.hpp>
#include <braid/emulator/bridge/heap.h>

namespace braid::runtime::heap {
namespace {

std::vector<protocol::Probe> probes_for_functions() {
  std::vector<protocol::Probe> probes;
  const auto add = [&](std::string_view name) {
    probes.emplace_back().kind = ProbeKind::function;
    probes.back().name.set(name);
  };
  for (const auto& function : AllocationCalls::functions()) add(function.name);
  for (const auto& function : string_functions()) add(function.name);
  return probes;
}

// The index of a site's function, or 64 if it has none. Aliases behave alike, so any will serve.
std::size_t function_at(const ProbeSite& site) {
  return static_cast<std::size_t>(std::countr_zero(site.entered.to_ullong()));
}

CrashKind kind_in(const Chunk& chunk, CrashKind kind) {
  using enum CrashKind;
  if (kind == read) return chunk.is_free ? read_after_free : heap_overflow_read;
  if (kind == write) return chunk.is_free ? write_after_free : heap_overflow_write;
  return kind;
}

}  // namespace

Checker::Checker(protocol::Channel& channel, const protocol::Config& config, const Modules& modules,
                 tracer::Tracer& tracer)
    : channel_(channel),
      modules_(modules),
      memory_limit_(config.memory_limit),
      probes_(probes_for_functions()),
      calls_(allocator_, origins_, tracer) {
  bridge_check_heap(poison().arena().start, poison().arena().size(), poison().bits());
}

void Checker::snapshot() {
  const MemoryLock lock;
  allocator_.arm(memory_limit_);
  allocator_.take_snapshot();
  origins_.take_snapshot();
}

void Checker::leave_program() {
  allocator_.clear();
  forget_passed();
  string_code_.clear();
  sites_.start_run();
}

void Checker::restore(Restoration& /*restoration*/) {
  allocator_.restore();
  origins_.restore();
  sites_.start_run();
  forget_passed();
}

void Checker::forget_passed() {
  if (!passed_.empty()) bridge_excuse_nothing();
  passed_.clear();
}

// Only the C library is searched. A program's own allocator has other entry points, and is left
// alone.
void Checker::note_mapped(Pages pages, int fd, std::uint64_t offset) {
  if (fd < 0) return;
  if (!modules_.is_c_library(pages.start)) {
    const binary::ElfFile file("/proc/self/fd/" + std::to_string(fd));
    const std::optional<Address> start = file.address_of_code_mapping(offset);
    const bool is_static = file.header().e_entry != 0 && file.dynamic_value(DT_NEEDED) == 0;
    if (!start || !is_static || !binary::has_c_librarys_malloc(file)) return;
    string_code_ = binary::string_code_in(file);
    for (auto& [begin, end] : string_code_) {
      begin += pages.start - *start;
      end += pages.start - *start;
    }
  }
  sites_.note_mapped(pages, fd, offset);
}

// Code that is generated at run time, as by PCRE2, scans with vectors as the C library does.
bool Checker::overreads(Address pc) const {
  const Modules::Mapping& code = modules_.mapping_at(pc);
  return code.is_c_library || !code.path.starts_with('/') || code.path.starts_with("/memfd:") ||
         std::ranges::any_of(string_code_, [&](const auto& range) { return range.contains(pc); });
}

bool Checker::is_allocation(const ProbeSite& site) {
  return function_at(site) < AllocationCalls::functions().size();
}

CallResult Checker::call_allocator(const ProbeSite& site) {
  const MemoryLock lock;
  channel_.control.heap_used = true;
  const CallResult result = (calls_.*AllocationCalls::functions()[function_at(site)].call)();
  if (allocator_.ran_out()) channel_.current_job().over_quota = true;
  return allocator_.armed() || !std::holds_alternative<HeapError>(result) ? result : Address{0};
}

Verdict Checker::check_arguments(const ProbeSite& site) {
  if (site.follows_resolver || site.resolved.any()) {
    const MemoryLock lock;
    sites_.follow_resolvers(site);
  }
  const std::size_t function = function_at(site) - AllocationCalls::functions().size();
  if (function >= string_functions().size()) return std::nullopt;
  return string_functions()[function].check(poison(), modules_);
}

bool Checker::passes(const HeapError& error, Address place) {
  if (std::ranges::count(passed_, place) == 0) {
    if (passed_.size() >= channel_.control.passed_heap_errors) return false;
    passed_.push_back(place);
  }
  last_passed_ = error;
  return true;
}

bool Checker::passes_access(const HeapError& error, Address place) {
  const MemoryLock lock;
  // One call of `memcpy`, or one statement, makes its error with several instructions.
  constexpr Address statement = 64;
  const bool goes_on =
      !passed_.empty() &&
      allocator_.block_near(error.address) == allocator_.block_near(last_passed_.address) &&
      (overreads(place) ||
       (error.kind == last_passed_.kind && place - passed_.back() + statement <= 2 * statement));
  if (!goes_on && !passes(error, place)) return false;
  bridge_excuse_accesses(place);
  return true;
}

void Checker::explain(protocol::CrashRecord& record) const {
  protocol::Fault& fault = record.fault;
  const bool concerns_data = fault.kind == CrashKind::read || fault.kind == CrashKind::write ||
                             fault.kind >= CrashKind::double_free;
  const Chunk* chunk = concerns_data ? allocator_.block_near(fault.address) : nullptr;
  if (chunk == nullptr) return;
  // A fault inside a live block, such as a write to one made read-only, is not a heap error.
  const bool within = !chunk->is_free && fault.address - chunk->block < chunk->size;
  if (!within) fault.kind = kind_in(*chunk, fault.kind);
  fault.has_block = 1;
  record.block.address = chunk->block;
  record.block.size = chunk->size;
  origins_.recall(chunk->allocated, record.block.allocated);
  origins_.recall(chunk->freed, record.block.freed);
}

}  // namespace braid::runtime::heap
