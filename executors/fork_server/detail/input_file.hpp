// The file from which a native program reads its input, by name or as standard input.
#pragma once

#include <sys/stat.h>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

class InputFileWriter {
 public:
  InputFileWriter(std::filesystem::path path, const Target& target);

  // The target may have changed, replaced or removed the file since the last call.
  void write(ByteView input);

  // The descriptor for the target's standard input, or -1. The target shares its offset, which
  // `write` rewinds.
  [[nodiscard]] int reader() const { return reader_.get(); }

  // Starts to watch for a target that opens or reads the file.
  void watch();

  // Whether the target has done so, as far as can be told. This ends the watch.
  [[nodiscard]] bool was_read();

 private:
  void create();
  void check(bool succeeded) const;

  std::filesystem::path path_;
  bool is_fixed_;
  UniqueFd writer_;
  UniqueFd reader_;
  UniqueFd events_;
  struct stat created_{};
  std::size_t size_ = 0;
};

}  // namespace braid::detail
