// Checks a fuzzer's parts before any of its loop is instantiated, so that a slip gives one short
// error. Each check returns the type of the first error that it finds, or Sound.
#pragma once

#include <type_traits>

#include <braid/framework/concepts.hpp>
#include <braid/framework/loop/engine.hpp>
#include <braid/framework/loop/wiring_errors.hpp>
#include <braid/framework/member_names.hpp>
#include <braid/framework/roles.hpp>

namespace braid::framework::loop {

namespace miswired = detail::miswired;

using Sound = mp::mp_identity<void>;

template <class... Findings>
using FirstOf = mp::mp_front<mp::mp_push_back<mp::mp_remove<Types<Findings...>, Sound>, Sound>>;

template <bool Holds, class Otherwise>
using Expect = mp::mp_if_c<Holds, Sound, mp::mp_identity<Otherwise>>;

template <class T, template <class> class Wrapper>
inline constexpr bool is_wrapped_in = false;
template <class T, template <class> class Wrapper>
inline constexpr bool is_wrapped_in<Wrapper<T>, Wrapper> = true;

template <class Data>
concept Persists = requires(Data& data, Archive& archive) { data.persist(archive); };

// The framework calls these members if it can, so a wrong signature would otherwise go unnoticed.
template <class Part>
inline constexpr bool has_stray_member =
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::declare)>; } &&
     !requires(Part& part, Declarations& declarations) { part.declare(declarations); }) ||
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::start)>; } &&
     !requires(Part& part, const Session& session) { part.start(session); }) ||
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::report)>; } &&
     !requires(Part& part, Status& status) { part.report(status); }) ||
    (HasApplies<Part> && !requires(Part& part, const Settings& settings) {
      { part.applies(settings) } -> std::same_as<bool>;
    }) || (HasPostProcessor<Part> && !requires(Part& part) {
      { part.post_processor() } -> std::convertible_to<PostProcessor>;
    });

template <class Part, class View>
inline constexpr bool has_stray_scheduler_member =
    (HasObserve<Part> && !requires(Part& part, Coverage coverage) { part.observe(coverage); } &&
     !requires(Part& part, Coverage coverage, View& view) { part.observe(coverage, view); }) ||
    (HasFinish<Part> && !requires(Part& part, Turn turn) { part.finish(turn, true); } &&
     !requires(Part& part, Turn turn, View& view) { part.finish(turn, true, view); });

template <class Observer>
using NeedsRequest = mp::mp_bool<requires { requires Observer::needs_request; }>;

// Only a stage makes its own requests.
template <class Part>
inline constexpr bool lacks_requests =
    mp::mp_any_of<OrNothing<ObserversOf>::fn<Part>, NeedsRequest>::value &&
    !mp::mp_valid<RequestsOf, Part>::value && !mp::mp_valid<ReplayRequestsOf, Part>::value;

template <class Observer>
using GivesEdges = mp::mp_bool<CoverageObserver<Observer>>;

template <class Input, class Fuzzer>
class Wiring {
  using Executor = decltype(Fuzzer::executor);
  using ObserverParts = decltype(Executor::parts);
  using SharedData = typename Fuzzer::template Declared<SharedOf>;
  using Run = Observation<ObserverParts, mp::mp_rename<SharedData, std::tuple>>;
  using View = CampaignView<State<Input, Fuzzer>>;
  using StageContext = Context<Engine<Input, Fuzzer>>;

  template <class Part, class... Observers>
  static auto check_observers(Types<Observers...>)
      -> FirstOf<Expect<ObserverParts::template has<Observers>,
                        miswired::MissingObserver<Part, Observers>>...>;

  template <class... Data>
  static auto check_data(Types<Data...>)
      -> FirstOf<Expect<Named<Data> || !Persists<Data>, miswired::Unnamed<Data>>...,
                 Expect<Persists<Data> || !HasPersist<Data>, miswired::NeverPersisted<Data>>...>;

  template <class Part>
  static auto check_observer() {
    constexpr bool observes = requires(Part& part, const Run& run) { part.observe(run); };
    constexpr bool unfilled = requires { requires !Executor::template fills<Part>; };
    constexpr bool second =
        CoverageObserver<Part> &&
        mp::mp_count_if<typename ObserverParts::MemberTypes, GivesEdges>::value > 1;
    constexpr bool stray_features =
        requires(Part& part) { part.features(); } && !FeatureObserver<Part>;
    return FirstOf<
        Expect<observes || !(unfilled || HasObserve<Part>), miswired::UnfilledObserver<Part>>,
        Expect<!second, miswired::SecondCoverageObserver<Part>>,
        Expect<!stray_features, miswired::NotFeatures<Part>>,
        Expect<!lacks_requests<Part>, miswired::MissingRequests<Part>>>{};
  }

  template <Role Kind, class Part>
  static auto check_role() {
    if constexpr (Kind == Role::stage) {
      constexpr bool other_input =
          requires { requires !std::same_as<typename Part::Input, Input>; };
      return FirstOf<Expect<Stage<Part, StageContext>, miswired::NotAStage<Part>>,
                     Expect<!other_input, miswired::StageForOtherInput<Part, Input>>>{};
    } else if constexpr (Kind == Role::mutator) {
      constexpr bool callable = requires(Part& part, Input& input, StageContext& context) {
        part.mutate(input, context);
      };
      return FirstOf<
          Expect<callable, miswired::MutatorForOtherInput<Part, Input>>,
          Expect<Mutator<Part, StageContext> || !Named<Part>, miswired::MutatorResult<Part>>>{};
    } else if constexpr (Kind == Role::feedback) {
      constexpr bool commits = requires(Part& part, const Run& run) { part.commit(run); };
      return FirstOf<Expect<Feedback<Part, Run>, miswired::NotAFeedback<Part>>,
                     Expect<commits || !HasCommit<Part>, miswired::NeverCalled<Part>>,
                     Expect<!lacks_requests<Part>, miswired::MissingRequests<Part>>>{};
    } else if constexpr (Kind == Role::observer) {
      return check_observer<Part>();
    } else if constexpr (Kind == Role::scheduler) {
      return FirstOf<
          Expect<Scheduler<Part, View>, miswired::NotAScheduler<Part>>,
          Expect<!has_stray_scheduler_member<Part, View>, miswired::SchedulerMember<Part>>,
          Expect<!lacks_requests<Part>, miswired::MissingRequests<Part>>>{};
    } else if constexpr (Kind == Role::generator) {
      return Expect<Generator<Part, Input> || !Named<Part>, miswired::NotAGenerator<Part, Input>>{};
    } else {
      return Sound{};
    }
  }

  template <Role Kind, class... Members>
  static auto check_members(Types<Members...>) {
    constexpr bool name_is_optional =
        Kind == Role::feedback || Kind == Role::monitor || Kind == Role::scheduler;
    return FirstOf<FirstOf<decltype(check_role<Kind, Members>()),
                           Expect<Named<Members> || Composite<Members> || name_is_optional,
                                  miswired::Unnamed<Members>>>...>{};
  }

  template <class Part>
  static auto check_part() {
    using Own = FirstOf<decltype(check_observers<Part>(OrNothing<ObserversOf>::fn<Part>{})),
                        decltype(check_data(OrNothing<EntryDataOf>::fn<Part>{})),
                        decltype(check_data(OrNothing<SharedOf>::fn<Part>{})),
                        Expect<!has_stray_member<Part>, miswired::NeverCalled<Part>>,
                        Expect<!Persists<Part> || mp::mp_contains<SharedData, Part>::value,
                               miswired::NeverPersisted<Part>>>;
    if constexpr (Composite<Part>) {
      using Inner = decltype(Part::parts);
      return FirstOf<Own, decltype(check_members<Inner::role>(typename Inner::MemberTypes{}))>{};
    } else {
      return Own{};
    }
  }

 public:
  template <class... Parts>
  static auto check(Types<Parts...>) -> FirstOf<decltype(check_part<Parts>())...>;
};

// The names that miswired::Argument shows for what was expected.
namespace expected {
struct Executor;
struct Keep;
struct Report;
struct Scheduler;
struct Stages;
struct Monitor;
struct Services;
}  // namespace expected

template <class Input, template <class...> class Fuzzer, class E, class K, class R, class S,
          class StageList, class M, class V>
auto check_fuzzer(mp::mp_identity<Fuzzer<E, K, R, S, StageList, M, V>>) {
  using miswired::Argument;
  using Shape =
      FirstOf<Expect<Executor<E>, Argument<expected::Executor, E>>,
              Expect<is_wrapped_in<K, Keep>, Argument<expected::Keep, K>>,
              Expect<is_wrapped_in<R, Report>, Argument<expected::Report, R>>,
              Expect<!ListOf<S, Role::stage> && !ListOf<S, Role::feedback>,
                     Argument<expected::Scheduler, S>>,
              Expect<ListOf<StageList, Role::stage>, Argument<expected::Stages, StageList>>,
              Expect<Monitor<M>, Argument<expected::Monitor, M>>,
              Expect<requires { &V::services; }, Argument<expected::Services, V>>,
              Expect<Storable<Input>, miswired::InputType<Input>>>;
  if constexpr (std::same_as<Shape, Sound>) {
    using SchedulerList = typename Fuzzer<E, K, R, S, StageList, M, V>::SchedulerList;
    using Everything = mp::mp_append<AllParts<E>, AllParts<K>, AllParts<R>, AllParts<SchedulerList>,
                                     AllParts<StageList>, AllParts<M>>;
    return decltype(Wiring<Input, Fuzzer<E, K, R, S, StageList, M, V>>::check(Everything{})){};
  } else {
    return Shape{};
  }
}

// The type of the fuzzer's first wiring error, or void if it has none.
template <class Input, class Fuzzer>
using WiringError = typename decltype(check_fuzzer<Input>(mp::mp_identity<Fuzzer>{}))::type;

}  // namespace braid::framework::loop
