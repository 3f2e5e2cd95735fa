// The flags of Eclipser 2, so that its command lines work with `eclipser`.
#pragma once

#include <braid/framework/command_line.hpp>

namespace braid {

[[nodiscard]] Dialect eclipser_dialect();

}  // namespace braid
