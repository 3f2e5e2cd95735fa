#include <doctest/doctest.h>

#include "fake_guest.hpp"

namespace braid::test {
namespace {

using namespace braid::runtime;

class Diarist final : public Subsystem {
 public:
  Diarist(std::string& diary, char name) : diary_(diary), name_(name) {}

 private:
  void snapshot() override { note("snapshot"); }
  void start_run(Run& /*run*/) override { note("start"); }
  void abandon() override { note("abandon"); }
  void restore(Restoration& /*restoration*/) override { note("restore"); }
  void note(std::string_view step) { diary_.append(step).append({'-', name_, ' '}); }

  std::string& diary_;
  char name_;
};

TEST_CASE("subsystems start in order, and are restored and abandoned in reverse") {
  const FakeGuest guest;
  std::string diary;
  Diarist first(diary, 'a');
  Diarist second(diary, 'b');
  Lifecycle lifecycle(guest.runtime->jobs);
  lifecycle.add(first);
  lifecycle.add(second);

  lifecycle.become_irreversible("start-up");
  lifecycle.snapshot();
  lifecycle.start_worker(true);
  lifecycle.start_run();
  lifecycle.restore();
  CHECK(lifecycle.restorable());
  lifecycle.become_irreversible("one cause");
  lifecycle.become_irreversible("another");
  CHECK(diary == "snapshot-a snapshot-b start-a start-b restore-b restore-a abandon-b abandon-a ");
  CHECK_FALSE(lifecycle.restorable());
  CHECK(guest.runtime->jobs.current().irreversible.get() == "one cause");
}

TEST_CASE("a call that has no row is irreversible, and an ordinary one is not") {
  for (const int number : {-1, int{SYS_acct}, 511, 100'000}) {
    CHECK(system_call(number).entry.irreversible);
    CHECK((system_call(number).entry.owner != nullptr));
  }
  FakeGuest guest;
  CHECK(guest.call(SYS_sched_yield) == 0);
  CHECK_FALSE(guest.runtime->lifecycle.irreversible());
  CHECK(guest.call(SYS_munlockall) == 0);
  CHECK(guest.runtime->lifecycle.irreversible());
}

TEST_CASE("a call's arguments decide what it does") {
  const auto maps = [](int flags) {
    return system_call(SYS_mmap, 0, 4096, PROT_READ, flags, 3, 0).entry;
  };
  CHECK(maps(MAP_PRIVATE).files[0] == 4);
  CHECK(maps(MAP_PRIVATE | MAP_ANONYMOUS).files[0] == no_arg);
  CHECK_FALSE(maps(MAP_PRIVATE | MAP_ANONYMOUS).unshareable);
  CHECK(maps(MAP_SHARED | MAP_ANONYMOUS).unshareable);

  const auto opens = [](int flags) { return system_call(SYS_openat, AT_FDCWD, "file", flags); };
  CHECK_FALSE(opens(O_RDONLY).use().any());
  CHECK(opens(O_RDWR).use().needs_contents);
  CHECK_FALSE(opens(O_WRONLY | O_TRUNC).use().needs_contents);
  CHECK(opens(O_WRONLY | O_CREAT).follows_link());
  CHECK_FALSE(opens(O_WRONLY | O_CREAT | O_EXCL).follows_link());
  CHECK(system_call(SYS_creat, "file", 0600).use().creates);

  const Syscall link = system_call(SYS_linkat, 5, "old", 6, "new", AT_SYMLINK_FOLLOW);
  CHECK(link.path(0).name == std::string("new"));
  CHECK(link.path(1).directory == 5);
  CHECK_FALSE(link.follows_link(0));
  CHECK(link.follows_link(1));
}

}  // namespace
}  // namespace braid::test
