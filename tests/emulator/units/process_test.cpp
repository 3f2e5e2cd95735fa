// What the runtime keeps on the kernel's behalf: time, ids, randomness and the limit on the stack.
#include <sys/resource.h>
#include <sys/socket.h>

#include <doctest/doctest.h>

#include "fake_guest.hpp"

namespace braid::test {
namespace {

using namespace braid::runtime;

TEST_CASE("sleeping moves the clock at once, and the next run starts from the same time") {
  FakeGuest guest;
  const auto seconds = [&] {
    timespec now{};
    REQUIRE(guest.call(SYS_clock_gettime, CLOCK_REALTIME, &now) == 0);
    return now.tv_sec - Clock::epoch_seconds;
  };
  CHECK(seconds() == 0);
  const timespec ten_minutes{600, 0};
  CHECK(guest.call(SYS_nanosleep, &ten_minutes, 0) == 0);
  CHECK(seconds() == 600);
  const timespec deadline{Clock::epoch_seconds + 1000, 0};
  CHECK(guest.call(SYS_clock_nanosleep, CLOCK_REALTIME, TIMER_ABSTIME, &deadline, 0) == 0);
  CHECK(seconds() == 1000);
  CHECK(guest.call(SYS_clock_gettime, CLOCK_REALTIME, 8) == -EFAULT);
  guest.next_run();
  CHECK(seconds() == 0);
}

TEST_CASE("random bytes differ within a run, and repeat in the next") {
  FakeGuest guest;
  const auto draw = [&] {
    std::uint64_t value = 0;
    REQUIRE(guest.call(SYS_getrandom, &value, sizeof value, 0) == 8);
    return value;
  };
  const std::uint64_t first = draw();
  CHECK(draw() != first);
  guest.next_run();
  CHECK(draw() == first);
}

TEST_CASE("the guest has a fixed process id, and its user changes only for one run") {
  FakeGuest guest;
  CHECK(guest.call(SYS_getpid) == Identity::guest_pid);
  CHECK(guest.call(SYS_getppid) == Identity::guest_parent_pid);
  CHECK(guest.call(SYS_getpgid, Identity::guest_pid) == Identity::guest_pid);

  const uid_t own = geteuid();
  CHECK(guest.call(SYS_setuid, own + 1) == (own == 0 ? 0 : -EPERM));
  CHECK(guest.call(SYS_geteuid) == (own == 0 ? 1 : own));
  CHECK(guest.call(SYS_setresuid, -1, 0, -1) == -EPERM);
  CHECK(geteuid() == own);
  guest.next_run();
  CHECK(guest.call(SYS_geteuid) == own);
}

TEST_CASE("a contained guest cannot signal another process, or open a network socket") {
  FakeGuest guest;
  CHECK(guest.call(SYS_kill, Identity::guest_parent_pid, SIGCONT) == -EPERM);
  CHECK(guest.call(SYS_socket, AF_PACKET, int{SOCK_RAW}, 0) == -EACCES);

  // What the guest takes for a TCP socket is none on the host, even once its descriptor is real.
  const auto modelled = static_cast<int>(guest.call(SYS_socket, AF_INET, int{SOCK_STREAM}, 0));
  guest.runtime->files.make_real();
  int domain = 0;
  socklen_t size = sizeof domain;
  REQUIRE(getsockopt(modelled, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0);
  CHECK(domain == AF_UNIX);
  CHECK(guest.runtime->channel.containment.refused ==
        (1U << static_cast<unsigned>(Refusal::other_process) |
         1U << static_cast<unsigned>(Refusal::network)));
}

TEST_CASE("the limit on the stack is checked as Linux checks it, in both sizes") {
  ResourceLimit limit(RLIMIT_STACK);
  const rlimit backwards{2, 1};
  CHECK(limit.set(as_argument(&backwards), false) == -EINVAL);
  CHECK(limit.set(0, false) == -EFAULT);
  const std::array<std::uint32_t, 2> narrow = {1 << 16, 1 << 17};
  CHECK(limit.set(as_argument(&narrow), true) == 0);
  rlimit wide{};
  CHECK(limit.get(as_argument(&wide), false) == 0);
  CHECK(wide.rlim_cur == 1 << 16);
  CHECK(wide.rlim_max == 1 << 17);
}

}  // namespace
}  // namespace braid::test
