// Runs the LLVMFuzzerTestOneInput that is linked into this program (docs/guides/native.md). It
// fills in an EdgeObserver, a TimeObserver and a CmpObserver.
//
// The harness runs in a second copy of the program, many inputs at a time, so nothing that it does
// can harm the campaign. That copy goes through `main` as far as this class's constructor, and
// stays there.
#pragma once

#include <braid/executors/in_process/detail/in_process_driver.hpp>
#include <braid/framework/concepts.hpp>

namespace braid {

template <class... Observers>
class InProcessExecutor {
 public:
  static constexpr std::string_view name = "in-process";
  static constexpr bool holds_target = true;
  static constexpr std::size_t batch_size = 256;

  template <class Given>
  static constexpr bool fills =
      boost::mp11::mp_contains<Types<EdgeObserver, TimeObserver, CmpObserver>, Given>::value;

  explicit InProcessExecutor(Observers... observers) : parts(std::move(observers)...) {}

  [[nodiscard]] static std::string program_of(const Target& /*target*/) { return "/proc/self/exe"; }
  [[nodiscard]] static std::vector<std::string> code_files() {
    return detail::InProcessDriver::code_files();
  }
  void declare(Declarations& declarations) { driver_.declare(declarations); }
  void start(const Session& session) { driver_.start(session, has<TimeObserver>); }
  void verify() const { driver_.verify(); }
  void report(Status& status) const { driver_.report(status); }
  [[nodiscard]] std::string target_said() const { return driver_.target_said(); }

  Execution run(ByteView input, Work limit, const auto&... requests) {
    static_assert(sizeof...(requests) == 0 || has<CmpObserver>,
                  "A stage asks for comparisons. Add CmpObserver{} to the executor's arguments.");
    detail::ComparisonRequests wanted;
    (wanted.add(requests), ...);
    driver_.run({&input, 1}, limit, wanted);
    return driver_.read(0).show_to(parts);
  }

  void run_batch(std::span<const Bytes> inputs, Work limit, auto&& each) {
    views_.assign(inputs.begin(), inputs.end());
    for (std::size_t done = 0; done < inputs.size();) {
      const std::size_t count = driver_.run(std::span(views_).subspan(done), limit, {});
      for (std::size_t position = 0; position < count; ++position) {
        each(done++, driver_.read(position).show_to(parts));
      }
    }
  }

  Execution run_fresh(ByteView input) { return driver_.run_fresh(input); }

  Parts<Role::observer, Observers...> parts;

 private:
  template <class Wanted>
  static constexpr bool has = decltype(parts)::template has<Wanted>;

  detail::InProcessDriver driver_;
  std::vector<ByteView> views_;
};

}  // namespace braid
