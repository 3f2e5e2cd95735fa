// Lists and removes folders that a target has filled. They may be nested deeper than PATH_MAX
// allows, or be unreadable to their owner. No link is followed.
#pragma once

#include <fcntl.h>

#include <string>
#include <vector>

namespace braid {

// The names in a folder, without "." and "..". Empty if it cannot be read.
[[nodiscard]] std::vector<std::string> names_in(const std::string& folder, int parent = AT_FDCWD);

// Removes a file, or a folder with all that it holds, as far as that can be done.
void remove_tree(const std::string& path);

}  // namespace braid
