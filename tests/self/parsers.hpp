// Each of these gives one input to a parser. It aborts if the parser breaks its contract, which
// includes throwing anything but the error that it documents.
#pragma once

#include <cstdlib>

#include <braid/base/bytes.hpp>

namespace braid::self {

inline void insist(bool condition) {
  if (!condition) std::abort();
}

// What users write, and what a campaign stores or receives.
void dictionary(ByteView input);
void state(ByteView input);
void stats(ByteView input);
void plot_and_names(ByteView input);
void journal(ByteView input);
void stored_target(ByteView input);
void cluster_message(ByteView input);
void cluster_text(ByteView input);
void smtlib(ByteView input);

// What a target is, says or leaves in shared memory.
void elf(ByteView input);
void handshake(ByteView input);
void trace_pools(ByteView input);

}  // namespace braid::self
