// The fuzzer behind `braid fuzz`.
#pragma once

namespace braid {

int braid_fuzz(int argc, const char* const* argv);

}  // namespace braid
