// Tells the abort that ends a sanitizer's report from any other.
#pragma once

#include <braid/binary/unwinding/unwinder.hpp>

namespace braid::detail {

// How many of an abort's innermost frames belong to a report, or 0 if there is none. `last_words`
// is the end of standard error. An input can forge it, so it counts only if the stack agrees.
[[nodiscard]] std::size_t frames_of_report(std::span<const binary::UnwoundFrame> frames,
                                           std::string_view last_words,
                                           binary::AddressSpace& space);

}  // namespace braid::detail
