// When a real file or folder is copied into the overlay, what the process has open of it moves too.
// Otherwise a reader would not see what is written to the copy.
#pragma once

#include <string>

#include <braid/emulator/kernel/files/descriptors.hpp>

namespace braid::runtime {

// Moves the descriptors, the shared mappings and the working directory that are at or under `real`.
// Both paths are absolute and without links.
void follow_copy(const std::string& real, const std::string& copy, const Descriptors& descriptors);

}  // namespace braid::runtime
