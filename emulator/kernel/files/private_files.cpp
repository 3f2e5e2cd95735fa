#include <braid/emulator/kernel/files/private_files.hpp>

#include <poll.h>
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

constexpr int usual_capacity = 1 << 16;  // Of a pipe.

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

bool PrivateFiles::has(int fd) const { return std::ranges::count(handles_, fd, &Handle::fd) > 0; }

void PrivateFiles::describe(std::span<const int> descriptors, const FileOrigins& origins,
                            const SocketPairs& pairs) {
  for (const int fd : descriptors) describe(fd, origins, pairs);
}

// An epoll set cannot be told from another process's, so each process gets a copy of its own.
bool PrivateFiles::share(protocol::ProcessTable& table) {
  using enum Object::Kind;
  constexpr std::uint64_t eventfd_mark = std::uint64_t{1} << 63;
  shared_ = &table;
  for (const Handle& handle : handles_) {
    Object& object = objects_[handle.object];
    if (object.kind == pipe || object.kind == epoll || object.claimed_as != 0) continue;
    if (table.claim_count >= table.claims.size()) return false;
    const std::optional<std::uint64_t> id =
        object.kind == event ? eventfd_id(handle.fd) : object.inode;
    if (!id) return false;
    object.claimed_as = object.kind == event ? *id | eventfd_mark : *id;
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
  for (const Handle& handle : handles_) {
    Object& object = objects_[handle.object];
    if (object.kind == Object::Kind::epoll && object.watched.empty())
      describe_watches(handle.fd, object.watched);
  }
  std::vector<std::pair<std::size_t, std::size_t>> described;
  for (const Handle& handle : handles_) {
    if (std::ranges::count(described, std::pair(handle.object, handle.end)) > 0) continue;
    described.emplace_back(handle.object, handle.end);
    describe_contents(handle.fd, objects_[handle.object], handle.end);
  }
  for (const Handle& handle : handles_) {
    const Object& object = objects_[handle.object];
    const bool is_shared = shared_ != nullptr && object.kind == Object::Kind::pipe;
    const UniqueFd placeholder(is_shared ? open_again(handle.fd, O_PATH) : open("/", O_PATH));
    dup3(object.is_sent ? object.mailbox.get() : placeholder.get(), handle.fd, O_CLOEXEC);
  }
  for (Object& object : objects_) object.mailbox = {};
}

void PrivateFiles::describe(int fd, const FileOrigins& origins, const SocketPairs& pairs) {
  using enum Object::Kind;
  const std::string name = PathAt{fd, ""}.absolute();
  const ino_t inode = inode_of(fd);
  const int flags = fcntl(fd, F_GETFL);
  const auto add = [&](Object::Kind kind, ino_t identity, bool second_end) {
    handles_.push_back({fd, object_for(fd, kind, identity), second_end ? 1U : 0U, flags,
                        (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0, doorbell::name_of(fd)});
  };
  const std::array<ino_t, 2>* pair = name.starts_with("socket:") ? pairs.with(fd) : nullptr;
  if (pair != nullptr) add(socket_pair, (*pair)[0], (*pair)[1] == inode);
  if (pair == nullptr && doorbell::name_of(fd)) add(model_socket, inode, false);
  if (name.starts_with("pipe:") && !origins.is_inherited(fd)) {
    add(pipe, inode, (flags & O_ACCMODE) == O_WRONLY);
  }
  if (name == "anon_inode:[eventfd]") add(event, 0, false);
  if (name == "anon_inode:[eventpoll]") add(epoll, 0, false);
}

std::size_t PrivateFiles::object_for(int fd, Object::Kind kind, ino_t inode) {
  for (const Handle& handle : handles_) {
    const Object& object = objects_[handle.object];
    if (object.kind == kind &&
        (inode != 0 ? object.inode == inode : are_duplicates(fd, handle.fd))) {
      return handle.object;
    }
  }
  objects_.push_back({kind, inode});
  return objects_.size() - 1;
}

void PrivateFiles::describe_contents(int fd, Object& object, std::size_t end) {
  using enum Object::Kind;
  if (object.is_sent && object.kind != socket_pair) return;
  if (object.kind == model_socket) {
    while (auto ring = doorbell::answer(fd, doorbell::Take::remove)) {
      object.unread[0].push_back(std::move(ring->datagram));
    }
  }
  if (object.kind == pipe) object.setting = fcntl(fd, F_GETPIPE_SZ);
  if (object.kind == socket_pair) {
    socklen_t size = sizeof object.setting;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &object.setting, &size);
  }
  if (object.kind == pipe || object.kind == socket_pair) object.unread[end] = drain(fd);
  if (object.kind == event) {
    // Only a read shows whether it is a semaphore, which gives 1 however much it holds.
    eventfd_t held = 0;
    fcntl(fd, F_SETFL, O_NONBLOCK);
    eventfd_write(fd, 2);
    eventfd_read(fd, &held);
    object.setting = held == 1 ? EFD_SEMAPHORE : 0;
    eventfd_write(fd, held);
  }
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    std::uint64_t value = 0;
    if (std::sscanf(line.c_str(), "eventfd-count: %" SCNx64, &value) == 1 && value > 2) {
      value -= 2;
      object.unread[0].emplace_back(bytes_in(value).begin(), bytes_in(value).end());
    }
  }
}

// Linux gives every entry EPOLLERR, and takes it from a one-shot entry that has reported. Only a
// wait shows which edges are still to be reported, and it would take them from other processes too.
void PrivateFiles::describe_watches(int fd, std::vector<Watch>& watched) const {
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    int target = 0;
    std::uint32_t events = 0;
    std::uint64_t data = 0;
    if (std::sscanf(line.c_str(), "tfd: %d events: %x data: %" SCNx64, &target, &events, &data) ==
        3)
      watched.push_back({target, {events, {.u64 = data}}, (events & EPOLLERR) == 0});
  }
  if (shared_ != nullptr) return;
  std::vector<epoll_event> pending(watched.size() + 1);
  const int count = epoll_wait(fd, pending.data(), static_cast<int>(pending.size()), 0);
  pending.resize(static_cast<std::size_t>(std::max(count, 0)));
  for (Watch& watch : watched) {
    const auto is_it = [&](const epoll_event& each) {
      return each.data.u64 == watch.event.data.u64;
    };
    if ((watch.event.events & EPOLLET) != 0 && std::ranges::none_of(pending, is_it))
      watch.is_spent = true;
  }
}

// A new entry reports what is ready already, so this takes that report. That is also the only way
// to disable a one-shot entry, which therefore asks for whatever event its file has.
void PrivateFiles::add_spent_watches(int fd, std::span<const Watch> watched) {
  if (std::ranges::none_of(watched, &Watch::is_spent)) return;
  for (Watch watch : watched) {
    if (!watch.is_spent) continue;
    pollfd state{watch.fd, POLLIN | POLLOUT, 0};
    const bool is_disabled = (watch.event.events & EPOLLERR) == 0;
    if (is_disabled && poll(&state, 1, 0) > 0) watch.event.events |= EPOLLIN | EPOLLOUT;
    epoll_ctl(fd, EPOLL_CTL_ADD, watch.fd, &watch.event);
  }
  std::vector<epoll_event> reports(watched.size());
  epoll_wait(fd, reports.data(), static_cast<int>(reports.size()), 0);
}

// An object that has one end has -1 for the other.
std::array<int, 2> PrivateFiles::make(const Object& object) {
  using enum Object::Kind;
  std::array ends = {-1, -1};
  if (object.kind == pipe && pipe2(ends.data(), O_NONBLOCK) == 0 &&
      object.setting != usual_capacity) {
    fcntl(ends[0], F_SETPIPE_SZ, object.setting);
  }
  if (object.kind == socket_pair)
    socketpair(AF_UNIX, object.setting | SOCK_NONBLOCK, 0, ends.data());
  if (object.kind == event) ends[0] = eventfd(0, object.setting);
  if (object.kind == epoll) ends[0] = epoll_create1(0);
  if (ends[0] < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe again");
  for (const std::size_t end : {0U, 1U}) {
    const int writer = object.kind == event ? ends[0] : ends[1 - end];
    for (const Bytes& message : object.unread[end])
      std::ignore = write(writer, message.data(), message.size());
  }
  return ends;
}

// The first process that had the pipe open for reading has its contents.
std::array<int, 2> PrivateFiles::reopen(std::size_t pipe) const {
  const Object& object = objects_[pipe];
  const int path = std::ranges::find(handles_, pipe, &Handle::object)->fd;
  const auto has_end = [&](std::size_t end) {
    return std::ranges::any_of(
        handles_, [&](const Handle& handle) { return handle.object == pipe && handle.end == end; });
  };
  const bool writes = has_end(1) || !object.unread[0].empty();
  const std::array ends = {has_end(0) ? open_again(path, O_RDONLY | O_NONBLOCK) : -1,
                           writes ? open_again(path, O_WRONLY | O_NONBLOCK) : -1};
  if (std::max(ends[0], ends[1]) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe again");
  }
  if (object.setting != usual_capacity)
    fcntl(std::max(ends[0], ends[1]), F_SETPIPE_SZ, object.setting);
  for (const Bytes& part : object.unread[0]) std::ignore = write(ends[1], part.data(), part.size());
  return ends;
}

// The first process that had an end of a socket pair has that end's contents. A datagram's size
// says which end comes with it.
std::array<int, 2> PrivateFiles::ends_of(std::size_t index, Sockets& sockets) const {
  const Object& object = objects_[index];
  const Handle& handle = *std::ranges::find(handles_, index, &Handle::object);
  if (shared_ != nullptr && object.kind == Object::Kind::pipe) return reopen(index);
  if (object.is_sent) {
    const std::array<int, 2> ends = collect(handle.fd);
    for (const std::size_t end : {0U, 1U}) {
      for (const Bytes& part : object.unread[end])
        send(ends[1 - end], part.data(), part.size(), MSG_DONTWAIT);
    }
    return ends;
  }
  const std::array<int, 2> ends =
      object.kind == Object::Kind::model_socket
          ? std::array{sockets.make_again(*handle.name, object.unread[0]), -1}
          : make(object);
  if (shared_ == nullptr) return ends;
  const std::size_t claims = std::min<std::size_t>(shared_->claim_count, shared_->claims.size());
  for (const auto& [claimed, mailbox] : std::span(shared_->claims).first(claims)) {
    for (const std::size_t end : {0U, 1U}) {
      if (claimed != object.claimed_as || mailbox == 0 || ends[end] < 0) continue;
      doorbell::ring({mailbox_number, mailbox}, Bytes(end), ends[end]);
    }
  }
  return ends;
}

void PrivateFiles::make_again(Sockets& sockets) const {
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    const std::array<int, 2> ends = ends_of(index, sockets);
    for (const Handle& handle : handles_) {
      if (handle.object != index) continue;
      dup3(ends[handle.end], handle.fd, handle.close_on_exec ? O_CLOEXEC : 0);
      fcntl(handle.fd, F_SETFL, handle.flags);
      if (handle.name && objects_[index].kind == Object::Kind::socket_pair) {
        sockets.name_again(*handle.name, handle.fd);
      }
    }
    for (const int end : ends) {
      if (end >= 0) close(end);
    }
  }
  for (const Handle& handle : handles_)
    add_spent_watches(handle.fd, objects_[handle.object].watched);
  for (const Handle& handle : handles_) {
    for (Watch watch : objects_[handle.object].watched) {
      if (!watch.is_spent) epoll_ctl(handle.fd, EPOLL_CTL_ADD, watch.fd, &watch.event);
    }
  }
}

}  // namespace braid::runtime
