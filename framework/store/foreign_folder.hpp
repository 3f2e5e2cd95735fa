// Tells a campaign's directory, however damaged, from a folder that holds someone's own files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace braid::framework {

// Throws UsageError, having changed nothing, if the folder holds no campaign but something that one
// would overwrite or rename. `files` are those that parts write. With `queue_is_meant`, the user
// has asked to resume from the folder's queue.
void refuse_foreign_folder(const std::filesystem::path& folder, std::vector<std::string> files,
                           bool queue_is_meant);

}  // namespace braid::framework
