// Checks a fuzzer's parts before any of its loop is instantiated, so that a slip gives one short
// error. Each check returns the type of the first error that it finds, or Sound.
#pragma once

#include <type_traits>

#include <braid/framework/concepts.hpp>
#include <braid/framework/loop/engine.hpp>
#include <braid/framework/loop/wiring_errors.hpp>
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

template <class T>
concept ListOfStages = Composite<T> && decltype(T::parts)::role == Role::stage;

template <class Data>
concept PersistsWithoutName =
    !Named<Data> && requires(Data& data, Archive& archive) { data.persist(archive); };

// The framework calls these members if it can, so a wrong signature would otherwise go unnoticed.
template <class Part, class Run>
inline constexpr bool has_stray_member =
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::declare)>; } &&
     !requires(Part& part, Declarations& declarations) { part.declare(declarations); }) ||
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::start)>; } &&
     !requires(Part& part, const Session& session) { part.start(session); }) ||
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::report)>; } &&
     !requires(Part& part, Status& status) { part.report(status); }) ||
    (requires { requires std::is_member_function_pointer_v<decltype(&Part::commit)>; } &&
     !requires(Part& part, const Run& run) { part.commit(run); });

template <class Input, class Fuzzer>
class Wiring {
  using Executor = decltype(Fuzzer::executor);
  using ObserverParts = decltype(Executor::parts);
  using Run = Observation<ObserverParts>;
  using StageContext = Context<Engine<Input, Fuzzer>>;

  template <class Part, class... Observers>
  static auto check_observers(Types<Observers...>)
      -> FirstOf<Expect<ObserverParts::template has<Observers>,
                        miswired::MissingObserver<Part, Observers>>...>;

  template <class... Data>
  static auto check_data(Types<Data...>)
      -> FirstOf<Expect<!PersistsWithoutName<Data>, miswired::Unnamed<Data>>...>;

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
      return Expect<Feedback<Part, Run>, miswired::NotAFeedback<Part>>{};
    } else if constexpr (Kind == Role::observer) {
      constexpr bool unfilled = requires { requires !Executor::template fills<Part>; };
      return Expect<!unfilled, miswired::UnfilledObserver<Part>>{};
    } else {
      return Sound{};
    }
  }

  template <Role Kind, class... Members>
  static auto check_members(Types<Members...>) {
    constexpr bool name_is_optional = Kind == Role::feedback || Kind == Role::monitor;
    return FirstOf<FirstOf<decltype(check_role<Kind, Members>()),
                           Expect<Named<Members> || Composite<Members> || name_is_optional,
                                  miswired::Unnamed<Members>>>...>{};
  }

  template <class Part>
  static auto check_part() {
    using Own = FirstOf<decltype(check_observers<Part>(OrNothing<ObserversOf>::fn<Part>{})),
                        decltype(check_data(OrNothing<EntryDataOf>::fn<Part>{})),
                        decltype(check_data(OrNothing<SharedOf>::fn<Part>{})),
                        Expect<!has_stray_member<Part, Run>, miswired::NeverCalled<Part>>>;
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
  using Shape = FirstOf<Expect<Executor<E>, Argument<expected::Executor, E>>,
                        Expect<is_wrapped_in<K, Keep>, Argument<expected::Keep, K>>,
                        Expect<is_wrapped_in<R, Report>, Argument<expected::Report, R>>,
                        Expect<Scheduler<S>, Argument<expected::Scheduler, S>>,
                        Expect<ListOfStages<StageList>, Argument<expected::Stages, StageList>>,
                        Expect<Monitor<M>, Argument<expected::Monitor, M>>,
                        Expect<requires { &V::services; }, Argument<expected::Services, V>>,
                        Expect<Storable<Input>, miswired::InputType<Input>>>;
  if constexpr (std::same_as<Shape, Sound>) {
    using Everything = mp::mp_append<AllParts<E>, AllParts<K>, AllParts<R>, AllParts<S>,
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
