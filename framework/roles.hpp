// The roles that a fuzzer's parts are given when it is composed.
#pragma once

#include <braid/framework/concepts.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

// Runs each stage in order, each with the turn's whole budget. It is itself a stage, so lists nest.
template <class... Members>
struct Stages {
  explicit Stages(Members... stages) : parts(std::move(stages)...) {}

  void run(auto& context) {
    const std::uint64_t budget = context.budget();
    parts.for_each([&](auto& slot) { context.run_stage(slot, budget); });
  }

  Parts<Role::stage, Members...> parts;
};

namespace detail {

template <class Held>
struct FeedbackRole {
  explicit FeedbackRole(Held feedback) : parts(std::move(feedback)) {}

  Interest judge(const auto& run) {
    auto& slot = parts.template at<0>();
    return slot.enabled ? slot.part.judge(run) : Interest::none;
  }

  void commit(const auto& run) {
    auto& slot = parts.template at<0>();
    if constexpr (requires { slot.part.commit(run); }) {
      if (slot.enabled) slot.part.commit(run);
    }
  }

  Parts<Role::feedback, Held> parts;
};

}  // namespace detail

// Decides which runs that exit normally join the corpus.
template <class Held>
struct Keep : detail::FeedbackRole<Held> {
  explicit Keep(Held feedback) : detail::FeedbackRole<Held>(std::move(feedback)) {}
};

// Decides which runs are results. Time-outs go to `hangs/`, and the others to `crashes/`.
template <class Held>
struct Report : detail::FeedbackRole<Held> {
  explicit Report(Held feedback) : detail::FeedbackRole<Held>(std::move(feedback)) {}
};

template <Monitor... Members>
struct Monitors {
  explicit Monitors(Members... monitors) : parts(std::move(monitors)...) {}

  void update(const Status& status) {
    parts.for_each([&](auto& slot) {
      if (slot.enabled) slot.part.update(status);
    });
  }

  void notice(const std::string& line) {
    parts.for_each([&](auto& slot) {
      if (slot.enabled) slot.part.notice(line);
    });
  }

  Parts<Role::monitor, Members...> parts;
};

template <CampaignService... Members>
struct CampaignServices {
  CampaignServices() = default;
  explicit CampaignServices(Members... members)
    requires(sizeof...(Members) > 0)
      : services(std::move(members)...) {}

  void for_each(auto&& visit) { boost::hana::for_each(services, visit); }

  boost::hana::tuple<Members...> services;
};

using NoServices = CampaignServices<>;

// The services of a fuzzer that names none. The framework knows no service, so the one definition
// is in fuzzers/default_services.hpp.
struct DefaultServices;

}  // namespace braid
