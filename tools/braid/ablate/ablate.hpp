// `braid ablate`: runs the variants of an experiment file, and compares them
// (docs/guides/experiments.md).
#pragma once

namespace braid {

int braid_ablate(int argc, const char* const* argv);

}  // namespace braid
