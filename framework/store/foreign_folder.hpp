// Tells a campaign's directory, however damaged, from a folder that holds someone's own files.
#pragma once

#include <filesystem>

namespace braid::framework {

// Throws UsageError, having changed nothing, if the folder holds no campaign but something that one
// would overwrite or rename. With `queue_is_meant`, the user has asked to resume from its queue.
void refuse_foreign_folder(const std::filesystem::path& folder, bool queue_is_meant);

}  // namespace braid::framework
