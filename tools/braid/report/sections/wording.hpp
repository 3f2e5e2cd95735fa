// How the page writes numbers, names and bytes.
#pragma once

#include <string>
#include <vector>

#include <braid/base/bytes.hpp>

#include "page/html.hpp"

namespace braid::report {

// "1,234".
[[nodiscard]] std::string whole(double number);
// "12.5%". Only none is "0%", and only all is "100%".
[[nodiscard]] std::string percentage(double part, double all);
// "812 bytes", "14.2 KiB".
[[nodiscard]] std::string size_text(std::uint64_t bytes);
// "4, 8–23 and 40", from ascending numbers. After `most` ranges it says how many are left.
[[nodiscard]] std::string stretches_text(const std::vector<std::size_t>& offsets, std::size_t most);
// A C++ function's name can fill a page.
[[nodiscard]] std::string shortened(const std::string& name);

[[nodiscard]] page::Html muted(const page::Html& content);
// At the right end of the summary of a folded block.
[[nodiscard]] page::Html aside(const page::Html& content);
// A bar, and the percentage.
[[nodiscard]] page::Html share(double part, double all);
// The first rows that hold one of these ascending offsets, which are marked.
[[nodiscard]] page::Html hex_dump(ByteView bytes, const std::vector<std::size_t>& marked);

}  // namespace braid::report
