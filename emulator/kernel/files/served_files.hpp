// Answers calls on files without the host's kernel. Whatever is in any doubt gets no answer.
#pragma once

#include <functional>

#include <braid/emulator/kernel/entropy.hpp>
#include <braid/emulator/kernel/files/descriptors.hpp>

namespace braid::runtime {

class ServedFiles {
 public:
  // `files_unchanged` says whether every path still means what it did at the snapshot.
  ServedFiles(Descriptors& descriptors, InputFile& input, FileCache& cache, Entropy& entropy,
              protocol::Channel& channel, std::function<bool()> files_unchanged)
      : descriptors_(descriptors),
        input_(input),
        cache_(cache),
        entropy_(entropy),
        channel_(channel),
        files_unchanged_(std::move(files_unchanged)) {}

  // Calls on a descriptor's file.
  Answer read(const Syscall& call);
  Answer write(const Syscall& call);
  Answer lseek(const Syscall& call);
  Answer ioctl(const Syscall& call);
  Answer fadvise(const Syscall& call) {
    return served_file(call) != nullptr ? Answer(0) : Answer();
  }

  // Calls on the table of descriptors, which are answered only while that is virtual. The
  // exception, here and below, is the status of the input.
  Answer close(const Syscall& call);
  Answer dup(const Syscall& call);
  Answer dup2(const Syscall& call);
  Answer fcntl(const Syscall& call);
  Answer fstat(const Syscall& call);

  // Calls on a path, which are answered until the run changes a file. `look_up` answers any of them
  // if the path leads nowhere.
  Answer look_up(const Syscall& call);
  Answer open(const Syscall& call);
  Answer stat(const Syscall& call);
  Answer statx(const Syscall& call);
  Answer access(const Syscall& call);
  Answer readlink(const Syscall& call);

  // Reads a cached file for sendfile, at `position` unless that is null, and moves on.
  [[nodiscard]] std::optional<ByteView> take(int fd, std::int64_t* position, std::uint64_t most);

  // For a write to standard error, whoever makes it.
  void keep_error_output(const Syscall& call);

  // From now on, both standard streams are kept there.
  void keep_output_in(protocol::Extras& extras) { kept_output_ = &extras; }
  [[nodiscard]] bool is_kept(int fd);

  void start_run() { new_flags_.reset(); }
  // Just before the table is made real.
  void make_flags_real() const;

 private:
  // What the run has given to one of the snapshot's descriptors.
  struct NewFlags {
    int original;
    int flags;
  };

  // Of the call's first argument. Null if the call cannot be answered.
  [[nodiscard]] OpenFile* served_file(const Syscall& call);
  [[nodiscard]] OpenFile* virtual_file(int fd);
  [[nodiscard]] Answer if_closed(int fd) const;

  [[nodiscard]] bool cache_holds_for(std::string_view path) const;
  // Gives the path's error if it has one, and otherwise what answer(CachedFile&) does.
  [[nodiscard]] Answer on_path(const Syscall& call, auto&& answer);
  // Gives what put(struct stat) does, for the call's path or its descriptor.
  [[nodiscard]] Answer on_status(const Syscall& call, auto&& put);

  [[nodiscard]] Answer set_flags(OpenFile& file, int flags);
  [[nodiscard]] bool may_share_new_flags(const OpenFile& file) const;
  [[nodiscard]] Answer read_part(OpenFile& file, Buffer buffer, std::int64_t& position);
  void keep_output(const Syscall& call, OpenFile::Kind kind);
  [[nodiscard]] Answer append(OpenFile& file, Buffer buffer);
  [[nodiscard]] std::optional<struct stat> status_of(int fd);
  [[nodiscard]] std::optional<struct stat> real_status(PathAt path, int flags);
  [[nodiscard]] struct stat status_of(const CachedFile& file);
  [[nodiscard]] ByteView contents_from(const OpenFile& file, std::int64_t position) const;

  Descriptors& descriptors_;
  InputFile& input_;
  FileCache& cache_;
  Entropy& entropy_;
  protocol::Channel& channel_;
  protocol::Extras* kept_output_ = nullptr;
  std::function<bool()> files_unchanged_;
  std::optional<NewFlags> new_flags_;
};

}  // namespace braid::runtime
