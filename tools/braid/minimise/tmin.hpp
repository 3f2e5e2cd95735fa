// `braid tmin`: makes one input as small and plain as it can be (docs/guides/minimising.md).
#pragma once

namespace braid {

int braid_tmin(int argc, const char* const* argv);

}  // namespace braid
