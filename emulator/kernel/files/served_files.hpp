// Answers calls on files without the kernel. Whatever is in any doubt gets no answer.
#pragma once

#include <braid/emulator/kernel/entropy.hpp>
#include <braid/emulator/kernel/files/descriptors.hpp>

namespace braid::runtime {

class ServedFiles {
 public:
  ServedFiles(Descriptors& descriptors, InputFile& input, FileCache& cache, Entropy& entropy,
              protocol::Control& control)
      : descriptors_(descriptors),
        input_(input),
        cache_(cache),
        entropy_(entropy),
        control_(control) {}

  [[nodiscard]] Answer answer(const Syscall& call, const Traits& traits);

  // For a call on standard error that the kernel is to make, because the output is shown.
  void keep_error_output(const Syscall& call);

 private:
  void keep_error_output(Buffer buffer);
  [[nodiscard]] Answer on_stream(const Syscall& call, OpenFile& file);
  [[nodiscard]] Answer on_descriptor(const Syscall& call, OpenFile& file);
  [[nodiscard]] Answer on_path(const Syscall& call, PathAt path);

  [[nodiscard]] Answer read(OpenFile& file, Buffer buffer, std::int64_t& position);
  [[nodiscard]] Answer write(const OpenFile& file, Buffer buffer);
  [[nodiscard]] Answer seek(OpenFile& file, std::int64_t offset, int whence) const;
  [[nodiscard]] Answer control(const Syscall& call, const OpenFile& file);
  [[nodiscard]] Answer open(CachedFile& file, int flags);
  [[nodiscard]] Answer describe(const Syscall& call, const CachedFile& file);
  [[nodiscard]] const CachedFile* file_behind(const OpenFile& file);
  [[nodiscard]] ByteView contents_of(const OpenFile& file) const;

  Descriptors& descriptors_;
  InputFile& input_;
  FileCache& cache_;
  Entropy& entropy_;
  protocol::Control& control_;
};

}  // namespace braid::runtime
