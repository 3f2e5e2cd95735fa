#include <braid/cluster/detail/address.hpp>

#include <charconv>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>

namespace braid::detail::cluster {
namespace {

constexpr auto npos = std::string_view::npos;

[[noreturn]] void refuse_url(std::string_view fault) {
  throw UsageError(
      fmt::format("the URL of --cluster {}; write nats://HOST:PORT or tls://HOST:PORT", fault));
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool read_whole(std::string_view text, auto& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc{} && end == text.end();
}

// A percent sign that starts no escape stands for itself.
std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = 0;
    const bool escape =
        text[at] == '%' && at + 2 < text.size() && read_whole(text.substr(at + 1, 2), byte, 16);
    plain += escape ? static_cast<char>(byte) : text[at];
    if (escape) at += 2;
  }
  return plain;
}

Credentials token_or_password(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == npos) return {.token = std::string(text)};
  return {.user = std::string(text.substr(0, colon)),
          .password = std::string(text.substr(colon + 1))};
}

bool is_nkey(std::string_view word, std::string_view prefix, std::size_t length) {
  return word.starts_with(prefix) && word.size() == length &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == npos;
}

}  // namespace

Credentials Credentials::parse(std::string_view text) {
  constexpr std::size_t seed_length = 58;
  constexpr std::size_t public_key_length = 56;

  take_prefix(text, "\xEF\xBB\xBF");
  Credentials keys;
  for (const std::string& word : split(text, " \t\r\n")) {
    if (is_nkey(word, "SU", seed_length)) keys.seed = word;
    if (is_nkey(word, "U", public_key_length)) keys.public_key = word;
    if (word.starts_with("eyJ") && consists_of(word, "._-")) keys.jwt = word;
  }
  if (!keys.seed.empty()) {
    if (!keys.jwt.empty() || !keys.public_key.empty()) return keys;
    throw UsageError(
        "the file of --cluster-creds holds an nkey's seed alone; add a line with its public key, "
        "which starts with U and is in the server's configuration");
  }

  std::vector<std::string> lines = split(text, "\r\n");
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(" \t") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
  }
  std::erase(lines, "");
  if (lines.size() == 1) return token_or_password(lines.front());
  throw UsageError(
      "the file of --cluster-creds holds no credentials; give a .creds file, an nkey's seed and "
      "public key, or one line with USER:PASSWORD or a token");
}

Address Address::parse(std::string_view url) {
  Address address;
  address.tls = take_prefix(url, "tls://");
  if (!address.tls && !take_prefix(url, "nats://") && url.find("://") != npos) {
    refuse_url("has an unknown scheme");
  }
  if (const std::size_t at = url.rfind('@'); at != npos) {
    Credentials& given = address.credentials = token_or_password(url.substr(0, at));
    for (std::string* part : {&given.token, &given.user, &given.password}) {
      *part = percent_decoded(*part);
    }
    url.remove_prefix(at + 1);
  }
  if (url.ends_with('/')) url.remove_suffix(1);

  const bool ipv6 = url.starts_with('[') && url.find(']') != npos;
  const std::string_view host = url.substr(0, ipv6 ? url.find(']') + 1 : url.find(':'));
  if (!(ipv6 ? consists_of(host.substr(1, host.size() - 2), ":.") : consists_of(host, "._-"))) {
    refuse_url("does not name one host");
  }
  address.host = host;
  url.remove_prefix(host.size());
  if (url.empty()) return address;
  if (!take_prefix(url, ":") || !read_whole(url, address.port, 10) || address.port == 0) {
    refuse_url("does not end in a port from 1 to 65535");
  }
  return address;
}

std::string Address::url() const {
  return fmt::format("{}://{}:{}", tls ? "tls" : "nats", host, port);
}

std::string without_credentials(std::string url) {
  const std::size_t at = url.rfind('@');
  if (at == npos) return url;
  const std::size_t scheme = url.find("://");
  const std::size_t first = scheme < at ? scheme + 3 : 0;
  return url.erase(first, at + 1 - first);
}

}  // namespace braid::detail::cluster
