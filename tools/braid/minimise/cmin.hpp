// `braid cmin`: copies the few inputs of a corpus that keep all its edges
// (docs/guides/minimising.md).
#pragma once

namespace braid {

int braid_cmin(int argc, const char* const* argv);

}  // namespace braid
