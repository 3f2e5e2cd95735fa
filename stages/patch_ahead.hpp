// A quick form of input-to-state. An entry that has passed one check usually stops at another, on
// the bytes that follow. A visit of InputToState costs hundreds of runs, so most entries wait long
// for one, and a chain of such checks waits at every link. This stage treats only the bytes after
// the entry's change. Seeds, imports and resumed entries have no parent, and are left to
// InputToState.
//
//   AtFrontier{PatchAhead{}}
#pragma once

#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/settings.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/operands/lookahead.hpp>

namespace braid {

class PatchAhead {
 public:
  static constexpr std::string_view name = "patch-ahead";
  using Input = Bytes;
  using Observers = Types<EdgeObserver, CmpObserver>;
  using Shared = Types<Frontier>;

  void declare(Declarations& declarations) { lookahead_.declare(declarations); }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const { return lookahead_.is_on(); }

  void run(auto& context) {
    const EntryInfo entry = context.entry();
    if (entry.new_edges == 0 || !entry.parent || context.takes_messages() || !context.claim())
      return;
    lookahead_.patch(Bytes(context.input()), context.corpus().input(*entry.parent),
                     context.new_edges_of(entry), context);
  }

 private:
  operands::Lookahead lookahead_;
};

}  // namespace braid
