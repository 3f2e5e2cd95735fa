#include <braid/base/process/child_process.hpp>

#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <doctest/doctest.h>

namespace braid {
namespace {

using namespace std::chrono_literals;

[[noreturn]] int sleep_forever() {
  for (;;) pause();
}

std::optional<int> final_status(const ChildProcess& child) {
  child.wait();
  return child.status();
}

// Returns once every other holder of the writing end has closed it, or has died.
std::string drain(Pipe& pipe) {
  pipe.writer = {};
  std::string text;
  for (char next = 0; read(pipe.reader.get(), &next, 1) == 1;) text += next;
  return text;
}

void send_byte(const Pipe& pipe) {
  if (write(pipe.writer.get(), "x", 1) != 1) std::abort();
}

void await_byte(const Pipe& pipe) {
  char byte = 0;
  REQUIRE(read(pipe.reader.get(), &byte, 1) == 1);
}

TEST_CASE("a child's status stays readable, and its id reserved, until its owner goes") {
  std::optional child = ChildProcess::run({}, [] { return 7; });
  const pid_t pid = child->pid();
  CHECK(child->wait_for(1h));
  CHECK(child->status() == W_EXITCODE(7, 0));
  CHECK(child->status() == W_EXITCODE(7, 0));
  CHECK(kill(pid, 0) == 0);
  child.reset();
  CHECK(waitpid(pid, nullptr, WNOHANG) == -1);
}

TEST_CASE("a child that runs on outlasts a wait, and ends with its last owner") {
  Pipe pipe("no pipe");
  std::optional<ChildProcess> owner;
  {
    ChildProcess child = ChildProcess::run({}, sleep_forever);
    owner = std::move(child);
  }
  CHECK_FALSE(owner->wait_for(5ms));
  CHECK_FALSE(owner->status());
  owner.reset();
  CHECK(drain(pipe).empty());
}

TEST_CASE("a stopped child has not ended") {
  const ChildProcess child = ChildProcess::run({}, sleep_forever);
  child.signal(SIGSTOP);
  while (!child.status_or_stop()) child.wait_for(1ms);
  CHECK(child.status_or_stop() == W_STOPCODE(SIGSTOP));
  CHECK_FALSE(child.has_ended());
  child.signal(SIGKILL);
  CHECK(final_status(child) == SIGKILL);
}

TEST_CASE("an exception in a child does not unwind into its copy of the caller") {
  const ChildProcess child = ChildProcess::run({}, []() -> int {
    std::set_terminate([] { _exit(9); });
    throw std::runtime_error("in the child");
  });
  CHECK(final_status(child) == W_EXITCODE(9, 0));
}

TEST_CASE("a child with a death signal dies when its parent is killed") {
  Pipe pipe("no pipe");
  const ChildProcess parent = ChildProcess::run({}, [&] {
    const ChildProcess child = ChildProcess::run({"no child", SIGKILL}, [&] {
      send_byte(pipe);
      return sleep_forever();
    });
    return sleep_forever();
  });
  await_byte(pipe);
  parent.signal(SIGKILL);
  CHECK(drain(pipe).empty());
}

TEST_CASE("a group can be signalled after its leader has ended") {
  Pipe pipe("no pipe");
  const ChildProcess leader = ChildProcess::run({}, []() -> int {
    setpgid(0, 0);
    const ChildProcess member = ChildProcess::run({}, sleep_forever);
    _exit(0);
  });
  CHECK(final_status(leader) == 0);
  leader.signal_group(SIGKILL);
  CHECK(drain(pipe).empty());
}

TEST_CASE("a child executes a program, or says why it cannot") {
  Pipe pipe("no pipe");
  const auto status_of = [&](const std::string& program, bool prepared) {
    return final_status(ChildProcess::execute(
        {"cannot start it"}, program, StringArray({"sh", "-c", "exit $CODE"}),
        StringArray({"CODE=5"}),
        [&] { return dup2(pipe.writer.get(), STDERR_FILENO) >= 0 && prepared; }));
  };
  CHECK(status_of("/bin/sh", true) == W_EXITCODE(5, 0));
  CHECK(status_of("/no/such/program", true) == W_EXITCODE(1, 0));
  CHECK(status_of("/bin/sh", false) == W_EXITCODE(1, 0));
  CHECK(drain(pipe).starts_with("cannot start it: No such file or directory\ncannot start it"));
}

TEST_CASE("a script gets its arguments as words, not as code") {
  Pipe pipe("no pipe");
  const auto shell = ChildProcess::shell({.text = R"(printf '[%s]' "$@")",
                                          .arguments = {"a b", "$(exit)"},
                                          .output_fd = pipe.writer.get()});
  CHECK(drain(pipe) == "[a b][$(exit)]");
}

TEST_CASE("a child is seen to end even if SIGCHLD is ignored") {
  const ChildProcess parent = ChildProcess::run({}, [] {
    std::signal(SIGCHLD, SIG_IGN);
    const ChildProcess child = ChildProcess::run({}, [] { return 3; });
    child.wait();
    return child.has_ended() && !child.status() ? 0 : 1;
  });
  CHECK(final_status(parent) == 0);
}

}  // namespace
}  // namespace braid
