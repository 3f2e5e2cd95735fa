// Walks a part and all the parts inside it, as values or as types.
#pragma once

#include <boost/mp11/algorithm.hpp>

#include <braid/framework/declarations.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>

namespace braid::framework::loop {

namespace mp = boost::mp11;

template <class T, Role Kind>
concept ListOf = Composite<T> && decltype(T::parts)::role == Kind;

template <class Part>
struct PartTree {
  using Type = Types<Part>;
};

template <class Part>
using AllParts = typename PartTree<Part>::Type;

template <Composite Part>
struct PartTree<Part> {
  using Subtrees = mp::mp_transform<AllParts, typename decltype(Part::parts)::MemberTypes>;
  using Type = mp::mp_apply<mp::mp_append, mp::mp_push_front<Subtrees, Types<Part>>>;
};

template <class Part>
using ObserversOf = typename Part::Observers;
template <class Part>
using EntryDataOf = typename Part::EntryData;
template <class Part>
using SharedOf = typename Part::Shared;
template <class Part>
using RequestsOf = typename Part::Requests;
template <class Part>
using ReplayRequestsOf = typename Part::ReplayRequests;

template <template <class> class Member>
struct OrNothing {
  template <class Part>
  using fn = mp::mp_eval_or<Types<>, Member, Part>;
};

// The types that the parts within `Roots` list in `Member`, without duplicates.
template <template <class> class Member, class... Roots>
using Declared = mp::mp_unique<mp::mp_apply<
    mp::mp_append, mp::mp_transform_q<OrNothing<Member>, mp::mp_append<AllParts<Roots>...>>>>;

// Calls visit(part) for `part` and each enabled part within it.
void walk(auto& part, auto&& visit) {
  visit(part);
  if constexpr (Composite<std::remove_cvref_t<decltype(part)>>) {
    part.parts.for_each([&](auto& slot) {
      if (slot.enabled) walk(slot.part, visit);
    });
  }
}

// Other parts are compiled to rely on the executor's own observers, so only one with probes or
// features has a switch. It then sees no hits, and gives no features.
template <Role Kind, class Part>
concept Switchable = Named<Part> && (Kind != Role::observer || requires(Part& part) {
                       part.probes();
                     } || requires(Part& part) { part.features(); });

template <class Part>
void declare_own(Part& part, const std::string& name, Declarations& declarations) {
  if constexpr (requires { part.declare(declarations); }) {
    declarations.begin_part(name, true);
    part.declare(declarations);
  }
  if constexpr (Composite<Part>) {
    part.parts.for_each([&]<class Member>(Slot<Member>& slot) {
      if constexpr (Named<Member>) slot.name = Member::name;
      if constexpr (Switchable<decltype(Part::parts)::role, Member>) {
        declarations.add_part(part.parts.role, Member::name, slot);
      }
      declare_own(slot.part, slot.name, declarations);
    });
  }
}

template <class Part>
void declare_tree(Part& root, Declarations& declarations) {
  if constexpr (Named<Part>) {
    declare_own(root, std::string(Part::name), declarations);
  } else {
    declare_own(root, {}, declarations);
  }
}

// With all that is inside it, so that no part counts as running which never will.
template <class Part>
void switch_off(Slot<Part>& slot) {
  slot.enabled = false;
  if constexpr (Composite<Part>) slot.part.parts.for_each([](auto& inner) { switch_off(inner); });
}

// Switches off each part within `root` that `is_wanted(part)` refuses. Inner parts are asked first.
template <class Part>
void prune_tree(Part& root, auto&& is_wanted) {
  if constexpr (Composite<Part>) {
    root.parts.for_each([&](auto& slot) {
      if (slot.enabled) prune_tree(slot.part, is_wanted);
      if (slot.enabled && !is_wanted(slot.part)) switch_off(slot);
    });
  }
}

void start_tree(auto& root, const Session& session) {
  walk(root, [&](auto& part) {
    if constexpr (requires { part.start(session); }) part.start(session);
  });
}

void report_tree(auto& root, Status& status) {
  walk(root, [&](auto& part) {
    if constexpr (requires { part.report(status); }) part.report(status);
  });
}

}  // namespace braid::framework::loop
