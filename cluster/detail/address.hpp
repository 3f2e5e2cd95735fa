// Where the server is, and who this node is to it. No error from here repeats what it was given,
// because any part of that may be a secret.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace braid::detail::cluster {

// One of NATS's ways to log in: a token, a user with a password, or a seed with its JWT or key.
struct Credentials {
  std::string token{};
  std::string user{};
  std::string password{};
  std::string seed{};
  std::string jwt{};
  std::string public_key{};

  // Reads a .creds file, an nkey's seed and public key, or one line of USER:PASSWORD or a token.
  // Throws UsageError.
  [[nodiscard]] static Credentials parse(std::string_view text);

  [[nodiscard]] bool empty() const { return token.empty() && user.empty() && seed.empty(); }
};

struct Address {
  bool tls = false;
  std::string host;
  std::uint16_t port = 4222;
  Credentials credentials;

  // Reads [nats://|tls://][USER:PASSWORD@|TOKEN@]HOST[:PORT]. Throws UsageError.
  [[nodiscard]] static Address parse(std::string_view url);

  // Without the credentials.
  [[nodiscard]] std::string url() const;
};

// A URL, well formed or not, as it may be stored.
[[nodiscard]] std::string without_credentials(std::string url);

}  // namespace braid::detail::cluster
