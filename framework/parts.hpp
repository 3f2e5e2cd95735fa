// How parts hold other parts, and how the framework finds out what they declare.
//
// A part is any class. It may have any of these members, and the framework derives the rest:
//
//   static constexpr std::string_view name   its name for --disable and in the statistics
//   using Observers = Types<...>             the observers it reads, checked at compile time
//   using EntryData = Types<...>             data kept with each corpus entry
//   using Shared = Types<...>                data kept for the campaign, one of each type
//   using Requests = Types<...>              what it needs switched on in every run
//   using ReplayRequests = Types<...>        for a feedback that can do without them in most runs:
//                                            what to switch on when an entry is run again, after a
//                                            resumption or by another instance
//   Parts<role, ...> parts                   the parts inside it
//   void declare(Declarations&)              its options and counters
//   bool applies(const Settings&)            if false, it is switched off as by --disable
//   void start(const Session&)               called once the command line has been read
//   void prepare(const auto& context)        for a stage, before any turn: it may use shared data
//   PostProcessor post_processor()           asked for after `start`; see input.hpp
//   void report(Status&) const               its share of the status screen
//
// Shared data may have `declare`, `start`, `post_processor` and `report` too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/mp11/algorithm.hpp>

#include <braid/base/records/execution.hpp>

namespace braid {

template <class... Ts>
using Types = boost::mp11::mp_list<Ts...>;

// A speed-up changes no result, so a campaign may resume with or without it.
enum class Role : std::uint8_t {
  stage,
  mutator,
  feedback,
  observer,
  monitor,
  technique,
  speed_up,
  scheduler,
  generator,
};

// What a stage has cost and found. The framework keeps it up to date. For a mutator, havoc counts
// its uses in `execs`, and the finds in which it had a part.
struct Effort {
  std::uint64_t execs = 0;
  std::uint64_t finds = 0;  // Entries added to `queue/`, and crashes saved.
  std::uint64_t paths = 0;  // Entries added to either tier of the corpus.
  Work work = 0;
  double seconds = 0;

  void persist(auto& archive) { archive(execs, finds, paths, work, seconds); }
};

// A slot holds one part within another. This is what the framework knows about the part in it.
struct SlotState {
  std::string name;  // Unique: a second part of the same name is NAME-2.
  bool enabled = true;
  Effort effort;
};

template <class Part>
struct Slot : SlotState {
  explicit Slot(Part held) : part(std::move(held)) {}
  Part part;
};

// A fixed list of parts in one role.
template <Role Kind, class... Members>
class Parts {
 public:
  using MemberTypes = Types<Members...>;
  static constexpr Role role = Kind;
  static constexpr std::size_t size = sizeof...(Members);

  explicit Parts(Members... members) : slots_(Slot<Members>(std::move(members))...) {}

  // Calls visit(slot) for each part in order, enabled or not.
  void for_each(auto&& visit) { boost::hana::for_each(slots_, visit); }

  // Calls visit(slot) for the part at a position known only at run time.
  void with(std::size_t position, auto&& visit) {
    boost::mp11::mp_with_index<size>(position, [&](auto index) { visit(at<index>()); });
  }

  template <std::size_t Position>
  auto& at() {
    return boost::hana::at_c<Position>(slots_);
  }

  template <class Part>
  static constexpr bool has = boost::mp11::mp_contains<MemberTypes, Part>::value;

  template <class Part>
  Part& get() {
    return at<boost::mp11::mp_find<MemberTypes, Part>::value>().part;
  }

 private:
  boost::hana::tuple<Slot<Members>...> slots_;
};

template <class T>
concept Named = requires {
  { T::name } -> std::convertible_to<std::string_view>;
};

template <class T>
concept Composite = requires { typename decltype(T::parts)::MemberTypes; };

}  // namespace braid
