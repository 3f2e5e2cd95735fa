// `braid trace`: concolic runs of some inputs, to see their queries or to check the tracer.
#pragma once

namespace braid {

int braid_trace(int argc, const char* const* argv);

}  // namespace braid
