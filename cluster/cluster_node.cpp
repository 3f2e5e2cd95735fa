#include <braid/cluster/cluster_node.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/detail/exchange.hpp>
#include <braid/cluster/detail/network_thread.hpp>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] void __msan_init();

namespace braid {
namespace {

using namespace std::chrono_literals;
using namespace detail::cluster;
using Clock = std::chrono::steady_clock;

constexpr std::size_t longest_name = 64;
constexpr std::size_t max_credentials_size = 64 << 10;
constexpr Clock::duration shortest_slice = 100ms;
constexpr Clock::duration patience_on_leaving = 5s;
constexpr Clock::duration patience_in_an_outage = 500ms;

void check_name(const std::string& campaign) {
  if (campaign.empty()) {
    throw UsageError("--cluster needs --campaign NAME, the same on every machine");
  }
  if (campaign.size() > longest_name || !consists_of(campaign, "-_")) {
    throw UsageError(fmt::format("--campaign takes up to {} letters, digits, - and _, not {}",
                                 longest_name, quoted(campaign)));
  }
}

// The path is not shown, in case it is the secret itself.
Credentials credentials_in(const std::string& file) try {
  return Credentials::parse(text_of(read_file(file, max_credentials_size)));
} catch (const std::system_error& error) {
  throw UsageError(fmt::format("cannot read the file of --cluster-creds: {}; check its path",
                               error.code().message()));
}

}  // namespace

// The loop's side of the mailbox.
class ClusterNode::Impl {
 public:
  [[nodiscard]] ClientConfig config_for(const Session& session) const {
    check_name(campaign);
    // MemorySanitizer would report everything that libnats's threads write as uninitialised.
    if (__msan_init != nullptr) {
      throw UsageError(
          "a harness with MemorySanitizer cannot use --cluster; let it --sync with a node that "
          "can");
    }
    Address server = *address;
    if (!credentials.empty()) {
      if (!server.credentials.empty()) {
        throw UsageError(
            "both the URL of --cluster and --cluster-creds give credentials; drop one");
      }
      server.credentials = credentials_in(credentials);
    }
    const Settings& settings = session.settings;
    return {.endpoint = Endpoint(server, tls),
            .server = server.url(),
            .campaign = campaign,
            .manifest = Manifest::of(settings.target, session.program_hash),
            .directory = std::filesystem::absolute(settings.output) / settings.instance,
            .max_size = settings.target.max_len};
  }

  // The thread starts only once the target has been shown to work, so that a mistyped command
  // creates no campaign on the server.
  NetworkThread& network() {
    if (!network_) network_.emplace(std::move(*config));
    return *network_;
  }

  NetworkReport read_report() {
    NetworkReport report = network().mailbox().take_report();
    for (const std::string& line : report.notices) notice("cluster: " + line);
    sent += report.sent;
    withheld += report.withheld;
    rejected += report.rejected;
    return report;
  }

  // The options.
  std::optional<Address> address;
  std::string campaign;
  std::string credentials;
  TlsFiles tls;

  std::optional<ClientConfig> config;
  std::function<void(const std::string&)> notice;

  RunRequests requests;
  std::size_t next_request = 0;
  Clock::time_point last_turn = Clock::now();
  Clock::time_point next_slice;

  std::uint64_t sent = 0;
  std::uint64_t withheld = 0;
  std::uint64_t received = 0;
  std::uint64_t kept = 0;
  std::uint64_t rejected = 0;

 private:
  std::optional<NetworkThread> network_;
};

ClusterNode::ClusterNode() : impl_(std::make_unique<Impl>()) {}
ClusterNode::ClusterNode(ClusterNode&&) noexcept = default;
ClusterNode::~ClusterNode() = default;

void ClusterNode::declare(Declarations& declarations) {
  declarations.counter("sent", impl_->sent);
  declarations.counter("withheld", impl_->withheld);
  declarations.counter("received", impl_->received);
  declarations.counter("kept", impl_->kept);
  declarations.counter("rejected", impl_->rejected);

  declarations.file(bookmark_file);
  declarations.file(bookmark_draft);

  Impl& options = *impl_;
  declarations.begin_part("Many machines");
  declarations.option(
      {"--cluster", "URL", "Share finds through this NATS server", without_credentials},
      [&options](const std::string& url) { options.address = Address::parse(url); });
  declarations.option({"--campaign", "NAME", "The campaign on that server"}, options.campaign);
  declarations.option({"--cluster-creds", "FILE", "A .creds file, nkey, token or USER:PASSWORD"},
                      options.credentials);
  declarations.option(
      {"--cluster-ca", "FILE", "The authority that signed the server's certificate"},
      options.tls.authority);
  declarations.option({"--cluster-cert", "FILE", "This node's certificate"},
                      options.tls.certificate);
  declarations.option({"--cluster-key", "FILE", "The private key of that certificate"},
                      options.tls.key);
}

void ClusterNode::start(const Session& session) {
  if (!impl_->address) {
    const auto& [authority, certificate, key] = impl_->tls;
    if ((impl_->campaign + impl_->credentials + authority + certificate + key).empty()) return;
    throw UsageError("--campaign and --cluster-* need a server; add --cluster nats://HOST:PORT");
  }
  impl_->config = impl_->config_for(session);
  impl_->notice = session.notice;
  joined_ = true;
}

void ClusterNode::report(Status& status) {
  if (!joined_) return;
  const NetworkReport latest = impl_->read_report();
  if (latest.refusal && !status.final) throw Stopped{};
  constexpr std::array links = {"connecting", "connected", "disconnected"};
  status.facts.emplace_back(
      name, fmt::format("{}, {} sent, {} waiting, {} received, {} kept",
                        links[static_cast<std::size_t>(latest.link)], with_commas(impl_->sent),
                        with_commas(latest.waiting), with_commas(impl_->received),
                        with_commas(impl_->kept)));
}

// Runs the network thread's requests in slices of time, so that however much arrives, the stages
// keep half of the time.
void ClusterNode::run_requests(const std::function<Result(ByteView, const std::string&)>& run) {
  Impl& node = *impl_;
  const Clock::time_point start = Clock::now();
  const Clock::duration slice =
      std::max(start - std::exchange(node.last_turn, start), shortest_slice);
  if (start < node.next_slice) return;
  if (node.requests.empty()) node.requests = node.network().mailbox().take_requests();
  if (node.requests.empty()) return;

  do {
    RunRequest& request = node.requests[node.next_request++];
    const Result result = run(request.input, request.provenance);
    request.coverage.assign(result.coverage.begin(), result.coverage.end());
    node.received += !request.provenance.empty();
    node.kept += !request.provenance.empty() && result.kept;
    node.last_turn = Clock::now();
  } while (node.next_request < node.requests.size() && node.last_turn < start + slice);
  node.next_slice = node.last_turn + (node.last_turn - start);

  if (node.next_request < node.requests.size()) return;
  node.next_request = 0;
  node.network().mailbox().return_requests(std::exchange(node.requests, {}));
}

void ClusterNode::finish() {
  if (!std::exchange(joined_, false)) return;
  const bool outage = impl_->read_report().link == NetworkReport::Link::down;
  impl_->network().stop(outage ? patience_in_an_outage : patience_on_leaving);
  const NetworkReport latest = impl_->read_report();
  if (latest.refusal) throw UsageError(*latest.refusal);
  if (latest.link == NetworkReport::Link::connecting) {
    impl_->notice("cluster: the server has not answered; resume the campaign to send its finds");
  } else if (latest.waiting > 0) {
    impl_->notice(fmt::format("cluster: {} not sent; resume the campaign to send what is left",
                              counted(latest.waiting, "input")));
  }
}

}  // namespace braid
