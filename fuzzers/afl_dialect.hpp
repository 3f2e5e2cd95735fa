// The flags and variables of afl-fuzz, so that its command lines work with `braid fuzz`.
#pragma once

#include <braid/framework/dialect.hpp>

namespace braid {

// `choose_emulator` is called for -Q. Without it, -Q is ignored.
[[nodiscard]] Dialect afl_dialect(const std::function<void()>& choose_emulator = {});

}  // namespace braid
