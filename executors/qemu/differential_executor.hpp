// Runs each input on two programs under the emulator: the target, and the reference that --against
// names. It takes the observers of a QemuExecutor, which see the target, and a ReferenceObserver.
// The feedback `Differs` compares the two.
#pragma once

#include <braid/executors/qemu/detail/reference.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

namespace braid {

template <class... Observers>
class DifferentialExecutor : public QemuExecutor<Observers...> {
  using Base = QemuExecutor<Observers...>;
  static_assert((... || std::same_as<Observers, ReferenceObserver>),
                "A DifferentialExecutor needs a ReferenceObserver{} among its arguments.");

 public:
  template <class Given>
  static constexpr bool fills =
      std::same_as<Given, ReferenceObserver> || Base::template fills<Given>;

  explicit DifferentialExecutor(Observers... observers) : Base(std::move(observers)...) {}

  void declare(Declarations& declarations) {
    Base::declare(declarations);
    reference_.declare(declarations);
  }

  void start(const Session& session) {
    Base::start(session);
    reference_.start(session);
  }

  void verify() {
    Base::verify();
    reference_.verify();
  }

  Execution run(ByteView input, Work limit, const auto&... requests) {
    return with_reference(input, Base::run(input, limit, requests...));
  }

  void run_batch(std::span<const Bytes> inputs, Work limit, auto&& each) {
    Base::run_batch(inputs, limit, [&](std::size_t position, Execution execution) {
      each(position, with_reference(inputs[position], execution));
    });
  }

 private:
  Execution with_reference(ByteView input, Execution execution) {
    ReferenceObserver& observer = this->parts.template get<ReferenceObserver>();
    observer = execution.outcome == Outcome::exit ? reference_.run(input) : ReferenceObserver{};
    if (!observer.ending.failed()) execution.work += observer.ending.work;
    return execution;
  }

  detail::Reference reference_;
};

}  // namespace braid
