// Moves GreyConc over a seed's bytes (section IV-A), and holds the stage's options and counters.
#pragma once

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
#include <braid/stages/detail/grey/grey_conc.hpp>
#include <braid/stages/detail/grey/improved/improvements.hpp>

namespace braid::grey {

class SeedWalk {
 public:
  void declare(Declarations& declarations);
  void start(const Target& target);

  // Moves the seed's cursors on by one byte, and further while the budget lasts. Returns whether
  // any bytes are left. New cursors start where the input differs from its parent, which may be
  // empty.
  bool advance(const Bytes& input, ByteView parent, Seed& seed, const Runner& runner,
               Random& random);

 private:
  Trace trace_seed(const Bytes& input, Seed& seed, const Runner& runner);

  Parameters parameters_;
  Improvements improvements_;
  std::size_t argument_bytes_ = 0;
  TraceStore traces_;
  Counters counters_;
};

}  // namespace braid::grey
