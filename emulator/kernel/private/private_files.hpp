// The pipes, sockets, eventfds and epoll sets that the guest has made before the snapshot.
//
// Runs cannot share the host's objects, because each would see what the last had left in them. So
// the snapshot describes them and closes them. A run uses the descriptions for as long as it can
// (virtual_objects.hpp), and then makes the objects again.
//
// A pipe may be open in several processes of the snapshot. Its placeholders are then paths to it,
// which keep none of its ends open, and through which each process opens its own ends again. A
// socket or an eventfd is made by the first process that has it. For the others its placeholder is
// a *mailbox*, a socket through which that process sends them the new one.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/emulator/kernel/private/private_object.hpp>
#include <braid/emulator/protocol/process_table.hpp>

namespace braid::runtime {

class Sockets;

// It tells one eventfd from another, although they all have one inode. Nothing for any other file.
[[nodiscard]] std::optional<std::uint64_t> eventfd_id(int fd);

// What cannot be learnt from a descriptor. It is plain data, so that it survives execve.
class FileOrigins {
 public:
  FileOrigins();

  // The first process's standard streams may be pipes to the fuzzer.
  [[nodiscard]] bool is_inherited(int fd) const;

 private:
  std::array<ino_t, 3> inherited_{};
};

// Nor does a descriptor tell which socket is its other end. Only so many pairs can be recorded.
class SocketPairs {
 public:
  explicit SocketPairs(protocol::ProcessTable& table) : table_(table) {}

  [[nodiscard]] bool is_full() const { return table_.pair_count >= table_.socket_pairs.size(); }
  void add(std::array<int, 2> descriptors);
  [[nodiscard]] const std::array<ino_t, 2>* with(int fd) const;

 private:
  protocol::ProcessTable& table_;
};

class PrivateFiles {
 public:
  // Finds those among the descriptors.
  void describe(std::span<const int> descriptors, const FileOrigins& origins,
                const SocketPairs& pairs);

  // Both are for a snapshot of several processes. The first is false if the table is full, and the
  // second if some other descriptor keeps state, as a terminal does.
  [[nodiscard]] bool share(protocol::ProcessTable& table);
  [[nodiscard]] bool covers(std::span<const int> descriptors, const FileOrigins& origins) const;

  // Takes their contents, and leaves placeholders under their numbers.
  void put_away();

  // As they were at the snapshot.
  [[nodiscard]] const std::vector<PrivateObject>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<PrivateHandle>& handles() const { return handles_; }

  // Puts new objects like these under the descriptors, all of which must be open. In a snapshot of
  // several processes, the objects have to be the snapshot's own.
  void make_again(std::span<const PrivateObject> objects, std::span<const PrivateHandle> handles,
                  Sockets& sockets) const;

 private:
  // What tells an object from others, here and in the snapshot's other processes.
  struct Sharing {
    ino_t inode = 0;               // For a socket pair, that of its first end.
    std::uint64_t claimed_as = 0;  // Its name among the processes.
    UniqueFd mailbox{};            // Only until it has become the placeholder.
    bool is_sent = false;          // By another process.
  };

  void describe(int fd, const FileOrigins& origins, const SocketPairs& pairs);
  [[nodiscard]] std::size_t object_for(int fd, ObjectKind kind, ino_t inode);
  [[nodiscard]] bool has(int fd) const;

  [[nodiscard]] int placeholder_of(std::size_t index) const;
  [[nodiscard]] std::array<int, 2> shared_ends_of(std::size_t index, Sockets& sockets) const;

  const protocol::ProcessTable* shared_ = nullptr;  // Null if the snapshot has one process.
  std::vector<PrivateObject> objects_;
  std::vector<Sharing> sharing_;  // One for each object.
  std::vector<PrivateHandle> handles_;
};

}  // namespace braid::runtime
