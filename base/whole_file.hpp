// Writing that leaves a file whole or as it was, whatever befalls the process or the disk.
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

// What a file has to outlast. Waiting for the disk costs ten to a thousand times the writing.
enum class Outlasts : bool { process, power_cut };

// These throw DiskFull, or else std::system_error.

// Writes `.draft` in `folder`, and renames it to `file`, which is relative to that.
void replace_file(const std::filesystem::path& folder, const std::filesystem::path& file,
                  ByteView contents, Outlasts outlasts = Outlasts::process);

// Adds to the end of a file that only this process writes.
void extend_file(const std::filesystem::path& file, ByteView contents);

// Waits until the disk has the folder's list of names.
void flush_folder(const std::filesystem::path& folder);

// Throws for the `errno` of a write to this file.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, int error);

}  // namespace braid
