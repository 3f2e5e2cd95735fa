#include <braid/emulator/kernel/files/served_files.hpp>

#include <sys/ioctl.h>
#include <sys/sysmacros.h>

namespace braid::runtime {
namespace {

using Kind = OpenFile::Kind;

// Longer vectors and larger writes are left to the kernel, which has limits of its own.
constexpr std::uint64_t longest_vector = 64;
constexpr std::uint64_t largest_transfer = 1 << 30;

// O_LARGEFILE, which the kernel sets on every file and glibc defines as 0.
constexpr int large_file = 0100000;

bool is_stream(const OpenFile& file) {
  return file.kind != Kind::input && file.kind != Kind::cached;
}

// Calls transfer(buffer) for each part of an iovec array, until one falls short.
Answer each_buffer(Address vector, std::uint64_t count, auto&& transfer) {
  if (count > longest_vector ||
      !bridge_can_access(vector, 2 * count * bridge_word_size, PROT_READ)) {
    return std::nullopt;
  }
  Result total = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    const Buffer buffer = *load_buffer(vector, index);
    const Answer done = transfer(buffer);
    if (!done || failed(*done)) return total > 0 ? total : done;
    total += *done;
    if (static_cast<std::uint64_t>(*done) < buffer.size) break;
  }
  return total;
}

struct statx as_statx(const struct stat& file) {
  const auto moment = [](timespec time) {
    return statx_timestamp{time.tv_sec, static_cast<std::uint32_t>(time.tv_nsec), 0};
  };
  struct statx extended{};
  extended.stx_mask = STATX_BASIC_STATS;
  extended.stx_blksize = static_cast<std::uint32_t>(file.st_blksize);
  extended.stx_nlink = static_cast<std::uint32_t>(file.st_nlink);
  extended.stx_uid = file.st_uid;
  extended.stx_gid = file.st_gid;
  extended.stx_mode = static_cast<std::uint16_t>(file.st_mode);
  extended.stx_ino = file.st_ino;
  extended.stx_size = static_cast<std::uint64_t>(file.st_size);
  extended.stx_blocks = static_cast<std::uint64_t>(file.st_blocks);
  extended.stx_atime = moment(file.st_atim);
  extended.stx_mtime = moment(file.st_mtim);
  extended.stx_ctime = moment(file.st_ctim);
  extended.stx_rdev_major = major(file.st_rdev);
  extended.stx_rdev_minor = minor(file.st_rdev);
  extended.stx_dev_major = major(file.st_dev);
  extended.stx_dev_minor = minor(file.st_dev);
  return extended;
}

}  // namespace

Answer ServedFiles::answer(const Syscall& call, const Traits& traits) {
  if (traits.paths[0].path != Traits::no_arg) {
    return descriptors_.is_virtual() ? on_path(call, path_in(call, traits.paths[0])) : std::nullopt;
  }
  const int fd = call.int_arg(0);
  OpenFile* file = descriptors_.find(fd);
  if (file == nullptr) {
    const bool asks_if_open = call.number == SYS_close || call.number == SYS_fcntl;
    const bool known_closed = descriptors_.is_virtual() && fd < Descriptors::table_size;
    return asks_if_open && known_closed ? Answer(-EBADF) : std::nullopt;
  }
  const Answer transferred = file->kind == Kind::kernel ? std::nullopt : on_stream(call, *file);
  return transferred || !descriptors_.is_virtual() ? transferred : on_descriptor(call, *file);
}

Answer ServedFiles::on_stream(const Syscall& call, OpenFile& file) {
  const Buffer buffer{call.args[1], call.args[2]};
  auto offset = static_cast<std::int64_t>(call.args[3]);
  const auto read_vector = [&](std::int64_t& position) {
    return each_buffer(call.args[1], call.args[2],
                       [&](Buffer part) { return read(file, part, position); });
  };
  switch (call.number) {
    case SYS_read:
      return read(file, buffer, file.position);
    case SYS_pread64:
      return read(file, buffer, offset);
    case SYS_readv:
      return read_vector(file.position);
    case SYS_preadv:
      return read_vector(offset);
    case SYS_write:
      return write(file, buffer);
    case SYS_writev:
      return each_buffer(call.args[1], call.args[2],
                         [&](Buffer part) { return write(file, part); });
    case SYS_lseek:
      return seek(file, static_cast<std::int64_t>(call.args[1]), call.int_arg(2));
    case SYS_ioctl:
      return call.int_arg(1) == TCGETS || call.int_arg(1) == TIOCGWINSZ ? Answer(-ENOTTY)
                                                                        : std::nullopt;
    case SYS_fadvise64:
      return 0;
    default:
      return std::nullopt;
  }
}

Answer ServedFiles::on_descriptor(const Syscall& call, OpenFile& file) {
  const int fd = call.int_arg(0);
  const int target = call.int_arg(1);
  switch (call.number) {
    case SYS_close:
      descriptors_.close(fd);
      return 0;
    case SYS_dup:
      return descriptors_.duplicate(fd, 0, false);
    case SYS_dup2:
    case SYS_dup3:
      if (target < 0 || target >= Descriptors::table_size || target == fd) return std::nullopt;
      descriptors_.duplicate_onto(fd, target, call.number == SYS_dup3 && call.args[2] != 0);
      return target;
    case SYS_fcntl:
      return control(call, file);
    case SYS_fstat: {
      const CachedFile* behind = file_behind(file);
      return behind != nullptr ? describe(call, *behind) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

Answer ServedFiles::on_path(const Syscall& call, PathAt path) {
  if (path.name == nullptr) return std::nullopt;
  if (*path.name == '\0') {
    const OpenFile* open = descriptors_.find(path.directory);
    const CachedFile* behind = open != nullptr ? file_behind(*open) : nullptr;
    return behind != nullptr && allows_empty_path(call) ? describe(call, *behind) : std::nullopt;
  }

  const std::optional<int> flags = open_flags(call);
  if ((*path.name != '/' && path.directory != AT_FDCWD) || (flags.value_or(0) & O_CREAT) != 0) {
    return std::nullopt;
  }
  CachedFile* file = cache_.find(path.name);
  if (file == nullptr || (file->is_link && !follows_link(call, 0))) {
    return std::nullopt;
  }
  if (file->error != 0) return file->is_link ? std::nullopt : Answer(-file->error);
  if (flags) return open(*file, *flags);

  switch (call.number) {
    case SYS_readlink:
    case SYS_readlinkat:
      return -EINVAL;
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2: {
      const int mode = call.int_arg(call.number == SYS_access ? 1 : 2);
      return mode == F_OK || (mode == R_OK && file->is_input) ? Answer(0) : std::nullopt;
    }
    default:
      return describe(call, *file);
  }
}

Answer ServedFiles::read(OpenFile& file, Buffer buffer, std::int64_t& position) {
  if ((file.flags & O_ACCMODE) == O_WRONLY || position < 0) return std::nullopt;
  if (!buffer.in_user_space()) return -EFAULT;
  if (file.kind == Kind::random) return entropy_.fill(buffer.address, buffer.size);
  const ByteView contents = contents_of(file);
  const ByteView rest =
      contents.subspan(std::min(static_cast<std::size_t>(position), contents.size()));
  buffer.size = std::min(buffer.size, rest.size());
  const ByteView part = rest.first(buffer.accessible(PROT_WRITE));
  if ((part.empty() && buffer.size > 0) || !write_guest(buffer.address, part)) return -EFAULT;
  position += std::ssize(part);
  return std::ssize(part);
}

Answer ServedFiles::write(const OpenFile& file, Buffer buffer) {
  if (!is_stream(file) || (file.flags & O_ACCMODE) == O_RDONLY || buffer.size > largest_transfer) {
    return std::nullopt;
  }
  if (file.kind == Kind::errors) keep_error_output(buffer);
  return static_cast<Result>(buffer.size);
}

void ServedFiles::keep_error_output(Buffer buffer) {
  if (!bridge_can_access(buffer.address, buffer.size, PROT_READ)) return;
  control_.error_output.append(text_of({host_bytes(buffer.address), buffer.size}));
}

void ServedFiles::keep_error_output(const Syscall& call) {
  if (call.number == SYS_write) keep_error_output(Buffer{call.args[1], call.args[2]});
  if (call.number != SYS_writev) return;
  for (std::uint64_t index = 0; index < std::min(call.args[2], longest_vector); ++index) {
    if (const auto buffer = load_buffer(call.args[1], index)) keep_error_output(*buffer);
  }
}

Answer ServedFiles::seek(OpenFile& file, std::int64_t offset, int whence) const {
  if (is_stream(file)) return 0;
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return std::nullopt;
  const std::int64_t origin =
      whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? file.position : std::ssize(contents_of(file)));
  std::int64_t position = 0;
  if (__builtin_add_overflow(origin, offset, &position) || position < 0) return -EINVAL;
  // File systems differ in how far they let one seek, but all allow this far.
  if (position > std::int64_t{1} << 40) return std::nullopt;
  return file.position = position;
}

Answer ServedFiles::control(const Syscall& call, const OpenFile& file) {
  const int fd = call.int_arg(0);
  switch (call.int_arg(1)) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return descriptors_.duplicate(fd, call.int_arg(2), call.int_arg(1) == F_DUPFD_CLOEXEC);
    case F_GETFD:
      return descriptors_.close_on_exec(fd) ? FD_CLOEXEC : 0;
    case F_SETFD:
      descriptors_.close_on_exec(fd) = (call.int_arg(2) & FD_CLOEXEC) != 0;
      return 0;
    case F_GETFL:
      return (file.flags & ~(O_CLOEXEC | O_NOCTTY)) | large_file;
    default:
      return std::nullopt;
  }
}

Answer ServedFiles::open(CachedFile& file, int flags) {
  constexpr int harmless = O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW | large_file;
  if ((flags & ~harmless) != O_RDONLY || (!file.is_input && !cache_.load(file)))
    return std::nullopt;
  return descriptors_.open(
      {.kind = file.is_input ? Kind::input : Kind::cached, .flags = flags, .file = &file});
}

Answer ServedFiles::describe(const Syscall& call, const CachedFile& file) {
  const struct stat status = file.is_input ? input_.status() : file.status;
  const auto put = [&](Address address) {
    return bridge_put_stat(address, &status, call.narrow) ? 0 : -EFAULT;
  };
  switch (call.number) {
    case SYS_stat:
    case SYS_lstat:
    case SYS_fstat:
      return put(call.args[1]);
    case SYS_newfstatat:
      return put(call.args[2]);
    case SYS_statx:
      return store_guest(call.args[4], as_statx(status)) ? 0 : -EFAULT;
    default:
      return std::nullopt;
  }
}

const CachedFile* ServedFiles::file_behind(const OpenFile& file) {
  if (file.file != nullptr) return file.file;
  if (file.kind == Kind::input) return cache_.find(input_.path());
  return file.kind == Kind::discarded || file.kind == Kind::errors ? cache_.find("/dev/null")
                                                                   : nullptr;
}

ByteView ServedFiles::contents_of(const OpenFile& file) const {
  if (file.kind == Kind::input) return input_.contents();
  return file.kind == Kind::cached ? ByteView(*file.file->contents) : ByteView();
}

}  // namespace braid::runtime
