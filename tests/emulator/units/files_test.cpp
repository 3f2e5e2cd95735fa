#include <braid/base/files.hpp>

#include <dirent.h>
#include <sys/uio.h>

#include <set>

#include <doctest/doctest.h>

#include <braid/base/folder_tree.hpp>
#include <braid/base/random.hpp>

#include "fake_guest.hpp"

namespace braid::test {
namespace {

using namespace braid::runtime;
using Names = std::set<std::string>;
using enum FakeGuest::Containment;

Result native(int number, const auto&... arguments) {
  return system_call(number, arguments...).pass_on();
}

Result write_as(FakeGuest& guest, const std::string& path, int flags, const std::string& text) {
  const Result fd = guest.call(SYS_open, path, O_WRONLY | flags, 0600);
  if (fd < 0) return fd;
  const Result written = guest.call(SYS_write, fd, text, text.size());
  guest.call(SYS_close, fd);
  return written;
}

std::string read_as(FakeGuest& guest, const std::string& path) {
  const Result fd = guest.call(SYS_open, path, O_RDONLY);
  if (fd < 0) return "(missing)";
  std::array<char, 64> text{};
  guest.call(SYS_read, fd, text.data(), text.size() - 1);
  guest.call(SYS_close, fd);
  return text.data();
}

// The buffer holds only a few entries at a time.
std::multiset<std::string> list_as(FakeGuest& guest, const std::string& folder) {
  std::multiset<std::string> names;
  const Result fd = guest.call(SYS_open, folder, O_RDONLY | O_DIRECTORY);
  alignas(dirent64) std::array<char, sizeof(dirent64) + 80> buffer{};
  for (Result size = 0; (size = guest.call(SYS_getdents64, fd, buffer.data(), 80)) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(at);
      if (entry->d_name[0] != '.') names.insert(entry->d_name);
      at += entry->d_reclen;
    }
  }
  guest.call(SYS_close, fd);
  return names;
}

// One read or seek.
struct Step {
  std::uint64_t kind;
  std::uint64_t size;
  std::int64_t offset;

  // Its result, and the bytes that it has read.
  auto on(Result fd, auto&& make) const {
    std::array<char, 128> bytes{};
    const std::array<iovec, 2> parts = {{{&bytes[64], size / 2}, {bytes.data(), size}}};
    const auto result = [&] {
      if (kind == 40) return make(SYS_fsync, fd);  // This makes the descriptors real.
      if (kind % 5 == 0) return make(SYS_read, fd, bytes.data(), size);
      if (kind % 5 == 1) return make(SYS_pread64, fd, bytes.data(), size, offset);
      if (kind % 5 == 2) return make(SYS_readv, fd, parts.data(), 2);
      if (kind % 5 == 3) return make(SYS_preadv, fd, parts.data(), 2, offset, 0);
      return make(SYS_lseek, fd, offset, size % 3);
    }();
    return std::pair(result, bytes);
  }
};

TEST_CASE("random reads and seeks of the input give what the kernel gives for a copy") {
  Random random(1);
  std::string input(300, '\0');
  for (char& each : input) each = static_cast<char>(random.byte());
  const TempDir folder;
  const std::string copy = folder.write("copy", input);
  FakeGuest guest(input);

  for (int run = 0; run < 50; ++run) {
    const Result served = guest.call(SYS_open, guest.input_path, O_RDONLY);
    const UniqueFd real(fcntl(UniqueFd(open(copy.c_str(), O_RDONLY)).get(), F_DUPFD, 500));
    for (int step = 0; step < 40; ++step) {
      const Step made{random.next() % 41, random.next() % 64,
                      static_cast<std::int64_t>(random.next() % 400) - 50};
      CAPTURE(made.kind);
      REQUIRE((made.on(served, [&](auto... all) { return guest.call(all...); }) ==
               made.on(real.get(), [](auto... all) { return native(all...); })));
    }
    if (run % 2 == 0) CHECK(guest.call(SYS_close, served) == 0);
    guest.next_run();
  }
}

TEST_CASE("new, renamed and removed files are undone, with containment and without") {
  for (const auto containment : {on, off}) {
    FakeGuest guest("", containment);
    const TempDir& folder = guest.working_directory;
    const auto path = [&](const char* name) { return std::string(folder / name); };
    for (const char* name : {"kept", "moved", "removed"}) folder.write(name, name);

    for (int run = 0; run < 2; ++run) {
      CHECK(list_as(guest, folder.path()) ==
            std::multiset<std::string>{"kept", "moved", "removed"});
      for (const char* name : {"a", "b", "c", "d", "e"}) {
        CHECK(write_as(guest, path(name), O_CREAT | O_EXCL, "new") == 3);
      }
      CHECK(guest.call(SYS_rename, path("moved"), path("a")) == 0);
      CHECK(guest.call(SYS_unlink, path("removed")) == 0);
      CHECK(guest.call(SYS_mkdir, path("folder"), 0700) == 0);
      CHECK(read_as(guest, path("a")) == "moved");
      CHECK(read_as(guest, path("removed")) == "(missing)");
      CHECK(list_as(guest, folder.path()) ==
            std::multiset<std::string>{"a", "b", "c", "d", "e", "folder", "kept"});
      const std::vector<std::string> on_disk = names_in(folder.path());
      CHECK(Names(on_disk.begin(), on_disk.end()) == Names{"kept", "moved", "removed"});
      guest.next_run();
    }
  }
}

TEST_CASE("what is written into an old file lasts only without containment") {
  for (const auto containment : {on, off}) {
    FakeGuest guest("", containment);
    const std::string file = guest.working_directory.write("file", "old");
    CHECK(read_as(guest, file) == "old");
    CHECK(write_as(guest, file, O_TRUNC, "new") == 3);
    CHECK(read_as(guest, file) == "new");
    guest.next_run();
    CHECK(read_as(guest, file) == (containment == on ? "old" : "new"));
  }
}

TEST_CASE(
    "a real folder is never moved, and a file elsewhere is changed only without containment") {
  for (const auto containment : {on, off}) {
    const TempDir elsewhere;
    const std::string file = elsewhere.write("file", "old");
    const std::string folder = elsewhere / "folder";
    std::filesystem::create_directory(folder);
    FakeGuest guest("", containment);
    CHECK(guest.call(SYS_rename, folder, folder + "2") == (containment == on ? -EACCES : 0));
    CHECK(write_as(guest, file, 0, "new") == (containment == on ? -EACCES : 3));
    CHECK(std::filesystem::is_directory(folder));
    CHECK((guest.runtime->channel.containment.refused != 0) == (containment == on));
  }
}

TEST_CASE("a run cannot write more than its quota of disk") {
  FakeGuest guest;
  const std::string file = guest.working_directory / "file";
  const std::string text(600 << 10, 'x');
  CHECK(write_as(guest, file, O_CREAT, text) == std::ssize(text));
  CHECK(write_as(guest, file, O_APPEND, text) == -ENOSPC);
  guest.next_run();
  CHECK(write_as(guest, file, O_CREAT, text) == std::ssize(text));
}

}  // namespace
}  // namespace braid::test
