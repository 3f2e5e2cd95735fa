#include <braid/cluster/detail/connection.hpp>

#include <cstring>
#include <stdexcept>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::detail::cluster {
namespace {

void require(natsStatus status) {
  if (status != NATS_OK) throw std::runtime_error("libnats failed: " + last_error(status));
}

// The library starts threads, and would have the whole process ignore SIGPIPE.
void open_library() {
  const SignalsBlocked blocked;
  struct sigaction on_closed_pipe{};
  sigaction(SIGPIPE, nullptr, &on_closed_pipe);
  const natsStatus status = nats_Open(-1);
  sigaction(SIGPIPE, &on_closed_pipe, nullptr);
  require(status);
}

// The library puts credentials into JSON as they are.
std::string json_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    escaped +=
        code < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", code) : std::string{c};
  }
  return escaped;
}

natsStatus give_jwt(char** jwt, char** /*error*/, void* credentials) {
  *jwt = strdup(static_cast<Credentials*>(credentials)->jwt.c_str());
  return *jwt == nullptr ? NATS_NO_MEMORY : NATS_OK;
}

// The library takes a signature whose first byte is zero for an empty string, and sends none. That
// is one nonce in 256, and only a new connection brings another.
constexpr natsStatus needs_another_nonce = NATS_NOT_YET_CONNECTED;
constexpr int max_nonces = 8;

natsStatus sign(char** /*error*/, unsigned char** signature, int* size, const char* nonce,
                void* credentials) {
  // A server that knows no nkeys sends no nonce.
  const bool signed_it = nats_Sign(static_cast<Credentials*>(credentials)->seed.c_str(), nonce,
                                   signature, size) == NATS_OK;
  if (!signed_it) return NATS_CONNECTION_AUTH_FAILED;
  return (*signature)[0] == 0 ? needs_another_nonce : NATS_OK;
}

}  // namespace

ByteView body_of(const natsMsg& message) {
  return view_of(
      {natsMsg_GetData(&message), static_cast<std::size_t>(natsMsg_GetDataLength(&message))});
}

std::string last_error(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* recorded = nats_GetLastError(&last);
  std::string_view text = recorded != nullptr && last == status ? recorded : "";
  // It starts with a place in the library's source: "(conn.c:123): ".
  if (const std::size_t end = text.find("): "); end != std::string_view::npos) {
    text.remove_prefix(end + 3);
  }
  return printable(text.empty() ? natsStatus_GetText(status) : text);
}

SignalsBlocked::SignalsBlocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

Endpoint::Endpoint(const Address& address, const TlsFiles& files)
    : credentials_(std::make_unique<Credentials>(address.credentials)) {
  open_library();
  require(natsOptions_Create(Into(options_)));
  require(natsOptions_SetURL(options(), address.url().c_str()));
  require(natsOptions_SetName(options(), "braid"));
  require(natsOptions_SetAllowReconnect(options(), false));
  require(natsOptions_SetIgnoreDiscoveredServers(options(), true));
  require(natsOptions_SetSendAsap(options(), true));
  require(natsOptions_SetTimeout(options(), Connection::patience_ms));
  require(natsOptions_SetWriteDeadline(options(), Connection::patience_ms));
  // The default one prints over the status screen. `Connection::check` gives the same errors.
  require(natsOptions_SetErrorHandler(
      options(), [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));
  set_tls(address, files);
  set_credentials();
}

void Endpoint::set_tls(const Address& address, const TlsFiles& files) {
  if (files.certificate.empty() != files.key.empty()) {
    throw UsageError("--cluster-cert and --cluster-key go together; give both");
  }
  if (!address.tls && files.authority.empty() && files.certificate.empty()) return;
  tls_ = true;
  require(natsOptions_SetSecure(options(), true));
  const bool ipv6 = address.host.starts_with('[');
  const std::string name = ipv6 ? address.host.substr(1, address.host.size() - 2) : address.host;
  require(natsOptions_SetExpectedHostname(options(), name.c_str()));

  if (!files.authority.empty() &&
      natsOptions_LoadCATrustedCertificates(options(), files.authority.c_str()) != NATS_OK) {
    throw UsageError(fmt::format("cannot read a certificate from {}; give --cluster-ca a PEM file",
                                 quoted(files.authority)));
  }
  if (!files.certificate.empty() &&
      natsOptions_LoadCertificatesChain(options(), files.certificate.c_str(), files.key.c_str()) !=
          NATS_OK) {
    throw UsageError(
        fmt::format("cannot use the certificate {} with the key {}; give PEM files that match",
                    quoted(files.certificate), quoted(files.key)));
  }
}

// The library has no status for this. Under TLS 1.3 a server judges the client's certificate after
// the handshake, so all that the library sees is that it hangs up then.
bool Endpoint::shows_distrust(std::string_view error) const {
  const auto says = [&](std::string_view words) { return error.find(words) != error.npos; };
  return says("cert") || says("SSL_write") || (tls_ && says("Expected 'PONG'"));
}

void Endpoint::set_credentials() {
  Credentials& given = *credentials_;
  if (!given.jwt.empty()) {
    require(natsOptions_SetUserCredentialsCallbacks(options(), give_jwt, &given, sign, &given));
  } else if (!given.public_key.empty()) {
    require(natsOptions_SetNKey(options(), given.public_key.c_str(), sign, &given));
  } else if (!given.user.empty()) {
    require(natsOptions_SetUserInfo(options(), json_escaped(given.user).c_str(),
                                    json_escaped(given.password).c_str()));
  } else if (!given.token.empty()) {
    require(natsOptions_SetToken(options(), json_escaped(given.token).c_str()));
  }
}

Connection::Connection(const Endpoint& endpoint) {
  natsStatus status = needs_another_nonce;
  for (int nonces = 0; nonces < max_nonces && status == needs_another_nonce; ++nonces) {
    status = natsConnection_Connect(Into(connection_), endpoint.options());
  }
  if (status == NATS_CONNECTION_AUTH_FAILED) {
    throw UsageError(fmt::format(
        "refused the login ({}); check the credentials in the URL or in --cluster-creds",
        last_error(status)));
  }
  if (status == NATS_SECURE_CONNECTION_WANTED) {
    throw UsageError("does not use TLS; configure it to, or use nats:// with no certificates");
  }
  if (status != NATS_OK && endpoint.shows_distrust(last_error(status))) {
    throw UsageError(
        fmt::format("and this node do not trust each other ({}); check the host's name, "
                    "--cluster-ca and --cluster-cert",
                    last_error(status)));
  }
  if (status != NATS_OK) throw std::runtime_error("cannot be reached (" + last_error(status) + ")");

  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = patience_ms;
  check(natsConnection_JetStream(Into(jet_stream_), core(), &options));
}

void Connection::check(natsStatus status) const {
  if (status == NATS_OK) return;
  const std::string error = last_error(status);
  // A forbidden request times out, and the server's reason arrives as the connection's last error.
  const char* complaint = nullptr;
  if (status == NATS_TIMEOUT &&
      natsConnection_GetLastError(core(), &complaint) == NATS_NOT_PERMITTED) {
    throw UsageError(
        fmt::format("forbids a subject ({}); see docs/guides/cluster.md for those to allow",
                    printable(complaint)));
  }
  throw std::runtime_error("failed a request (" + error + ")");
}

}  // namespace braid::detail::cluster
