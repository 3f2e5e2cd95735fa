// Runs a program that one of AFL++'s compilers has built, natively, through its fork server
// (docs/guides/native.md). It fills in an EdgeObserver and a TimeObserver. Given a CmpLog build
// with the -c of `afl_dialect()`, it fills in a CmpObserver too.
#pragma once

#include <braid/executors/fork_server/detail/fork_server_driver.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/tokens.hpp>

namespace braid {

template <class... Observers>
class ForkServerExecutor {
 public:
  static constexpr std::string_view name = "fork-server";
  using Shared = Types<Tokens>;

  template <class Given>
  static constexpr bool fills =
      boost::mp11::mp_contains<Types<EdgeObserver, TimeObserver, CmpObserver>, Given>::value;

  explicit ForkServerExecutor(Observers... observers) : parts(std::move(observers)...) {}

  [[nodiscard]] static std::string program_of(const Target& target) {
    return executor_support::find_program(target);
  }
  void declare(Declarations& declarations) { driver_.declare(declarations); }
  void start(const Session& session) {
    driver_.start(session, has_cmp_observer);
    examiner_ = Examiner(session);
  }
  void verify() { driver_.verify(); }
  void report(Status& status) const { driver_.report(status); }
  [[nodiscard]] std::string target_said() { return driver_.target_said(); }

  [[nodiscard]] std::vector<std::string> code_files() const { return driver_.code_files(); }

  // The constants that the compiler has collected from the program's comparisons.
  [[nodiscard]] std::span<const Bytes> tokens() const { return driver_.tokens(); }

  Execution run(ByteView input, Work limit, const auto&... requests) {
    static_assert(sizeof...(requests) == 0 || has_cmp_observer,
                  "A stage asks for comparisons. Add CmpObserver{} to the executor's arguments.");
    detail::ComparisonRequests wanted;
    (wanted.add(requests), ...);
    return driver_.run(input, limit, wanted).show_to(parts);
  }

  Execution run_fresh(ByteView input) { return driver_.run_fresh(input); }

  // A fork server gives no stack, so this runs the input under the emulator.
  [[nodiscard]] Fingerprints fingerprints_of(ByteView input, const Finding& seen) {
    return examiner_.fingerprints_of(input, seen);
  }

  // Sets the options without a command line. Call it before `start`.
  void configure(const executor_support::ExecutorOptions& options) { driver_.configure(options); }

  // The share of runs that needed no new process.
  [[nodiscard]] double restored_share() const { return driver_.restored_share(); }

  Parts<Role::observer, Observers...> parts;

 private:
  static constexpr bool has_cmp_observer = decltype(parts)::template has<CmpObserver>;

  detail::ForkServerDriver driver_;
  Examiner examiner_;
};

}  // namespace braid
