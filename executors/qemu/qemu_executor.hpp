// Runs an x86-64 Linux program, as shipped, under QEMU, from a snapshot that it finds by itself
// (docs/internals/emulator.md). It fills in an EdgeObserver, a TimeObserver, a CmpObserver, a
// TraceObserver, a CrashObserver, an OutputObserver, the domains of observers/domains.hpp, and
// observers of your own that have probes (observers/probes.hpp).
#pragma once

#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/executors/qemu/detail/driver.hpp>
#include <braid/executors/qemu/detail/heap_replay.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/observers/domains.hpp>
#include <braid/observers/edges.hpp>
#include <braid/observers/time.hpp>

namespace braid {

namespace detail {
template <EmulatedDomain Domain>
void is_domain(const DomainObserver<Domain>&);
}  // namespace detail

template <class... Observers>
class QemuExecutor {
 public:
  static constexpr std::string_view name = "qemu";

  template <class Given>
  static constexpr bool fills =
      ProbeObserver<Given> ||
      boost::mp11::mp_contains<
          Types<EdgeObserver, TimeObserver, CmpObserver, TraceObserver, CrashObserver,
                OutputObserver, ContextObserver, NgramObserver, ValueObserver>,
          Given>::value;

  explicit QemuExecutor(Observers... observers) : parts(std::move(observers)...) {}

  [[nodiscard]] static std::string program_of(const Target& target) {
    return executor_support::find_program(target);
  }
  void declare(Declarations& declarations) { driver_.declare(declarations); }
  void verify() { driver_.verify(); }
  void report(Status& status) const { driver_.report(status); }
  [[nodiscard]] std::string target_said() const { return driver_.target_said(); }

  void start(const Session& session) {
    each_probing([&](auto& observer) { driver_.probes().add(observer.probes()); });
    each_domain([&](auto& observer) { driver_.record_domain(observer.index); });
    if (has<OutputObserver>) driver_.keep_output();
    driver_.start(session);
    heap_ = detail::HeapReplay(session);
    examiner_ = Examiner(session);
  }

  [[nodiscard]] static std::vector<InputFile> unpack(std::vector<InputFile> seeds,
                                                     const Session& session) {
    return captures::unpack(std::move(seeds), session);
  }

  template <class... Requests>
  Execution run(ByteView input, Work limit, const Requests&... requests) {
    static_assert((... && std::same_as<Requests, WithHeapCheck>) || has<CmpObserver>,
                  "A stage asks for comparisons. Add CmpObserver{} to the executor's arguments.");
    detail::ComparisonRequests wanted;
    (wanted.add(requests), ...);
    driver_.run({&input, 1}, limit, wanted);
    Execution execution = observe(0);
    (check_heap(input, execution, requests), ...);
    return execution;
  }

  Execution run(ByteView input, Work limit, const TraceSymbolically& request) {
    static_assert(has<TraceObserver>,
                  "A stage asks for a trace. Add TraceObserver{} to the executor's arguments.");
    driver_.trace(input, limit, request, parts.template get<TraceObserver>());
    return {Outcome::stopped, 0, observe(0).work};
  }

  void run_batch(std::span<const Bytes> inputs, Work limit, auto&& each) {
    views_.assign(inputs.begin(), inputs.end());
    for (std::size_t done = 0; done < inputs.size();) {
      const std::size_t count = driver_.run(std::span(views_).subspan(done), limit, {});
      for (std::size_t position = 0; position < count && driver_.holds_batch(); ++position) {
        each(done++, observe(position));
      }
    }
  }

  Execution run_fresh(ByteView input) { return driver_.run_fresh(input); }
  Execution run_fresh(ByteView input, const WithHeapCheck& request) {
    return heap_.confirm(input, request);
  }

  [[nodiscard]] Fingerprints fingerprints_of(ByteView input, const Finding& seen) {
    return examiner_.fingerprints_of(input, seen);
  }

  // The two ends of an edge. Unlike its index, they are the same in every process.
  [[nodiscard]] Edge edge(std::uint32_t index) const { return driver_.edge(index); }

  // What the target has loaded so far.
  [[nodiscard]] std::vector<Module> modules() const { return driver_.modules(); }

  [[nodiscard]] std::vector<std::string> code_files() const { return driver_.code_files(); }

  // Sets the options without a command line. Call it before `start`.
  void configure(const executor_support::ExecutorOptions& options) { driver_.configure(options); }

  // Has a run that times out leave its stack in the CrashObserver. That slows every run. Call it
  // before `start`.
  void record_hangs() { driver_.record_hangs(); }

  // The last 8 KiB that the last run wrote to its standard error.
  [[nodiscard]] std::string last_words() const { return driver_.last_words(); }

  // The share of runs after which the worker was restored, not replaced.
  [[nodiscard]] double restored_share() const { return driver_.restored_share(); }

  // What the runs have cost since the start, or since the last `forget_profile`.
  [[nodiscard]] RunProfile profile() const { return driver_.profile(); }
  void forget_profile() { driver_.forget_profile(); }
  [[nodiscard]] std::vector<std::string> advice() const { return driver_.advice(); }

  Parts<Role::observer, Observers...> parts;

 private:
  template <class Wanted>
  static constexpr bool has = decltype(parts)::template has<Wanted>;

  void each_probing(auto&& visit) {
    parts.for_each([&]<class Each>(Slot<Each>& slot) {
      if constexpr (ProbeObserver<Each>) {
        if (slot.enabled) visit(slot.part);
      }
    });
  }

  void each_domain(auto&& visit) {
    parts.for_each([&](auto& slot) {
      if constexpr (requires { detail::is_domain(slot.part); }) {
        if (slot.enabled) visit(slot.part);
      }
    });
  }

  // The other observers go on showing the run without checking.
  template <class Request>
  void check_heap(ByteView input, Execution& execution, const Request& request) {
    if constexpr (std::same_as<Request, WithHeapCheck>) {
      const auto error = heap_.check(input, execution, request);
      if (!error) return;
      execution = error->execution;
      if constexpr (has<CrashObserver>) parts.template get<CrashObserver>().record(error->crash);
    }
  }

  Execution observe(std::size_t position) {
    const Execution execution = driver_.read(position).show_to(parts);
    if constexpr (has<CrashObserver>) {
      parts.template get<CrashObserver>().record(driver_.crash(), driver_.hang());
    }
    if constexpr (has<OutputObserver>)
      driver_.read_output(position, parts.template get<OutputObserver>());
    each_domain(
        [&](auto& observer) { observer.hits = driver_.read_features(position, observer.index); });
    std::size_t probing = 0;
    each_probing([&](auto& observer) { observer.record(driver_.probes().hits(probing++)); });
    return execution;
  }

  detail::Driver driver_;
  detail::HeapReplay heap_;
  Examiner examiner_;
  std::vector<ByteView> views_;
};

}  // namespace braid
