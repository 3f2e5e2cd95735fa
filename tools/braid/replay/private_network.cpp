#include "replay/private_network.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/process/descriptor_passing.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

constexpr const char* no_namespace = "this machine allows no network namespace";

bool write_setting(const char* path, const std::string& text) {
  const UniqueFd file(open(path, O_WRONLY | O_CLOEXEC));
  return write(file.get(), text.data(), text.size()) == std::ssize(text);
}

// The user keeps their id, since a server may act otherwise as root.
bool leave_network() {
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  return unshare(CLONE_NEWNET) == 0 ||
         (unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 && write_setting("/proc/self/uid_map", user) &&
          write_setting("/proc/self/setgroups", "deny") &&
          write_setting("/proc/self/gid_map", group));
}

// If this fails, the address is there already, or the server will say that it is missing.
void add_address(const std::string& address) {
  // The kernel's in6_ifreq, whose header clashes with the C library's.
  struct {
    in6_addr address;
    std::uint32_t prefix_length;
    unsigned interface;
  } six{{}, 128, if_nametoindex("lo")};
  sockaddr_in four{AF_INET, 0, {}, {}};
  if (inet_pton(AF_INET6, address.c_str(), &six.address) == 1) {
    ioctl(UniqueFd(socket(AF_INET6, SOCK_DGRAM, 0)).get(), SIOCSIFADDR, &six);
  } else if (inet_pton(AF_INET, address.c_str(), &four.sin_addr) == 1 &&
             !address.starts_with("127.")) {
    ifreq alias{};
    std::strcpy(alias.ifr_name, "lo:1");
    std::memcpy(&alias.ifr_addr, &four, sizeof four);
    ioctl(UniqueFd(socket(AF_INET, SOCK_DGRAM, 0)).get(), SIOCSIFADDR, &alias);
  }
}

bool set_up_loopback(const std::string& address) {
  ifreq loopback{};
  std::strcpy(loopback.ifr_name, "lo");
  loopback.ifr_flags = IFF_UP;
  const UniqueFd control(socket(AF_INET, SOCK_DGRAM, 0));
  if (ioctl(control.get(), SIOCSIFFLAGS, &loopback) != 0) return false;
  add_address(address);
  // A contained server has no privilege to bind a low port.
  write_setting("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
  return true;
}

// The holder's life. Each answer has an errno, and the first says whether the namespace is ready.
int hold_network(const UniqueFd& requests, const std::string& address) {
  const bool is_ready = leave_network() && set_up_loopback(address);
  PassedDescriptor::send(requests, is_ready ? 0 : errno, {});
  for (std::array<int, 2> kind{}; is_ready && read(requests.get(), &kind, sizeof kind) > 0;) {
    const UniqueFd made(socket(kind[0], kind[1] | SOCK_NONBLOCK, 0));
    PassedDescriptor::send(requests, made ? 0 : errno, made);
  }
  return 0;
}

UniqueFd answer_from(const UniqueFd& requests, const char* failure) {
  PassedDescriptor answer = PassedDescriptor::receive(requests).value_or(PassedDescriptor{EPIPE});
  if (answer.number != 0) throw std::system_error(answer.number, std::generic_category(), failure);
  return std::move(answer.descriptor);
}

std::string namespace_file(pid_t process, const char* kind) {
  return fmt::format("/proc/{}/ns/{}", process, kind);
}

// Empty for a process that has ended.
std::filesystem::path namespace_of(pid_t process, const char* kind) {
  std::error_code gone;
  return std::filesystem::read_symlink(namespace_file(process, kind), gone);
}

}  // namespace

PrivateNetwork::PrivateNetwork(const std::string& address) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), no_namespace);
  }
  requests_ = UniqueFd(ends[0]);
  UniqueFd holders_end(ends[1]);
  holder_ = ChildProcess::run({no_namespace, SIGKILL}, [&] {
    requests_ = {};
    return hold_network(holders_end, address);
  });
  holders_end = {};
  answer_from(requests_, no_namespace);

  const auto open_namespace = [&](const char* kind) {
    UniqueFd file(open(namespace_file(holder_->pid(), kind).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw std::system_error(errno, std::generic_category(), no_namespace);
    return file;
  };
  network_ = open_namespace("net");
  if (namespace_of(holder_->pid(), "user") != namespace_of(getpid(), "user")) {
    users_ = open_namespace("user");
  }
}

PrivateNetwork::~PrivateNetwork() {
  for (const pid_t member : members()) kill(member, SIGKILL);
}

bool PrivateNetwork::enter() const {
  return (!users_ || setns(users_.get(), CLONE_NEWUSER) == 0) &&
         setns(network_.get(), CLONE_NEWNET) == 0;
}

std::vector<pid_t> PrivateNetwork::members() const {
  std::error_code unreadable;
  const std::filesystem::path own =
      std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", network_.get()), unreadable);
  if (own.empty()) return {};
  std::vector<pid_t> found = all_processes();
  std::erase_if(found, [&](pid_t process) {
    return process == holder_->pid() || namespace_of(process, "net") != own;
  });
  return found;
}

UniqueFd PrivateNetwork::socket(int domain, int type) const {
  const std::array kind = {domain, type};
  send(requests_.get(), &kind, sizeof kind, MSG_NOSIGNAL);
  return answer_from(requests_, "cannot make a socket in a network namespace");
}

std::vector<std::vector<std::string>> PrivateNetwork::table(const std::string& name) const {
  std::ifstream file(fmt::format("/proc/{}/net/{}", holder_->pid(), name));
  std::vector<std::vector<std::string>> rows;
  std::string line;
  std::getline(file, line);  // The headings.
  while (std::getline(file, line)) rows.push_back(split(line, " "));
  return rows;
}

}  // namespace braid
