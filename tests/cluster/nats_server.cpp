#include "cluster/nats_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <braid/cluster/detail/connection.hpp>

namespace braid::test {
namespace {

using namespace detail::cluster;

sockaddr_in loopback(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

UniqueFd tcp_socket() { return UniqueFd(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

Connection connection_to(const std::string& url) {
  return Connection(Endpoint(Address::parse(url), {}));
}

}  // namespace

ReservedPort::ReservedPort() : socket_(tcp_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  number_ = ntohs(address.sin_port);
  const int shared = 1;
  REQUIRE(setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &shared, sizeof shared) == 0);
}

bool ReservedPort::answers() const {
  const sockaddr_in address = loopback(number_);
  return connect(tcp_socket().get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
         0;
}

void ReservedPort::listen_in_silence() const { REQUIRE(listen(socket_.get(), SOMAXCONN) == 0); }

UniqueFd ReservedPort::next_client() const {
  pollfd waiting{socket_.get(), POLLIN, 0};
  if (poll(&waiting, 1, 60'000) != 1) return {};
  return UniqueFd(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

NatsServer::NatsServer(std::string configuration, bool jet_stream) {
  configuration += fmt::format("\nlisten: \"{}\"\n", address());
  if (jet_stream) configuration += fmt::format("jetstream {{ store_dir: \"{}\" }}\n", store());
  home_.write("server.conf", configuration);
  start();
}

void NatsServer::start() {
  // Debian puts it where only root looks.
  const char* packaged = "/usr/sbin/nats-server";
  const std::string server = std::filesystem::exists(packaged) ? packaged : "nats-server";
  const std::string log = home_.write("log", "");
  process_.emplace(Words{server, "-c", home_ / "server.conf", "-l", log});
  const bool ready = eventually([this] { return port_.answers(); });
  REQUIRE_MESSAGE(ready, contents_of(log));
}

void NatsServer::publish(const std::string& subject, std::string_view body) const {
  const Connection connection = connection_to(url());
  connection.check(js_Publish(nullptr, connection.jet_stream(), subject.c_str(), body.data(),
                              static_cast<int>(body.size()), nullptr, nullptr));
}

std::uint64_t NatsServer::messages_in(const std::string& stream) const {
  const Connection connection = connection_to(url());
  Owned<jsStreamInfo> info;
  js_GetStreamInfo(Into(info), connection.jet_stream(), stream.c_str(), nullptr, nullptr);
  return info ? info->State.Msgs : 0;
}

}  // namespace braid::test
