#include <braid/cluster/cluster.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/detail/courier.hpp>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] void __msan_init();

namespace braid::detail {

struct ClusterOptions {
  std::optional<cluster::Address> address;
  std::string campaign;
  std::string credentials;
  cluster::TlsFiles tls;

  [[nodiscard]] bool any_but_the_address() const {
    return !(campaign + credentials + tls.authority + tls.certificate + tls.key).empty();
  }
};

namespace {

using namespace std::chrono_literals;
using namespace cluster;
using Clock = std::chrono::steady_clock;

constexpr std::size_t longest_name = 64;
constexpr std::size_t max_credentials_size = 64 << 10;
constexpr Clock::duration shortest_slice = 100ms;
constexpr Clock::duration patience_on_leaving = 5s;
constexpr Clock::duration patience_in_an_outage = 500ms;

void check_name(const std::string& campaign) {
  const auto allowed = [](unsigned char c) { return isalnum(c) != 0 || c == '-' || c == '_'; };
  if (campaign.empty()) {
    throw UsageError("--cluster needs --campaign NAME, the same on every machine");
  }
  if (campaign.size() > longest_name || !std::ranges::all_of(campaign, allowed)) {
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

Assignment assignment_for(const ClusterOptions& options, const Session& session) {
  check_name(options.campaign);
  // It would take all that libnats's threads have written for uninitialised.
  if (__msan_init != nullptr) {
    throw UsageError(
        "a harness with MemorySanitizer cannot use --cluster; let it --sync with a node that can");
  }
  Address address = *options.address;
  if (!options.credentials.empty()) {
    if (!address.credentials.empty()) {
      throw UsageError("both the URL of --cluster and --cluster-creds give credentials; drop one");
    }
    address.credentials = credentials_in(options.credentials);
  }
  const Settings& settings = session.settings;
  return {.endpoint = Endpoint(address, options.tls),
          .server = address.url(),
          .campaign = options.campaign,
          .charter = Charter::of(settings.target, session.program_hash),
          .directory = std::filesystem::absolute(settings.output) / settings.instance,
          .max_size = settings.target.max_len};
}

}  // namespace

// The loop's side of the mailbox.
class Cluster::Node {
 public:
  // The courier sets out only once the target has been shown to work, so that a mistyped command
  // founds no campaign.
  Courier& courier() {
    if (!courier_) courier_.emplace(std::move(*assignment));
    return *courier_;
  }

  News hear_news() {
    News news = courier().mailbox().take_news();
    for (const std::string& line : news.notices) notice("cluster: " + line);
    sent += news.sent;
    withheld += news.withheld;
    rejected += news.rejected;
    return news;
  }

  ClusterOptions options;
  std::optional<Assignment> assignment;
  std::function<void(const std::string&)> notice;

  Trials trials;
  std::size_t next_trial = 0;
  Clock::time_point last_turn = Clock::now();
  Clock::time_point next_slice;

  std::uint64_t sent = 0;
  std::uint64_t withheld = 0;
  std::uint64_t received = 0;
  std::uint64_t kept = 0;
  std::uint64_t rejected = 0;

 private:
  std::optional<Courier> courier_;
};

Cluster::Cluster() : node_(std::make_unique<Node>()) {}
Cluster::~Cluster() = default;

void Cluster::declare(Declarations& declarations) {
  declarations.counter("sent", node_->sent);
  declarations.counter("withheld", node_->withheld);
  declarations.counter("received", node_->received);
  declarations.counter("kept", node_->kept);
  declarations.counter("rejected", node_->rejected);

  ClusterOptions& options = node_->options;
  declarations.begin_part("Many machines");
  declarations.option(
      {"--cluster", "URL", "Share finds through this NATS server"},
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

void Cluster::start(const Session& session) {
  if (!node_->options.address) {
    if (!node_->options.any_but_the_address()) return;
    throw UsageError("--campaign and --cluster-* need a server; add --cluster nats://HOST:PORT");
  }
  node_->assignment = assignment_for(node_->options, session);
  node_->notice = session.notice;
  joined_ = true;
}

void Cluster::report(Status& status) {
  if (!joined_) return;
  const News news = node_->hear_news();
  if (news.refusal && !status.final) throw Stopped{};
  constexpr std::array links = {"connecting", "connected", "disconnected"};
  status.facts.emplace_back(
      name, fmt::format("{}, {} sent, {} waiting, {} received, {} kept",
                        links[static_cast<std::size_t>(news.link)], with_commas(node_->sent),
                        with_commas(news.waiting), with_commas(node_->received),
                        with_commas(node_->kept)));
}

// However much arrives, the stages keep half of the time.
void Cluster::run_trials(const std::function<Result(ByteView, const std::string&)>& run) {
  Node& node = *node_;
  const Clock::time_point start = Clock::now();
  const Clock::duration slice =
      std::max(start - std::exchange(node.last_turn, start), shortest_slice);
  if (start < node.next_slice) return;
  if (node.trials.empty()) node.trials = node.courier().mailbox().take_trials();
  if (node.trials.empty()) return;

  do {
    Trial& trial = node.trials[node.next_trial++];
    const Result result = run(trial.input, trial.provenance);
    trial.coverage.assign(result.coverage.begin(), result.coverage.end());
    node.received += !trial.provenance.empty();
    node.kept += !trial.provenance.empty() && result.kept;
    node.last_turn = Clock::now();
  } while (node.next_trial < node.trials.size() && node.last_turn < start + slice);
  node.next_slice = node.last_turn + (node.last_turn - start);

  if (node.next_trial < node.trials.size()) return;
  node.next_trial = 0;
  node.courier().mailbox().return_trials(std::exchange(node.trials, {}));
}

void Cluster::leave() {
  if (!std::exchange(joined_, false)) return;
  const bool outage = node_->hear_news().link == News::Link::down;
  node_->courier().dismiss(outage ? patience_in_an_outage : patience_on_leaving);
  const News news = node_->hear_news();
  if (news.refusal) throw UsageError(*news.refusal);
  if (news.link == News::Link::connecting) {
    node_->notice("cluster: the server has not answered; resume the campaign to send its finds");
  } else if (news.waiting > 0) {
    node_->notice(fmt::format("cluster: {} not sent; resume the campaign to send what is left",
                              counted(news.waiting, "input")));
  }
}

}  // namespace braid::detail
