// A contained target leaves other processes, the network and the machine's resources alone.
#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "deeds.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// A datagram socket of the test's own.
template <class Address>
struct Listener {
  Listener(int family, Address wanted) : fd(socket(family, SOCK_DGRAM, 0)), address(wanted) {
    socklen_t size = sizeof address;
    REQUIRE(bind(fd, reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size);
  }
  ~Listener() { close(fd); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  [[nodiscard]] int received() const {
    int count = 0;
    for (char byte = 0; recv(fd, &byte, 1, MSG_DONTWAIT) > 0;) ++count;
    return count;
  }

  int fd;
  Address address;
};

TEST_CASE_FIXTURE(Deeds, "the network and other programs' sockets need --allow-network") {
  const Listener udp(AF_INET, sockaddr_in{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}});
  const std::string path = outside / "socket";
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Listener local(AF_UNIX, address);
  const Words scripts = {"udp " + std::to_string(ntohs(udp.address.sin_port)) + " x",
                         "connect " + path + " x", "sendmsg " + path + " x"};
  for (const std::string& each : all_doers) {
    doer = each;
    CAPTURE(doer);
    CHECK(run(scripts) == exits({EACCES, EACCES, EACCES}));
    CHECK(udp.received() + local.received() == 0);
    if (doer != "deeds_afl") {
      CHECK(contains(said, "--allow-network lets it"));
      CHECK(run({"bind own\nconnect own x", "bind own\nsendmsg own x"}) == exits({0, 0}));
    }
    CHECK(run(scripts, {"--allow-network"}) == exits({0, 0, 0}));
    CHECK(udp.received() + local.received() == 3);
  }
}

TEST_CASE_FIXTURE(Deeds,
                  "other programs' abstract sockets are out of reach, without Landlock too") {
  const std::string name = "@" + mark;
  sockaddr_un address{AF_UNIX, {}};
  mark.copy(address.sun_path + 1, sizeof address.sun_path - 2);
  const Listener other(AF_UNIX, address);
  launcher = {target("no_landlock")};
  CHECK(run({"connect " + name + " x", "sendmsg " + name + " x",
             "bind " + name + "2\nconnect " + name + "2 x"}) == exits({EACCES, EACCES, 0}));
  CHECK(other.received() == 0);
  CHECK(run({"connect " + name + " x"}, {"--allow-network"}) == exits({0}));
  CHECK(other.received() == 1);
}

TEST_CASE_FIXTURE(Deeds, "only the target's own processes get its signals") {
  const Command bystander({"sleep", "600"});
  const std::string pid = std::to_string(bystander.pid());
  const int priority = getpriority(PRIO_PROCESS, static_cast<id_t>(bystander.pid()));
  launcher = {target("no_landlock")};
  for (const std::string each : {"deeds", "deeds_arm", "deeds_i386", "deeds_mips"}) {
    doer = each;
    CAPTURE(doer);
    CHECK(run({"kill " + pid, "renice " + pid, "kill-parent", "kill-child", "shmget", "kill 0"}) ==
          exits({EPERM, EPERM, EPERM, 0, EPERM}) + ", crash 9");
    CHECK(contains(said, "kept from calling kill on a process that is not its own"));
  }

  launcher.clear();
  doer = "deeds_afl";
  CHECK(run({"renice " + pid, "kill-parent\nwait 100", "kill-child", "abort"}) ==
        exits({EPERM, 255, 0}) + ", crash 6");
  CHECK(run({"kill " + pid}) == exits({EPERM}));
  CHECK(getpriority(PRIO_PROCESS, static_cast<id_t>(bystander.pid())) == priority);
  CHECK(contains(contents_of("/proc/" + pid + "/status"), "sleeping"));
}

TEST_CASE_FIXTURE(Deeds, "a run has so many processes and threads, and none outlives it") {
  CHECK(run({"deafen\nfork 600", "threads 600", "threads 600 1", "fork 2"}, {"--memory", "0"}) ==
        exits({EAGAIN, EAGAIN, 0, 0}));
  CHECK(contains(said, "limit of 256 processes and threads"));
  CHECK(run({"deafen\nfork 3\nwait 600000", "where"}, {"--timeout", "1000"}) ==
        "timeout 0, exit 0");
  CHECK(eventually([&] { return survivors() == 0; }));

  doer = "deeds_afl";
  CHECK(run({"deafen\nfork 700\nwait 600000", "fork 2"}) == "out-of-memory 0, exit 0");
  CHECK(contains(said, "limit of 256 processes and threads"));
  CHECK(eventually([&] { return survivors() == 0; }));
}

TEST_CASE_FIXTURE(Deeds, "children that have gone do not count, even if nobody waited for them") {
  CHECK(run({"fork-in-turn 300"}) == exits({0}));
}

TEST_CASE_FIXTURE(Deeds, "a fork server's grandchildren end when the fuzzer is killed") {
  const std::string script = own.write("script", "deafen\nfork 3\nwait 600000");
  const Command fuzzer({"env", "TMPDIR=" + own.path().native(), program("braid"), "run", "-i",
                        script, "--timeout", "600000", "--", target("deeds_afl"), "@@", mark},
                       work.path());
  REQUIRE(eventually([&] { return survivors() >= 6; }));
  kill(fuzzer.pid(), SIGKILL);
  CHECK(eventually([&] { return survivors() == 0; }));
}

TEST_CASE_FIXTURE(Deeds, "the limit on memory holds for a run's processes together") {
  const Words limit = {"--memory", "64"};
  CHECK(run({"allocate 600", "allocate 8"}, limit) == exits({ENOMEM, 0}));
  CHECK(contains(said, "limit of 64 MiB of memory; --memory raises it"));
  const Words scripts = {"fork 16 50\nwait 600000", "fork 2 8"};
  CHECK(run(scripts, limit) == "out-of-memory 0, exit 0");
  doer = "deeds_afl";
  CHECK(run(scripts, limit) == "out-of-memory 0, exit 0");
  CHECK(contains(said, "--memory raises it"));
  CHECK(eventually([&] { return survivors() == 0; }));
}

TEST_CASE_FIXTURE(Deeds, "a run has so much disk, and the next has it again") {
  CHECK(run({"fill 3 100", "to-tmp\nfill 1 300", "fill 20000 0", "fill 1 100"}) ==
        exits({ENOSPC, ENOSPC, ENOSPC, 0}));
  CHECK(contains(said, "limit of 256 MiB in 16,384 files"));
  CHECK(run({"reserve 300"}, {"--memory", "2000"}) == exits({0}));
  for (const std::string& each : all_doers) {
    doer = each;
    CAPTURE(doer);
    CHECK(run({"reserve 300", "reserve 1"}) == exits({doer == "deeds_afl" ? EFBIG : ENOSPC, 0}));
  }
  CHECK(run({"fill 3 100\nwait 600000", "stat big0"}) == "out-of-memory 0, " + exits({ENOENT}));
  CHECK(std::distance(fs::directory_iterator(own.path()), {}) == 1);
}

TEST_CASE_FIXTURE(Deeds, "the limit on disk holds under cmin, tmin and triage too") {
  // No shorter line names a number that is any larger, or another deed.
  const std::string hog = own.write("in/hog", "reserve 300\nabort");
  own.write("in/modest", "fill 1 1");
  const Words command = {"--timeout", "30000", "--", target("deeds"), "@@"};
  for (const Words& words : {Words{"cmin", "-i", own / "in", "-o", own / "fewer"} + command,
                             Words{"tmin", "-i", hog, "-o", own / "shorter"} + command}) {
    CHECK(contains(run_command(Words{program("braid")} + words, work.path()).err, "256 MiB"));
  }
  run_command(Words{program("braid"), "fuzz", "-o", own / "out", "--execs", "1"} + command,
              work.path());
  fs::copy(hog, own / "out/default/crashes/id:000000");
  const Finished triage = run_command({program("braid"), "triage", own / "out"}, work.path());
  CHECK(contains(triage.err, "256 MiB"));
  CHECK(contains(triage.out, "out of memory"));
  CHECK(fs::is_empty(work.path()));
}

TEST_CASE_FIXTURE(Deeds, "a run that overwrites the shared memory spoils no other") {
  CHECK(run({"where", "scribble 0", "unlink none", "scribble 255", "scribble 65", "abort"}) ==
        exits({0, 255, ENOENT, 255, 255}) + ", crash 6");
  CHECK(contains(said, "the target overwrote the memory"));

  // Edges keep their indexes: there are as many as without those runs.
  const auto edges_with = [&](const Words& seeds) {
    const TempDir dir;
    for (std::size_t index = 0; index < seeds.size(); ++index) {
      dir.write("in/" + std::to_string(index), seeds[index]);
    }
    const Finished run = run_command({program("braid"), "run", "--json", "-i", "in", "--timeout",
                                      "30000", "--", target("deeds"), "@@"},
                                     dir.path());
    return nlohmann::json::parse(run.out)["edges"];
  };
  CHECK(edges_with({"where", "scribble 7", "stat .", "where"}) == edges_with({"stat .", "where"}));
}

TEST_CASE_FIXTURE(Deeds, "a campaign on a target that misbehaves goes on to its end") {
  // The budget ends with the seeds, so no run aims at anything but these.
  int number = 0;
  for (const std::string& script : Words{"where", "unlink " + canary, "kill-parent", "scribble 170",
                                         "deafen\nfork 300", "allocate 600", "abort"}) {
    own.write("seeds/" + std::to_string(number++), script);
  }
  for (const std::string each : {"deeds", "deeds_afl"}) {
    CAPTURE(each);
    const Finished campaign =
        run_command({program("braid"), "fuzz", "-i", own / "seeds", "-o", each, "--execs", "7",
                     "--memory", "128", "--timeout", "30000", "--", target(each), "@@", mark},
                    work.path());
    CHECK_MESSAGE(campaign.status == 0, campaign.err);
    CHECK(contents_of(canary) == "alive");
    CHECK(eventually([&] { return survivors() == 0; }));
  }
}

}  // namespace
}  // namespace braid::test
