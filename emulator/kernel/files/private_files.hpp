// The pipes, socket pairs, eventfds and epoll sets that the guest has made before the snapshot.
//
// Runs cannot share the host's objects, because each would see what the last had left in them. So
// the snapshot describes them and closes them, and a run that needs them makes them again.
//
// A pipe may be open in several processes of the snapshot. Its placeholders are then paths to it,
// which keep none of its ends open, and through which each process opens its own ends again.
#pragma once

#include <sys/epoll.h>
#include <sys/types.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::runtime {

class ProcessTree;

// It tells one eventfd from another, although they all have one inode. Nothing for any other file.
[[nodiscard]] std::optional<std::uint64_t> eventfd_id(int fd);

// What cannot be learnt from a descriptor. It is plain data, so that it survives execve.
class FileOrigins {
 public:
  FileOrigins();

  // The first process's standard streams may be pipes to the fuzzer.
  [[nodiscard]] bool is_inherited(int fd) const;

  // Only so many socket pairs can be recorded.
  [[nodiscard]] bool is_full() const { return pair_count_ == pairs_.size(); }
  void note_socket_pair(std::array<int, 2> descriptors);
  [[nodiscard]] const std::array<ino_t, 2>* pair_with(int fd) const;

 private:
  std::array<ino_t, 3> inherited_{};
  std::array<std::array<ino_t, 2>, 16> pairs_{};
  std::size_t pair_count_ = 0;
};

class PrivateFiles {
 public:
  // Finds those among the descriptors.
  void describe(std::span<const int> descriptors, const FileOrigins& origins);

  // For a snapshot of several processes. False if they share more than pipes and ordinary files.
  [[nodiscard]] bool share(std::span<const int> descriptors, const FileOrigins& origins,
                           const ProcessTree& tree);

  // Takes their contents, and leaves placeholders under their numbers.
  void put_away();

  // Replaces the placeholders.
  void make_again() const;

  [[nodiscard]] bool empty() const { return handles_.empty(); }
  [[nodiscard]] bool has(int fd) const;

 private:
  struct Watch {
    int fd;
    epoll_event event;
    bool is_spent = false;  // It is edge-triggered or one-shot, and has nothing left to report.
  };

  struct Object {
    enum class Kind : std::uint8_t { pipe, socket_pair, event, epoll };

    Kind kind;
    ino_t inode = 0;  // For a socket pair, that of its first end.
    int setting = 0;  // A pipe's capacity, a socket's type, or an eventfd's flags.
    std::array<std::vector<Bytes>, 2> unread{};  // At each end.
    std::vector<Watch> watched{};
  };

  struct Handle {
    int fd;
    std::size_t object;
    std::size_t end;
    int flags;
    bool close_on_exec;
  };

  void describe(int fd, const FileOrigins& origins);
  [[nodiscard]] std::size_t object_for(int fd, Object::Kind kind, ino_t inode);
  static void describe_contents(int fd, Object& object, std::size_t end);
  void describe_watches(int fd, std::vector<Watch>& watched) const;
  static void add_spent_watches(int fd, std::span<const Watch> watched);
  [[nodiscard]] static std::array<int, 2> make(const Object& object);

  [[nodiscard]] std::array<int, 2> reopen(std::size_t pipe) const;

  bool shares_pipes_ = false;
  std::vector<Object> objects_;
  std::vector<Handle> handles_;
};

}  // namespace braid::runtime
