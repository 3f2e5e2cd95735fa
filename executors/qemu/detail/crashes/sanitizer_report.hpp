// Tells the abort that ends a sanitizer's report from any other.
#pragma once

#include <braid/executors/qemu/detail/crashes/unwinder.hpp>

namespace braid::detail {

// How many of an abort's innermost frames are those of a report: 0 if it is none. An input can
// forge `last_words`, so they count only where the stack bears them out.
[[nodiscard]] std::size_t frames_of_report(std::span<const UnwoundFrame> frames,
                                           std::string_view last_words, CodeLayout& layout);

}  // namespace braid::detail
