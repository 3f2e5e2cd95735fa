// The guest's descriptors.
//
// A run starts with them virtual: opening, reading and closing change only this table. At the first
// call that needs the kernel, the table is made real, and stays so until the restore. Copies of the
// snapshot's descriptors, which the guest cannot use, are what that restores from.
#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <map>

#include <braid/emulator/kernel/files/file_cache.hpp>
#include <braid/emulator/kernel/private/private_object.hpp>

namespace braid::runtime {

// A file in the scratch directory that was open only for appending at the snapshot. Few runs read a
// log back, so what they append stays here until the table is made real.
struct Log {
  CachedFile file;
  Bytes unwritten;
};

// If standard output is to be kept, it is /dev/null with this flag. So it is known wherever a shell
// has moved it, and in any program.
inline constexpr int marks_output = O_DSYNC;

// What one or more descriptors share.
struct OpenFile {
  enum class Kind : std::uint8_t {
    kernel,  // Only the kernel can use it.
    input,
    cached,
    discarded,  // /dev/null, or a real log that was open at the snapshot.
    errors,     // Standard error: also discarded, but its start and end are kept.
    output,     // Standard output, if an observer wants it.
    random,     // /dev/urandom.
    log,
    object,  // A pipe, a socket, an eventfd or an epoll set (kernel/private/).
  };

  Kind kind = Kind::kernel;
  int flags = 0;
  std::int64_t position = 0;
  const CachedFile* file = nullptr;  // Null for one that was open at the snapshot, except a log.
  int original = -1;                 // In that case, a descriptor of it then.
  Log* log = nullptr;
  std::size_t object = 0;
  std::size_t end = 0;  // Of the object.
  // What poll says of one of the kernel's, if only the guest's own calls could change that.
  std::optional<short> lasting_events{};
};

// Whether a file that is opened so can only be appended to.
constexpr bool opens_log(int flags) {
  return (flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_EXCL)) == (O_WRONLY | O_APPEND);
}

// Whether a descriptor may get ready with no help from the guest, as a terminal or a named pipe
// may. A socket can if the guest `has_connections`, and so can an epoll set, which may hold one.
[[nodiscard]] bool depends_on_others(int fd, bool has_connections);

// Those of this process, in ascending order.
[[nodiscard]] std::vector<int> open_descriptors();

class Descriptors {
 public:
  // Higher numbers are left to the kernel.
  static constexpr int table_size = 128;

  // Finds out what is open now.
  void survey(const InputFile& input, bool discard_output);

  void take_snapshot(const InputFile& input, bool discard_output, std::string_view scratch);
  // Adds to the snapshot what the placeholder under that descriptor stands for.
  void describe(const PrivateHandle& handle);
  void start_run() { virtual_ = true; }
  void restore();

  // Puts back what the snapshot's descriptors share with other processes: positions, flags, locks
  // and owners.
  void rewind_originals() const;

  [[nodiscard]] bool is_virtual() const { return virtual_; }
  void make_real();

  // Whether the run may have changed a log on the disk.
  [[nodiscard]] bool logs_are_real() const { return !virtual_ && !logs_.empty(); }

  // Whether the file could be a log that lacks some of its contents.
  [[nodiscard]] bool may_be_unwritten(const CachedFile& file) const;

  // Whether a file of the scratch directory that the snapshot has open is no longer at its path.
  // Logs and the input do not count, since they are opened again.
  [[nodiscard]] bool has_lost_file() const;

  // Closes all that the guest has, in a real table.
  void close_all();

  // For a run that will not be restored.
  void close_copies();
  [[nodiscard]] bool is_copy(int fd) const { return fd >= first_copy_ && fd < end_of_copies_; }

  // Null if it is closed. While the table is real, also if only the kernel knows.
  [[nodiscard]] OpenFile* find(int fd);
  [[nodiscard]] bool& close_on_exec(int fd) { return slot(fd).close_on_exec; }
  [[nodiscard]] bool has_duplicate(int fd);

  // The changes to a virtual table. Nothing if it has no room.
  [[nodiscard]] Answer open(const OpenFile& file);
  [[nodiscard]] Answer duplicate(int fd, int lowest, bool close_on_exec);
  void duplicate_onto(int fd, int target, bool close_on_exec);
  void close(int fd);

  // Follows a real table: `fd` is now of this kind.
  void note(int fd, OpenFile::Kind kind);

 private:
  static constexpr std::uint8_t closed = 0xff;

  struct Slot {
    std::uint8_t file = closed;
    bool close_on_exec = false;

    friend bool operator==(Slot, Slot) = default;
  };

  struct Table {
    std::array<Slot, table_size> slots;
    std::vector<OpenFile> files;
  };

  struct Original {
    int fd;
    bool close_on_exec;
    int flags;
    off_t position;  // Negative if it has none.
    f_owner_ex owner{};
    int signal = 0;
    std::string scratch_path{};  // Empty for a file that is elsewhere.
    int whole_lock = LOCK_UN;    // As flock takes it.
    std::vector<struct flock> range_locks{};

    // Of a file that has no name, so that the restore of the scratch directory misses it.
    std::optional<Bytes> contents{};

    void note_contents();
    void note_locks();
  };

  [[nodiscard]] Slot& slot(int fd) { return table_.slots[static_cast<std::size_t>(fd)]; }
  [[nodiscard]] int lowest_closed(int lowest);
  [[nodiscard]] std::size_t unused_file() const;
  [[nodiscard]] int copy_of(int original) const;
  [[nodiscard]] Log* log_for(const Original& original, std::string_view scratch);
  void mend(const Original& original) const;
  void make_slot_real(int fd);

  Table table_;
  Table at_snapshot_;
  std::vector<Original> originals_;
  std::map<std::string, Log> logs_;  // By path.
  int first_copy_ = 0;
  int end_of_copies_ = 0;
  bool virtual_ = false;
};

}  // namespace braid::runtime
