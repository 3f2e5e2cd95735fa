// Atomic writes: a file is either complete or unchanged, even if the process dies or the disk
// fills.
#pragma once

#include <filesystem>
#include <stdexcept>

#include <braid/base/bytes.hpp>

namespace braid {

// The disk, a quota or the limit on a file's size has no more room.
class DiskFull : public std::runtime_error {
 public:
  DiskFull(const std::filesystem::path& folder, int error);

  [[nodiscard]] static bool is_meant_by(int error);
};

// The failure that a write has to survive. Flushing for a power cut costs ten to a thousand times
// as much as the write.
enum class Outlasts : bool { process, power_cut };

// These throw DiskFull, or else std::system_error.

// Writes `.draft` in `folder`, and renames it to `file`, which is relative to that.
void replace_file(const std::filesystem::path& folder, const std::filesystem::path& file,
                  ByteView contents, Outlasts outlasts = Outlasts::process);

// Adds to the end of a file that only this process writes.
void extend_file(const std::filesystem::path& file, ByteView contents);

// Waits until the disk has the folder's list of names.
void flush_folder(const std::filesystem::path& folder);

// Throws the exception that fits this `errno` from a write to the file.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, int error);

}  // namespace braid
