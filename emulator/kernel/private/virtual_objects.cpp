#include <braid/emulator/kernel/private/virtual_objects.hpp>

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <braid/emulator/kernel/files/waiting.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

constexpr short readable = POLLIN | POLLRDNORM;
constexpr short writable = POLLOUT | POLLWRNORM;
constexpr short always_reported = POLLERR | POLLHUP;
constexpr std::uint64_t highest_count = UINT64_MAX - 1;

// Whether a pipe or a socket has room depends on how the kernel has packed what it holds, unless
// that is as little as this.
bool surely_has_room(const PrivateObject& object, std::size_t reading_end) {
  constexpr std::size_t most_writes = 8;
  const std::vector<Bytes>& unread = object.ends[reading_end].unread;
  if (object.kind == ObjectKind::pipe && object.setting < usual_pipe_capacity)
    return unread.empty();
  return unread.size() < most_writes &&
         std::ranges::all_of(unread, [](const Bytes& part) { return part.size() <= PIPE_BUF; });
}

short event_if(bool condition, short event) { return condition ? event : short{0}; }

}  // namespace

void VirtualObjects::start_run(const std::vector<PrivateObject>& at_snapshot) {
  if (std::exchange(were_used_, false)) objects_ = at_snapshot;
}

std::vector<PrivateHandle> VirtualObjects::handles() {
  std::vector<PrivateHandle> found;
  for (int fd = 0; fd < Descriptors::table_size && !objects_.empty(); ++fd) {
    if (behind(fd) == nullptr) continue;
    const OpenFile& file = *descriptors_.find(fd);
    found.push_back({fd, file.object, file.end, file.flags, descriptors_.close_on_exec(fd)});
  }
  return found;
}

PrivateObject* VirtualObjects::behind(int fd) {
  const OpenFile* const file = descriptors_.is_virtual() ? descriptors_.find(fd) : nullptr;
  if (file == nullptr || file->kind != OpenFile::Kind::object) return nullptr;
  were_used_ = true;
  return &objects_[file->object];
}

PrivateObject* VirtualObjects::behind(int fd, ObjectKind kind) {
  PrivateObject* const object = behind(fd);
  return object != nullptr && object->kind == kind ? object : nullptr;
}

std::optional<doorbell::Name> VirtualObjects::name_of(int fd) {
  const PrivateObject* const object = behind(fd);
  return object != nullptr ? object->ends[descriptors_.find(fd)->end].name : std::nullopt;
}

PrivateObject* VirtualObjects::doorbell_named(doorbell::Name name) {
  were_used_ = true;
  const auto found = std::ranges::find_if(objects_, [&](const PrivateObject& each) {
    return each.kind == ObjectKind::doorbell && each.is_open() && each.ends[0].name == name;
  });
  return found != objects_.end() ? &*found : nullptr;
}

Answer VirtualObjects::open(PrivateObject object, int flags) {
  if (!descriptors_.is_virtual()) return std::nullopt;
  const auto unused = std::ranges::find_if_not(objects_, &PrivateObject::is_open);
  const Answer fd =
      descriptors_.open({.kind = OpenFile::Kind::object,
                         .flags = O_RDWR | (flags & (SOCK_NONBLOCK | SOCK_CLOEXEC)),
                         .object = static_cast<std::size_t>(unused - objects_.begin())});
  if (!fd) return fd;
  were_used_ = object.ends[0].is_open = true;
  (unused != objects_.end() ? *unused : objects_.emplace_back()) = std::move(object);
  return fd;
}

// An epoll set keeps an entry until the file's last descriptor is closed. An entry that has lost
// its own descriptor before that could not be made again.
bool VirtualObjects::release(int fd) {
  if (!descriptors_.is_virtual() || objects_.empty()) return true;
  const auto watches_it = [&](const PrivateObject& each) {
    return each.is_open() && each.watched.has(fd);
  };
  PrivateObject* const object = behind(fd);
  if (object == nullptr || descriptors_.has_duplicate(fd)) {
    return std::ranges::none_of(objects_, watches_it);
  }
  for (PrivateObject& each : objects_) each.watched.remove(fd);
  const std::size_t end = descriptors_.find(fd)->end;
  object->ends[end].is_open = false;
  wake(*object, 1 - end, always_reported);
  return true;
}

void VirtualObjects::wake(const PrivateObject& object, std::size_t end, short events) {
  const auto is_changed = [&](int fd) {
    return behind(fd) == &object && descriptors_.find(fd)->end == end;
  };
  for (PrivateObject& each : objects_) {
    if (each.kind == ObjectKind::epoll) each.watched.wake(events, std::cref(is_changed));
  }
}

std::optional<int> VirtualObjects::poll(std::span<pollfd> descriptors) {
  int ready = 0;
  for (pollfd& each : descriptors) {
    const std::optional<short> events = each.fd >= 0 ? readiness(each.fd, each.events) : 0;
    if (!events) return std::nullopt;
    each.revents = *events;
    ready += *events != 0 ? 1 : 0;
  }
  return ready;
}

std::optional<short> VirtualObjects::readiness(int fd, short wanted) {
  const OpenFile* const file = descriptors_.find(fd);
  if (file == nullptr || file->kind == OpenFile::Kind::random) return std::nullopt;
  wanted |= always_reported;
  if (file->kind == OpenFile::Kind::kernel) {
    const bool is_quiet = file->lasting_events && (*file->lasting_events & wanted) == 0;
    return is_quiet ? std::optional<short>(0) : std::nullopt;
  }
  const std::optional<short> state = file->kind == OpenFile::Kind::object
                                         ? state_of(objects_[file->object], file->end)
                                         : short{readable | writable};
  return state ? std::optional<short>(*state & wanted) : std::nullopt;
}

std::optional<short> VirtualObjects::state_of(const PrivateObject& object, std::size_t end) {
  const short if_unread = event_if(!object.ends[end].unread.empty(), readable);
  const bool is_alone = !object.ends[1 - end].is_open;
  switch (object.kind) {
    case ObjectKind::pipe:
      if (end == 0) return if_unread | event_if(is_alone, POLLHUP);
      if (!surely_has_room(object, 0)) break;
      return writable | event_if(is_alone, POLLERR);
    case ObjectKind::socket_pair:
      if (is_alone || !surely_has_room(object, 1 - end)) break;
      return if_unread | writable | POLLWRBAND;
    case ObjectKind::doorbell: {
      const std::optional<int> shut = runtime_.sockets.shutdown_of(*object.ends[0].name);
      return if_unread | writable | POLLWRBAND | event_if(shut.has_value(), readable | POLLRDHUP) |
             event_if(shut == SHUT_RDWR, POLLHUP);
    }
    case ObjectKind::event:
      return event_if(object.count > 0, POLLIN) | event_if(object.count < highest_count, POLLOUT);
    case ObjectKind::epoll:
      if (const auto has_reports = object.watched.has_reports(of_entries()))
        return event_if(*has_reports, readable);
      break;
    case ObjectKind::unused_socket:
      break;
  }
  return std::nullopt;
}

// Events are not passed from a set to another that holds it.
Readiness VirtualObjects::of_entries() {
  return [this](int fd, short wanted) {
    return behind(fd, ObjectKind::epoll) != nullptr ? std::nullopt : readiness(fd, wanted);
  };
}

bool VirtualObjects::add_to_count(int fd, std::uint64_t number) {
  PrivateObject* const object = behind(fd, ObjectKind::event);
  if (object == nullptr || number > highest_count - object->count) return false;
  object->count += number;
  wake(*object, 0, POLLIN);
  return true;
}

bool VirtualObjects::clear_count(int fd) {
  PrivateObject* const object = behind(fd, ObjectKind::event);
  if (object != nullptr) object->count = 0;
  return object != nullptr;
}

// The C library makes one to ask for an interface, or to try a daemon that is seldom there.
Answer VirtualObjects::socket(const Syscall& call) {
  const int type = call.int_arg(1) & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (call.int_arg(0) != AF_UNIX || (type != SOCK_STREAM && type != SOCK_DGRAM) ||
      call.int_arg(2) != 0) {
    return std::nullopt;
  }
  return open({ObjectKind::unused_socket, type}, call.int_arg(1));
}

Answer VirtualObjects::transfer(const Syscall& call) {
  const int fd = call.int_arg(0);
  PrivateObject* const object = call.entry.waits_for != 0 ? behind(fd) : nullptr;
  const BufferArg& buffer = call.entry.buffer;
  if (object == nullptr || buffer.address == no_arg || buffer.holds == BufferArg::Holds::msghdr)
    return std::nullopt;
  const bool has_flags = call.entry.message_flags != no_arg;
  const int flags = has_flags ? call.int_arg(call.entry.message_flags) : 0;
  if (has_flags && (object->kind != ObjectKind::socket_pair || call.args[4] != 0)) return {};
  GuestMessage message;
  if ((flags & ~(MSG_DONTWAIT | MSG_NOSIGNAL)) != 0 || message.load(call) != 0 ||
      message.size() == 0) {
    return std::nullopt;
  }

  const OpenFile& file = *descriptors_.find(fd);
  Answer answer;
  if (object->kind != ObjectKind::event) {
    answer = buffer.filled ? read(*object, file.end, message) : write(*object, file.end, message);
  } else if (buffer.holds == BufferArg::Holds::data && message.size() == sizeof(eventfd_t)) {
    answer = buffer.filled ? read_count(*object, call.args[1]) : write_count(fd, call.args[1]);
  }
  const bool blocks = (file.flags & O_NONBLOCK) == 0 && (flags & MSG_DONTWAIT) == 0;
  return answer == -EAGAIN && blocks ? wait_for_data(fd) : answer;
}

Answer VirtualObjects::read(PrivateObject& object, std::size_t end, const GuestMessage& message) {
  const bool is_pipe = object.kind == ObjectKind::pipe;
  const bool is_alone = !object.ends[1 - end].is_open;
  if (is_pipe ? end != 0 : object.kind != ObjectKind::socket_pair || is_alone) return std::nullopt;
  std::vector<Bytes>& unread = object.ends[end].unread;
  if (unread.empty()) return is_alone ? 0 : -EAGAIN;
  if (!surely_has_room(object, end)) return std::nullopt;

  const bool is_stream = is_pipe || object.setting == SOCK_STREAM;
  Bytes bytes;
  auto part = unread.begin();
  do {
    bytes.insert(bytes.end(), part->begin(), part->end());
  } while (++part != unread.end() && is_stream && bytes.size() < message.size());
  const ByteView kept = ByteView(bytes).first(std::min(bytes.size(), message.size()));
  if (!message.scatter(0, kept, [](auto, auto) {})) return std::nullopt;

  if (is_stream && kept.size() < bytes.size()) {
    (--part)->assign(bytes.begin() + std::ssize(kept), bytes.end());
  }
  // A socket's writer hears of each write that has been used up.
  if (!is_pipe && part != unread.begin()) wake(object, 1 - end, writable);
  unread.erase(unread.begin(), part);
  return std::ssize(kept);
}

Answer VirtualObjects::read_count(PrivateObject& object, Address to) {
  const std::uint64_t number = object.setting == EFD_SEMAPHORE ? 1 : object.count;
  if (object.count == 0) return -EAGAIN;
  if (!store_guest(to, number)) return std::nullopt;
  object.count -= number;
  wake(object, 0, POLLOUT);
  return Answer(sizeof number);
}

Answer VirtualObjects::write_count(int fd, Address from) {
  const auto number = load_guest<std::uint64_t>(from);
  return number && add_to_count(fd, *number) ? Answer(sizeof *number) : Answer();
}

Answer VirtualObjects::write(PrivateObject& object, std::size_t end, const GuestMessage& message) {
  const bool is_writable =
      object.kind == ObjectKind::pipe ? end == 1 : object.kind == ObjectKind::socket_pair;
  if (!is_writable || !object.ends[1 - end].is_open || !surely_has_room(object, 1 - end) ||
      message.size() > PIPE_BUF || message.readable_size() < message.size()) {
    return std::nullopt;
  }
  object.ends[1 - end].unread.push_back(message.gather(PIPE_BUF));
  wake(object, 1 - end, readable);
  return static_cast<Result>(message.size());
}

Result VirtualObjects::wait_for_data(int fd) {
  Wait& wait = runtime_.scheduler.wait();
  wait.restarts = !wait.deadline;
  wait.subject = fd;
  return waiting::block_on(runtime_, wait, {{fd, POLLIN, 0}}).value_or(-EAGAIN);
}

Answer VirtualObjects::epoll_ctl(const Syscall& call) {
  PrivateObject* const set = behind(call.int_arg(0), ObjectKind::epoll);
  const PrivateObject* const file = behind(call.int_arg(2));
  if (set == nullptr || file == nullptr || file->kind == ObjectKind::epoll) return std::nullopt;
  epoll_event event{};
  if (call.int_arg(1) != EPOLL_CTL_DEL && !bridge_get_epoll_event(call.args[3], &event))
    return -EFAULT;
  return set->watched.control(call.int_arg(1), call.int_arg(2), event);
}

Answer VirtualObjects::epoll_wait(const Syscall& call) {
  PrivateObject* const set = behind(call.int_arg(0), ObjectKind::epoll);
  if (set == nullptr) return std::nullopt;
  const auto reports = set->watched.take(static_cast<std::size_t>(call.int_arg(2)), of_entries());
  if (!reports) return std::nullopt;
  for (std::size_t index = 0; index < reports->size(); ++index) {
    if (!bridge_put_epoll_event(call.args[1], index, (*reports)[index])) return -EFAULT;
  }
  return std::ssize(*reports);
}

}  // namespace braid::runtime
