#include <braid/executors/fork_server/detail/fork_server.hpp>

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <bit>
#include <csignal>

#include <braid/base/error.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/base/process/sanitizer_options.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

// AFL++'s runtime expects the connection on these descriptors.
constexpr int requests_fd = 198;
constexpr int replies_fd = 199;

// A server answers at once unless its child is running. Waits are counted rather than timed, so
// that suspending the fuzzer is not taken for a hang.
constexpr auto max_silent_waits = 10s / Watchdog::period;

// A persistent child can leak over many runs, each too short to be looked at.
constexpr std::uint64_t runs_per_memory_check = 1024;

}  // namespace

ForkServer::ForkServer(const NativeSetup& setup, const NativePlan& plan, int stdin_fd,
                       NativeContainment* containment, std::string log)
    : setup_(setup), containment_(containment), log_(std::move(log)) {
  // Replies come on a socket, from which one call takes both words of a run, with a time limit.
  std::array<int, 2> socket_ends{-1, -1};
  const bool made = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_ends.data()) == 0;
  replies_ = UniqueFd(socket_ends[0]);
  const UniqueFd replies_writer(socket_ends[1]);
  const timeval patience{0, Watchdog::period / 1us};
  if (!made ||
      setsockopt(replies_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start the target");
  }

  std::vector<Handover> handovers = {{requests_.reader.get(), requests_fd},
                                     {replies_writer.get(), replies_fd}};
  if (stdin_fd >= 0) handovers.push_back({stdin_fd, STDIN_FILENO});
  process_.emplace(plan, handovers);
}

Offer ForkServer::greet() {
  auto waits_left = setup_.start_limit() / Watchdog::period;
  const auto receive_all = [&](std::span<std::uint8_t> buffer) {
    while (!buffer.empty()) {
      if (setup_.session.should_stop()) throw Stopped{};
      if (waits_left-- == 0) throw Lost{};
      buffer = receive(buffer);
    }
  };
  return shake_hands({receive_all, [this](std::uint32_t word) { send(word); }});
}

ForkServer::Ending ForkServer::run(RunLimits limits) {
  if (child_is_leaking(limits)) retire_child();
  Ending ending{.forked = std::exchange(stopped_child_, 0) == 0};
  child_runs_ = ending.forked ? 1 : child_runs_ + 1;
  if (containment_ != nullptr && ending.forked) containment_->forget_children();
  send(std::exchange(killed_child_, false) ? 1 : 0);

  struct {
    pid_t child = 0;
    int status = 0;
  } reply;
  std::span missing(reinterpret_cast<std::uint8_t*>(&reply), sizeof reply);
  Watchdog watchdog(process_->pid(), limits);
  for (int silent_waits = 0; !(missing = receive(missing)).empty();) {
    if (setup_.session.should_stop()) throw Stopped{};
    if (process_->status() || silent_waits > max_silent_waits) throw Lost{};
    if (missing.size() > sizeof reply.status || killed_child_) {
      ++silent_waits;
    } else if (ending.excess = watchdog.look_at(reply.child); ending.excess != Excess::none) {
      kill_child(reply.child);
    } else {
      check_quota();
    }
  }

  ending.status = reply.status;
  ending.waited = watchdog.work();
  if (!WIFSIGNALED(reply.status)) ending.excess = Excess::none;  // It finished just in time.
  if (WIFSTOPPED(reply.status) && !killed_child_) stopped_child_ = reply.child;
  if (containment_ != nullptr) ending.child_signal = containment_->take_child_crash();
  if (!log_.empty() && stopped_child_ == 0) {
    ending.reported = take_sanitizer_report(log_, reply.child);
  }
  // A persistent child may still need its files.
  if (containment_ != nullptr && stopped_child_ == 0) {
    containment_->restore();
    lost_directory_ = has_lost_directory(process_->pid());
  }
  check_quota();
  return ending;
}

void ForkServer::limit_allocations(std::uint64_t bytes) {
  allocation_limit_ = bytes;
  const std::uint64_t size = usage_of(process_->pid()).mapped + bytes;
  const rlimit limit{size, size};
  prlimit(process_->pid(), RLIMIT_AS, &limit, nullptr);
}

void ForkServer::retire_child() {
  if (stopped_child_ != 0) kill_child(std::exchange(stopped_child_, 0));
}

// The target has supplied this id, so check that it is a child of the server before killing it.
void ForkServer::kill_child(pid_t child) {
  killed_child_ = true;
  if (child > 0 && usage_of(child).parent == process_->pid()) kill_with_descendants(child);
}

void ForkServer::check_quota() const {
  if (containment_ != nullptr && containment_->over_quota(*process_)) throw OverQuota{};
}

void ForkServer::send(std::uint32_t word) const {
  if (write(requests_.writer.get(), &word, sizeof word) != sizeof word) throw Lost{};
}

std::span<std::uint8_t> ForkServer::receive(std::span<std::uint8_t> buffer) const {
  const ssize_t size = recv(replies_.get(), buffer.data(), buffer.size(), MSG_WAITALL);
  if (size > 0) return buffer.subspan(static_cast<std::size_t>(size));
  if (size == 0 || (errno != EAGAIN && errno != EINTR)) throw Lost{};
  return buffer;
}

// A leaking child has to be replaced before an allocation fails, or that run would be blamed. Its
// size is checked each time that its number of runs doubles, so a steady leak takes at most half
// the limit.
bool ForkServer::child_is_leaking(RunLimits limits) {
  if (stopped_child_ == 0) return false;
  const bool is_due = child_runs_ % runs_per_memory_check == 0;
  if (allocation_limit_ != 0 && (is_due || std::has_single_bit(child_runs_))) {
    const std::uint64_t size = usage_of(stopped_child_).mapped;
    if (child_runs_ == 1) child_first_size_ = size;
    return size > child_first_size_ + allocation_limit_ / 4;
  }
  return is_due && Watchdog(process_->pid(), limits).look_at(stopped_child_) == Excess::memory;
}

}  // namespace braid::detail
