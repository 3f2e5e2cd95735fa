// Finds the inputs that a user names with -i.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid {

struct InputFile {
  std::filesystem::path path;
  std::string name;  // Relative to the folder that was named.
  // Set for an input that is no file of its own, such as a conversation in a packet capture.
  std::optional<Bytes> contents{};

  // Throws as read_file does.
  [[nodiscard]] Bytes read(std::size_t max_size) const;
};

// The file itself, or the files in the folder and its sub-folders, in name order. Names that start
// with a dot are left out, and so are a queue's placeholders. Throws UsageError if `source` cannot
// be read.
[[nodiscard]] std::vector<InputFile> list_input_files(const std::filesystem::path& source);

// The extension, without its dot, that most of the files have. Empty if most have none.
[[nodiscard]] std::string usual_extension(const std::vector<InputFile>& files);

}  // namespace braid
