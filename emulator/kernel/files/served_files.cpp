#include <braid/emulator/kernel/files/served_files.hpp>

#include <sys/ioctl.h>
#include <sys/sysmacros.h>

namespace braid::runtime {
namespace {

using Kind = OpenFile::Kind;

// Longer vectors and larger writes are left to the kernel, which has limits of its own.
constexpr std::uint64_t longest_vector = 64;
constexpr std::uint64_t largest_transfer = 1 << 30;
constexpr std::uint64_t most_unwritten = 1 << 20;

// O_LARGEFILE, which the kernel sets on every file and glibc defines as 0.
constexpr int large_file = 0100000;

bool is_stream(const OpenFile& file) {
  return file.kind != Kind::input && file.kind != Kind::cached && file.kind != Kind::log;
}

// Calls transfer(Buffer) for each of the call's buffers, until one falls short.
Answer transfer_each(const Syscall& call, auto&& transfer) {
  if (call.entry.buffer.holds == BufferArg::Holds::data) return transfer(call.buffer());
  const auto [vector, count] = call.buffer();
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

// It is in the guest's byte order.
struct statx as_statx(const struct stat& file) {
  const auto word = [](auto value) { return guest_order(static_cast<std::uint32_t>(value)); };
  const auto moment = [&](timespec time) {
    return statx_timestamp{guest_order(time.tv_sec), word(time.tv_nsec), 0};
  };
  struct statx extended{};
  extended.stx_mask = word(STATX_BASIC_STATS);
  extended.stx_blksize = word(file.st_blksize);
  extended.stx_nlink = word(file.st_nlink);
  extended.stx_uid = word(file.st_uid);
  extended.stx_gid = word(file.st_gid);
  extended.stx_mode = guest_order(static_cast<std::uint16_t>(file.st_mode));
  extended.stx_ino = guest_order(file.st_ino);
  extended.stx_size = guest_order(static_cast<std::uint64_t>(file.st_size));
  extended.stx_blocks = guest_order(static_cast<std::uint64_t>(file.st_blocks));
  extended.stx_atime = moment(file.st_atim);
  extended.stx_mtime = moment(file.st_mtim);
  extended.stx_ctime = moment(file.st_ctim);
  extended.stx_rdev_major = word(major(file.st_rdev));
  extended.stx_rdev_minor = word(minor(file.st_rdev));
  extended.stx_dev_major = word(major(file.st_dev));
  extended.stx_dev_minor = word(minor(file.st_dev));
  return extended;
}

Result put_stat(const Syscall& call, Address address, const struct stat& status) {
  return bridge_put_stat(address, &status, call.narrow) ? 0 : -EFAULT;
}

// In most calls on a path, this is the one that says what is wanted.
std::uint64_t arg_after_path(const Syscall& call) {
  return call.args[call.entry.paths[0].name + 1U];
}

}  // namespace

OpenFile* ServedFiles::served_file(const Syscall& call) {
  OpenFile* file = descriptors_.find(call.int_arg(0));
  const bool is_served =
      file != nullptr && file->kind != Kind::kernel && file->kind != Kind::object;
  return is_served ? file : nullptr;
}

OpenFile* ServedFiles::virtual_file(int fd) {
  return descriptors_.is_virtual() ? descriptors_.find(fd) : nullptr;
}

Answer ServedFiles::if_closed(int fd) const {
  return descriptors_.is_virtual() && fd < Descriptors::table_size ? Answer(-EBADF) : Answer();
}

Answer ServedFiles::read(const Syscall& call) {
  OpenFile* file = served_file(call);
  if (file == nullptr) return std::nullopt;
  const bool positioned = call.entry.offset != no_arg;
  auto offset = static_cast<std::int64_t>(positioned ? call.args[call.entry.offset] : 0);
  std::int64_t& position = positioned ? offset : file->position;
  return transfer_each(call, [&](Buffer part) { return read_part(*file, part, position); });
}

Answer ServedFiles::read_part(OpenFile& file, Buffer buffer, std::int64_t& position) {
  if ((file.flags & O_ACCMODE) == O_WRONLY || position < 0) return std::nullopt;
  if (!buffer.in_user_space()) return -EFAULT;
  if (file.kind == Kind::random) return entropy_.fill(buffer.address, buffer.size);
  const ByteView rest = contents_from(file, position);
  buffer.size = std::min(buffer.size, rest.size());
  const ByteView part = rest.first(buffer.accessible(PROT_WRITE));
  if ((part.empty() && buffer.size > 0) || !write_guest(buffer.address, part)) return -EFAULT;
  position += std::ssize(part);
  return std::ssize(part);
}

std::optional<ByteView> ServedFiles::take(int fd, std::int64_t* position, std::uint64_t most) {
  OpenFile* const file = virtual_file(fd);
  if (file == nullptr || file->kind != Kind::cached) return std::nullopt;
  if (position == nullptr) position = &file->position;
  if (*position < 0) return std::nullopt;
  const ByteView rest = contents_from(*file, *position);
  const ByteView part = rest.first(std::min(rest.size(), most));
  *position += std::ssize(part);
  return part;
}

Answer ServedFiles::write(const Syscall& call) {
  OpenFile* file = served_file(call);
  if (file != nullptr && file->kind == Kind::log) {
    std::uint64_t size = file->log->unwritten.size();
    call.each_buffer(most_unwritten, [&](Buffer part) { size += part.size; });
    if (size >= most_unwritten) return std::nullopt;
    return transfer_each(call, [&](Buffer part) { return append(*file, part); });
  }
  if (file == nullptr || !is_stream(*file) || (file->flags & O_ACCMODE) == O_RDONLY) {
    return std::nullopt;
  }
  const Answer written = transfer_each(call, [](Buffer part) {
    return part.size > largest_transfer ? Answer() : static_cast<Result>(part.size);
  });
  if (!written) return written;
  if (file->kind == Kind::errors ||
      (file->kind == Kind::output && call.int_arg(0) == STDERR_FILENO)) {
    keep_error_output(call);
  }
  if (is_kept(call.int_arg(0))) keep_output(call, file->kind);
  return written;
}

bool ServedFiles::is_kept(int fd) {
  const OpenFile* file = kept_output_ != nullptr ? descriptors_.find(fd) : nullptr;
  return file != nullptr && (file->kind == Kind::output || file->kind == Kind::errors);
}

void ServedFiles::keep_output(const Syscall& call, Kind kind) {
  protocol::KeptStream& stream = kind == Kind::output ? kept_output_->output : kept_output_->errors;
  call.each_buffer(UINT64_MAX, [&](Buffer part) {
    stream.append(text_of({host_bytes(part.address), part.accessible(PROT_READ)}));
  });
}

Answer ServedFiles::append(OpenFile& file, Buffer buffer) {
  const CachedFile* on_disk = cache_.find(file.file->host_path);
  if (on_disk == nullptr || !bridge_can_access(buffer.address, buffer.size, PROT_READ)) return {};
  Bytes& unwritten = file.log->unwritten;
  const std::uint8_t* const data = host_bytes(buffer.address);
  unwritten.insert(unwritten.end(), data, data + buffer.size);
  file.position = on_disk->status.st_size + std::ssize(unwritten);
  return static_cast<Result>(buffer.size);
}

void ServedFiles::keep_error_output(const Syscall& call) {
  call.each_buffer(UINT64_MAX, [&](Buffer part) {
    if (!bridge_can_access(part.address, part.size, PROT_READ)) return;
    channel_.control.error_output.append(text_of({host_bytes(part.address), part.size}));
  });
}

Answer ServedFiles::lseek(const Syscall& call) {
  OpenFile* file = served_file(call);
  if (file == nullptr) return std::nullopt;
  if (is_stream(*file)) return 0;
  const int whence = call.int_arg(2);
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return std::nullopt;
  std::int64_t end = std::ssize(contents_from(*file, 0));
  if (file->kind == Kind::log) {
    const std::optional<struct stat> status = status_of(call.int_arg(0));
    if (!status) return std::nullopt;
    end = status->st_size;
  }
  const std::int64_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? file->position : end);
  const auto offset = static_cast<std::int64_t>(call.args[1]);
  std::int64_t position = 0;
  if (__builtin_add_overflow(origin, offset, &position) || position < 0) return -EINVAL;
  // File systems differ in how far they let one seek, but all allow this far.
  if (position > std::int64_t{1} << 40) return std::nullopt;
  return file->position = position;
}

Answer ServedFiles::ioctl(const Syscall& call) {
  OpenFile* const file = descriptors_.find(call.int_arg(0));
  if (file == nullptr || file->kind == Kind::kernel) return std::nullopt;
  if (call.int_arg(1) == TCGETS || call.int_arg(1) == TIOCGWINSZ) return -ENOTTY;
  if (call.int_arg(1) != FIONBIO || file->kind != Kind::object) return std::nullopt;
  const std::optional<int> is_on = load_guest<int>(call.args[2]);
  if (!is_on) return -EFAULT;
  return set_flags(*file, (file->flags & ~O_NONBLOCK) | (*is_on != 0 ? O_NONBLOCK : 0));
}

// The caller takes the descriptor out of the table, whoever has closed it.
Answer ServedFiles::close(const Syscall& call) {
  return virtual_file(call.int_arg(0)) != nullptr ? 0 : if_closed(call.int_arg(0));
}

Answer ServedFiles::dup(const Syscall& call) {
  const int fd = call.int_arg(0);
  return virtual_file(fd) != nullptr ? descriptors_.duplicate(fd, 0, false) : Answer();
}

Answer ServedFiles::dup2(const Syscall& call) {
  const int fd = call.int_arg(0);
  const int target = call.int_arg(1);
  if (virtual_file(fd) == nullptr || target < 0 || target >= Descriptors::table_size ||
      target == fd) {
    return std::nullopt;
  }
  descriptors_.duplicate_onto(fd, target, call.open_flags() != 0);
  return target;
}

Answer ServedFiles::fcntl(const Syscall& call) {
  const int fd = call.int_arg(0);
  OpenFile* file = virtual_file(fd);
  if (file == nullptr) return if_closed(fd);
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
      if (may_share_new_flags(*file)) return std::nullopt;
      return (file->flags & ~(O_CLOEXEC | O_NOCTTY)) |
             (file->kind == Kind::object ? 0 : large_file);
    case F_SETFL:
      return set_flags(*file, call.int_arg(2));
    default:
      return std::nullopt;
  }
}

// Programs with an event loop make their streams non-blocking, which means nothing to these files.
Answer ServedFiles::set_flags(OpenFile& file, int flags) {
  constexpr int ignored = O_ACCMODE | O_CLOEXEC | O_NOCTTY | large_file;
  if (file.kind == Kind::kernel || file.kind == Kind::log || may_share_new_flags(file) ||
      ((flags ^ file.flags) & ~(O_NONBLOCK | ignored)) != 0) {
    return std::nullopt;
  }
  file.flags = (file.flags & ~O_NONBLOCK) | (flags & O_NONBLOCK);
  if (file.original >= 0) new_flags_ = {file.original, file.flags};
  return 0;
}

// Only the kernel knows which of the snapshot's descriptors are duplicates of one another.
bool ServedFiles::may_share_new_flags(const OpenFile& file) const {
  return new_flags_ && file.original >= 0 && file.original != new_flags_->original;
}

void ServedFiles::make_flags_real() const {
  if (new_flags_) ::fcntl(new_flags_->original, F_SETFL, new_flags_->flags);
}

Answer ServedFiles::fstat(const Syscall& call) {
  const std::optional<struct stat> status = status_of(call.int_arg(0));
  return status ? put_stat(call, call.args[1], *status) : Answer();
}

// Opening a terminal's master makes a name for its slave.
bool ServedFiles::cache_holds_for(std::string_view path) const {
  return descriptors_.is_virtual() ||
         (files_unchanged_() && !descriptors_.logs_are_real() && path.find("/pts") == path.npos);
}

Answer ServedFiles::on_path(const Syscall& call, auto&& answer) {
  const PathAt path = call.path();
  if (path.name == nullptr || *path.name == '\0' || !cache_holds_for(path.name) ||
      (*path.name != '/' && path.directory != AT_FDCWD) || (call.open_flags() & O_CREAT) != 0) {
    return std::nullopt;
  }
  CachedFile* file = cache_.find(path.name);
  if (file == nullptr || (file->is_link && (file->error != 0 || !call.follows_link())) ||
      descriptors_.may_be_unwritten(*file)) {
    return std::nullopt;
  }
  return file->error != 0 ? Answer(-file->error) : answer(*file);
}

Answer ServedFiles::on_status(const Syscall& call, auto&& put) {
  const PathAt path = call.path();
  const bool is_by_name = path.name == nullptr || *path.name != '\0' || !call.allows_empty_path();
  if (is_by_name) {
    const Answer answer =
        on_path(call, [&](const CachedFile& file) { return put(status_of(file)); });
    if (answer || descriptors_.is_virtual()) return answer;
  }
  if (!descriptors_.is_virtual()) {
    const int flags =
        (call.follows_link() ? 0 : AT_SYMLINK_NOFOLLOW) | (call.at_flags() & AT_EMPTY_PATH);
    const std::optional<struct stat> status = real_status(path, flags);
    return status ? put(*status) : Answer();
  }
  const std::optional<struct stat> status = status_of(path.directory);
  return status ? put(*status) : Answer();
}

Answer ServedFiles::look_up(const Syscall& call) {
  return on_path(call, [](const CachedFile& /*file*/) { return Answer(); });
}

Answer ServedFiles::open(const Syscall& call) {
  constexpr int harmless = O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW | large_file;
  const int flags = call.open_flags();
  return on_path(call, [&](CachedFile& file) {
    if (!descriptors_.is_virtual() || (flags & ~harmless) != O_RDONLY ||
        (!file.is_input && !cache_.load(file))) {
      return Answer();
    }
    return descriptors_.open(
        {.kind = file.is_input ? Kind::input : Kind::cached, .flags = flags, .file = &file});
  });
}

Answer ServedFiles::stat(const Syscall& call) {
  return on_status(call, [&](const struct stat& status) {
    return put_stat(call, arg_after_path(call), status);
  });
}

Answer ServedFiles::statx(const Syscall& call) {
  return on_status(call, [&](const struct stat& status) {
    return write_guest(call.args[4], bytes_in(as_statx(status))) ? 0 : -EFAULT;
  });
}

Answer ServedFiles::access(const Syscall& call) {
  const auto mode = static_cast<int>(arg_after_path(call));
  return on_path(call, [&](const CachedFile& file) {
    return mode == F_OK || (mode == R_OK && file.is_input) ? Answer(0) : Answer();
  });
}

// A link is never served, so whatever is found is not one.
Answer ServedFiles::readlink(const Syscall& call) {
  return on_path(call, [](const CachedFile& /*file*/) { return -EINVAL; });
}

std::optional<struct stat> ServedFiles::status_of(int fd) {
  if (!descriptors_.is_virtual())
    return fd >= 0 ? real_status({fd, ""}, AT_EMPTY_PATH) : std::nullopt;
  const OpenFile* open = virtual_file(fd);
  if (open == nullptr) return std::nullopt;
  const CachedFile* file = open->file;
  if (file == nullptr && open->kind == Kind::input) file = cache_.find(input_.path());
  if (open->kind == Kind::discarded || open->kind == Kind::errors || open->kind == Kind::output)
    file = cache_.find("/dev/null");
  if (open->kind == Kind::log) file = cache_.find(open->file->host_path);
  if (file == nullptr) return std::nullopt;
  struct stat status = status_of(*file);
  if (open->kind == Kind::log) status.st_size += std::ssize(open->log->unwritten);
  return status;
}

// Only the input's is in need of an answer.
std::optional<struct stat> ServedFiles::real_status(PathAt path, int flags) {
  struct stat file{};
  if (path.name == nullptr || fstatat(path.directory, path.name, &file, flags) != 0) return {};
  return input_.disguise(file) ? std::optional(file) : std::nullopt;
}

struct stat ServedFiles::status_of(const CachedFile& file) {
  return file.is_input ? input_.status() : file.status;
}

ByteView ServedFiles::contents_from(const OpenFile& file, std::int64_t position) const {
  ByteView all = file.kind == Kind::input ? input_.contents() : ByteView();
  if (file.kind == Kind::cached) all = *file.file->contents;
  return all.subspan(std::min(static_cast<std::size_t>(position), all.size()));
}

}  // namespace braid::runtime
