#include <braid/emulator/kernel/private/private_files.hpp>

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cinttypes>
#include <fstream>
#include <system_error>

#include <braid/base/files.hpp>
#include <braid/emulator/kernel/sockets/sockets.hpp>

namespace braid::runtime {
namespace {

ino_t inode_of(int fd) {
  struct stat file{};
  return fstat(fd, &file) == 0 ? file.st_ino : 0;
}

// All eventfds and epoll sets have one inode, but only duplicates share their flags.
bool are_duplicates(int one, int other) {
  const int flags = fcntl(one, F_GETFL);
  const int others = fcntl(other, F_GETFL);
  fcntl(one, F_SETFL, flags ^ O_NONBLOCK);
  const bool followed = fcntl(other, F_GETFL) != others;
  fcntl(one, F_SETFL, flags);
  return followed;
}

// Each read gives one message, or a part of a stream.
std::vector<Bytes> drain(int fd) {
  std::vector<Bytes> messages;
  Bytes buffer(1 << 18);
  const int flags = fcntl(fd, F_GETFL);
  fcntl(fd, F_SETFL, O_NONBLOCK);
  for (ssize_t size = 0; (size = read(fd, buffer.data(), buffer.size())) > 0;) {
    messages.emplace_back(buffer.begin(), buffer.begin() + size);
  }
  fcntl(fd, F_SETFL, flags);
  return messages;
}

int open_again(int fd, int flags) {
  return open(("/proc/self/fd/" + std::to_string(fd)).c_str(), flags);
}

// No socket of the model has this number.
constexpr std::uint32_t mailbox_number = UINT32_MAX;

// A run that was cut short may have left older ones there.
std::array<int, 2> collect(int mailbox) {
  std::array ends = {-1, -1};
  while (const auto ring = doorbell::answer(mailbox, doorbell::Take::remove)) {
    const int old = std::exchange(ends[ring->datagram.size() % 2], dup(ring->passed.get()));
    if (old >= 0) close(old);
  }
  return ends;
}

// Only a read shows whether it is a semaphore, which gives 1 however much it holds.
void take_count(int fd, PrivateObject& event) {
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    std::sscanf(line.c_str(), "eventfd-count: %" SCNx64, &event.count);
  }
  eventfd_t held = 0;
  fcntl(fd, F_SETFL, O_NONBLOCK);
  eventfd_write(fd, 2);
  eventfd_read(fd, &held);
  event.setting = held == 1 ? EFD_SEMAPHORE : 0;
}

void take_contents(int fd, PrivateObject& object, std::size_t end) {
  std::vector<Bytes>& unread = object.ends[end].unread;
  if (object.kind == ObjectKind::doorbell) {
    while (auto ring = doorbell::answer(fd, doorbell::Take::remove)) {
      unread.push_back(std::move(ring->datagram));
    }
  }
  if (object.kind == ObjectKind::pipe) object.setting = fcntl(fd, F_GETPIPE_SZ);
  if (object.kind == ObjectKind::socket_pair) {
    socklen_t size = sizeof object.setting;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &object.setting, &size);
  }
  if (object.kind == ObjectKind::pipe || object.kind == ObjectKind::socket_pair) unread = drain(fd);
  if (object.kind == ObjectKind::event) take_count(fd, object);
}

void put_contents(const PrivateObject& object, std::array<int, 2> ends) {
  const int any_end = std::max(ends[0], ends[1]);
  if (any_end < 0) throw std::system_error(errno, std::generic_category(), "cannot remake a file");
  if (object.kind == ObjectKind::pipe && object.setting != usual_pipe_capacity) {
    fcntl(any_end, F_SETPIPE_SZ, object.setting);
  }
  if (object.count != 0) eventfd_write(ends[0], object.count);
  for (const std::size_t end : {0U, 1U}) {
    for (const Bytes& part : object.ends[end].unread) {
      std::ignore = object.kind == ObjectKind::pipe
                        ? write(ends[1], part.data(), part.size())
                        : send(ends[1 - end], part.data(), part.size(), MSG_DONTWAIT);
    }
  }
}

// An object that has one end has -1 for the other.
std::array<int, 2> make_like(const PrivateObject& object, Sockets& sockets) {
  std::array ends = {-1, -1};
  switch (object.kind) {
    case ObjectKind::doorbell:
      return {sockets.make_again(*object.ends[0].name, object.ends[0].unread), -1};
    case ObjectKind::pipe:
      std::ignore = pipe2(ends.data(), O_NONBLOCK);
      break;
    case ObjectKind::socket_pair:
      socketpair(AF_UNIX, object.setting, 0, ends.data());
      break;
    case ObjectKind::unused_socket:
      ends[0] = socket(AF_UNIX, object.setting, 0);
      break;
    case ObjectKind::event:
      ends[0] = eventfd(0, object.setting);
      break;
    case ObjectKind::epoll:
      ends[0] = epoll_create1(0);
      break;
  }
  put_contents(object, ends);
  return ends;
}

// The first process that had the pipe open for reading has its contents.
std::array<int, 2> reopen(int path, const PrivateObject& pipe) {
  const bool writes = pipe.ends[1].is_open || !pipe.ends[0].unread.empty();
  const std::array ends = {pipe.ends[0].is_open ? open_again(path, O_RDONLY | O_NONBLOCK) : -1,
                           writes ? open_again(path, O_WRONLY | O_NONBLOCK) : -1};
  put_contents(pipe, ends);
  return ends;
}

void put_under(const PrivateHandle& handle, const PrivateObject& object, int end,
               Sockets& sockets) {
  dup3(end, handle.fd, handle.close_on_exec ? O_CLOEXEC : 0);
  fcntl(handle.fd, F_SETFL, handle.flags);
  const std::optional<doorbell::Name> name = object.ends[handle.end].name;
  if (name && object.kind == ObjectKind::socket_pair) sockets.name_again(*name, handle.fd);
}

}  // namespace

std::optional<std::uint64_t> eventfd_id(int fd) {
  constexpr std::string_view label = "eventfd-id:";
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    if (line.starts_with(label)) return std::stoull(line.substr(label.size()));
  }
  return std::nullopt;
}

FileOrigins::FileOrigins() : inherited_{inode_of(0), inode_of(1), inode_of(2)} {}

bool FileOrigins::is_inherited(int fd) const {
  return std::ranges::count(inherited_, inode_of(fd)) > 0;
}

void SocketPairs::add(std::array<int, 2> descriptors) {
  if (is_full()) return;
  table_.socket_pairs[table_.pair_count++] = {inode_of(descriptors[0]), inode_of(descriptors[1])};
}

const std::array<ino_t, 2>* SocketPairs::with(int fd) const {
  const ino_t socket = inode_of(fd);
  const std::span all = std::span(table_.socket_pairs)
                            .first(is_full() ? table_.socket_pairs.size() : table_.pair_count);
  const auto found =
      std::ranges::find_if(all, [&](auto pair) { return pair[0] == socket || pair[1] == socket; });
  return found != all.end() ? &*found : nullptr;
}

bool PrivateFiles::has(int fd) const {
  return std::ranges::count(handles_, fd, &PrivateHandle::fd) > 0;
}

void PrivateFiles::describe(std::span<const int> descriptors, const FileOrigins& origins,
                            const SocketPairs& pairs) {
  for (const int fd : descriptors) describe(fd, origins, pairs);
}

// An epoll set cannot be told from another process's, so each process gets a copy of its own.
bool PrivateFiles::share(protocol::ProcessTable& table) {
  constexpr std::uint64_t eventfd_mark = std::uint64_t{1} << 63;
  shared_ = &table;
  for (const PrivateHandle& handle : handles_) {
    const ObjectKind kind = objects_[handle.object].kind;
    Sharing& object = sharing_[handle.object];
    if (kind == ObjectKind::pipe || kind == ObjectKind::epoll || object.claimed_as != 0) continue;
    if (table.claim_count >= table.claims.size()) return false;
    const std::optional<std::uint64_t> id =
        kind == ObjectKind::event ? eventfd_id(handle.fd) : object.inode;
    if (!id) return false;
    object.claimed_as = kind == ObjectKind::event ? *id | eventfd_mark : *id;
    object.is_sent =
        std::ranges::count(std::span(table.claims).first(table.claim_count), object.claimed_as,
                           &protocol::ProcessTable::Claim::object) > 0;
    int mailbox = -1;
    const doorbell::Name name =
        object.is_sent ? doorbell::make(mailbox_number, 0, mailbox) : doorbell::Name{};
    if (object.is_sent && name.inode == 0) return false;
    object.mailbox = UniqueFd(mailbox);
    table.claims[table.claim_count++] = {object.claimed_as, name.inode};
  }
  return true;
}

bool PrivateFiles::covers(std::span<const int> descriptors, const FileOrigins& origins) const {
  return std::ranges::none_of(descriptors, [&](int fd) {
    struct stat file{};
    return !has(fd) && !origins.is_inherited(fd) && fstat(fd, &file) == 0 &&
           (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || isatty(fd) != 0);
  });
}

// The epoll sets come first, because taking the others' contents changes what they would report.
void PrivateFiles::put_away() {
  std::vector<PrivateHandle> ends;  // One descriptor of each.
  for (const PrivateHandle& handle : handles_) {
    if (!std::exchange(objects_[handle.object].ends[handle.end].is_open, true))
      ends.push_back(handle);
  }
  for (const PrivateHandle& each : ends) {
    PrivateObject& object = objects_[each.object];
    if (object.kind == ObjectKind::epoll) object.watched.take_from(each.fd, shared_ != nullptr);
  }
  for (const PrivateHandle& each : ends) {
    PrivateObject& object = objects_[each.object];
    if (!sharing_[each.object].is_sent || object.kind == ObjectKind::socket_pair)
      take_contents(each.fd, object, each.end);
  }
  for (const PrivateHandle& handle : handles_) {
    const Sharing& sharing = sharing_[handle.object];
    const bool is_shared = shared_ != nullptr && objects_[handle.object].kind == ObjectKind::pipe;
    const UniqueFd placeholder(is_shared ? open_again(handle.fd, O_PATH) : open("/", O_PATH));
    dup3(sharing.is_sent ? sharing.mailbox.get() : placeholder.get(), handle.fd, O_CLOEXEC);
  }
  for (Sharing& each : sharing_) each.mailbox = {};
}

void PrivateFiles::describe(int fd, const FileOrigins& origins, const SocketPairs& pairs) {
  const std::string name = PathAt{fd, ""}.absolute();
  const ino_t inode = inode_of(fd);
  const int flags = fcntl(fd, F_GETFL);
  const auto add = [&](ObjectKind kind, ino_t identity, bool second_end) {
    const std::size_t object = object_for(fd, kind, identity);
    const std::size_t end = second_end ? 1 : 0;
    objects_[object].ends[end].name = doorbell::name_of(fd);
    handles_.push_back({fd, object, end, flags, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0});
  };
  const std::array<ino_t, 2>* pair = name.starts_with("socket:") ? pairs.with(fd) : nullptr;
  if (pair != nullptr) add(ObjectKind::socket_pair, (*pair)[0], (*pair)[1] == inode);
  if (pair == nullptr && doorbell::name_of(fd)) add(ObjectKind::doorbell, inode, false);
  if (name.starts_with("pipe:") && !origins.is_inherited(fd)) {
    add(ObjectKind::pipe, inode, (flags & O_ACCMODE) == O_WRONLY);
  }
  if (name == "anon_inode:[eventfd]") add(ObjectKind::event, 0, false);
  if (name == "anon_inode:[eventpoll]") add(ObjectKind::epoll, 0, false);
}

std::size_t PrivateFiles::object_for(int fd, ObjectKind kind, ino_t inode) {
  for (const PrivateHandle& handle : handles_) {
    if (objects_[handle.object].kind == kind &&
        (inode != 0 ? sharing_[handle.object].inode == inode : are_duplicates(fd, handle.fd))) {
      return handle.object;
    }
  }
  objects_.push_back({kind});
  sharing_.push_back({inode});
  return objects_.size() - 1;
}

int PrivateFiles::placeholder_of(std::size_t index) const {
  return std::ranges::find(handles_, index, &PrivateHandle::object)->fd;
}

// The first process that had an end of a socket pair has that end's contents. A datagram's size
// says which end comes with it.
std::array<int, 2> PrivateFiles::shared_ends_of(std::size_t index, Sockets& sockets) const {
  const PrivateObject& object = objects_[index];
  if (object.kind == ObjectKind::pipe) return reopen(placeholder_of(index), object);
  if (sharing_[index].is_sent) {
    const std::array<int, 2> ends = collect(placeholder_of(index));
    if (std::max(ends[0], ends[1]) >= 0) put_contents(object, ends);
    return ends;
  }
  const std::array<int, 2> ends = make_like(object, sockets);
  const std::size_t claims = std::min<std::size_t>(shared_->claim_count, shared_->claims.size());
  for (const auto& [claimed, mailbox] : std::span(shared_->claims).first(claims)) {
    for (const std::size_t end : {0U, 1U}) {
      if (claimed != sharing_[index].claimed_as || mailbox == 0 || ends[end] < 0) continue;
      doorbell::ring({mailbox_number, mailbox}, Bytes(end), ends[end]);
    }
  }
  return ends;
}

void PrivateFiles::make_again(std::span<const PrivateObject> objects,
                              std::span<const PrivateHandle> handles, Sockets& sockets) const {
  std::vector<PrivateHandle> sets;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const PrivateObject& object = objects[index];
    if (!object.is_open()) continue;
    const std::array<int, 2> ends =
        shared_ != nullptr ? shared_ends_of(index, sockets) : make_like(object, sockets);
    for (const PrivateHandle& handle : handles) {
      if (handle.object != index) continue;
      put_under(handle, object, ends[handle.end], sockets);
      if (object.kind == ObjectKind::epoll && (sets.empty() || sets.back().object != index))
        sets.push_back(handle);
    }
    for (const int end : ends) {
      if (end >= 0) close(end);
    }
  }
  for (const PrivateHandle& set : sets) objects[set.object].watched.add_spent_to(set.fd);
  for (const PrivateHandle& set : sets) objects[set.object].watched.add_rest_to(set.fd);
}

}  // namespace braid::runtime
