// The flags of the original Fuzzolic's fuzzolic.py, with the meanings that they have there.
#pragma once

#include <braid/framework/dialect.hpp>

namespace braid {

[[nodiscard]] Dialect fuzzolic_dialect();

}  // namespace braid
