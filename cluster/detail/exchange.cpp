#include <braid/cluster/detail/exchange.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/files.hpp>

namespace braid::detail::cluster {
namespace {

namespace fs = std::filesystem;

// These bound a node's memory, whatever the stream holds.
constexpr std::size_t max_bytes_in_round = 16 << 20;
constexpr std::size_t max_known = 1 << 20;
constexpr std::size_t max_bookmark_size = 4096;

// So that a long backlog does not keep a node from reading.
constexpr std::chrono::seconds longest_sending{2};
// A node that is overtaken retries at once. If that goes on for longer than this, many nodes are
// sending, and quick retries would only add to the load.
constexpr std::chrono::milliseconds quick_retries{500};

std::optional<Bytes> contents_of(const fs::path& file, std::size_t max_size) try {
  return read_file(file, max_size);
} catch (const std::system_error&) {
  return std::nullopt;
}

Bookmark bookmark_in(ByteView saved) {
  Bookmark bookmark;
  const bool usable = Archive::load(saved, bookmark) && bookmark.version == message_version &&
                      bookmark.read <= bookmark.latest.sequence;
  return usable ? bookmark : Bookmark{};
}

}  // namespace

Exchange::Exchange(fs::path directory, std::size_t max_size, Clock::duration patience,
                   Mailbox& mailbox)
    : directory_(std::move(directory)),
      max_size_(max_size),
      patience_(patience),
      mailbox_(mailbox),
      saved_(contents_of(directory_ / bookmark_file, max_bookmark_size).value_or(Bytes{})),
      bookmark_(bookmark_in(saved_)),
      entries_(directory_ / "queue", bookmark_.entries),
      crashes_(directory_ / "crashes", bookmark_.crashes) {}

void Exchange::join(Stream& stream) {
  // A server can also lose only its latest messages, or be restored from a backup.
  if (stream.epoch() != bookmark_.epoch || !stream.still_holds(bookmark_.latest)) {
    bookmark_ = {};
    bookmark_.epoch = stream.epoch();
    entries_.start_over();
    crashes_.start_over();
    filter_ = {};
    known_.clear();
  }
  arrivals_.clear();
  held_up_since_.reset();
  stream.read_after(bookmark_.read);
}

bool Exchange::round(Stream& stream) {
  send_crashes(stream, Clock::now() + longest_sending);
  entries_.scan();
  RunRequests requests;
  add_own_entries(requests);
  const std::uint64_t read = add_arrivals(stream, requests);
  if (!mailbox_.wait_for_runs(requests)) return false;
  learn_from(requests);
  bookmark_.read = read;
  return send_entries(stream) || !caught_up_;
}

void Exchange::flush(Stream& stream, Clock::time_point deadline) {
  send_crashes(stream, deadline);
  entries_.scan();
  std::optional<std::uint64_t> unconditional;
  while (!entries_.files().empty() && Clock::now() < deadline) {
    send_first(stream, Kind::entry, unconditional);
  }
}

void Exchange::checkpoint() {
  std::uint64_t waiting = 0;
  for (Backlog* backlog : {&entries_, &crashes_}) {
    backlog->scan();
    for (const Backlog::File& file : backlog->files()) waiting += file.to_send;
  }
  mailbox_.update_report([&](NetworkReport& report) { report.waiting = waiting; });

  bookmark_.entries = entries_.mark();
  bookmark_.crashes = crashes_.mark();
  Bytes encoded = Archive::save(bookmark_);
  if (encoded == saved_) return;
  try {
    // Not `replace_file`, whose draft belongs to the loop's thread.
    write_file(directory_ / bookmark_draft, encoded);
    fs::rename(directory_ / bookmark_draft, directory_ / bookmark_file);
    saved_ = std::move(encoded);
  } catch (const std::system_error&) {
    saved_.clear();  // A full disk is for the loop to report.
  }
}

// Imports are run too, so that what they cover does not count as new in a later entry.
void Exchange::add_own_entries(RunRequests& requests) {
  std::size_t bytes = 0;
  for (const Backlog::File& file : entries_.files()) {
    if (requests.size() == Stream::batch_size || bytes >= max_bytes_in_round) break;
    if (file.new_coverage) continue;
    requests.push_back({contents_of(file.path, max_size_).value_or(Bytes{})});
    bytes += requests.back().input.size();
  }
}

// Returns the last sequence number that it took.
std::uint64_t Exchange::add_arrivals(Stream& stream, RunRequests& requests) {
  caught_up_ = false;
  if (arrivals_.empty()) {
    std::ranges::move(stream.read(), std::back_inserter(arrivals_));
    caught_up_ = arrivals_.size() < Stream::batch_size;
  }
  std::uint64_t read = bookmark_.read;
  // This counts announced sizes, since fetching an input that is then rejected costs as much.
  for (std::size_t bytes = 0; !arrivals_.empty(); arrivals_.pop_front()) {
    if (bytes >= max_bytes_in_round || mailbox_.closed()) break;
    const Delivery& delivery = arrivals_.front();
    read = delivery.sequence;
    note_latest({read, content_hash(delivery.body)});
    const auto message = Message::decode(delivery.body, max_size_);
    if (message && known_.contains(message->hash)) continue;
    if (message) bytes += message->size;
    if (auto input = message ? stream.input_of(*message) : std::nullopt) {
      requests.push_back(
          {std::move(*input), fmt::format("sync:cluster,hash:{:016x}", message->hash)});
    } else {
      mailbox_.update_report([](NetworkReport& report) { ++report.rejected; });
    }
  }
  caught_up_ = caught_up_ && arrivals_.empty();
  return read;
}

void Exchange::learn_from(const RunRequests& requests) {
  if (known_.size() > max_known) known_.clear();
  auto own =
      std::ranges::find_if(entries_.files(), [](const auto& file) { return !file.new_coverage; });
  for (const RunRequest& request : requests) {
    if (request.provenance.empty()) {
      own++->new_coverage = filter_.note_own(request.coverage);
    } else {
      filter_.note_received(request.coverage);
      known_.insert(content_hash(request.input));
    }
  }
}

void Exchange::send_crashes(Stream& stream, Clock::time_point deadline) {
  crashes_.scan();
  std::optional<std::uint64_t> unconditional;
  while (!crashes_.files().empty() && Clock::now() < deadline) {
    send_first(stream, Kind::crash, unconditional);
  }
}

// Returns whether to come back at once.
bool Exchange::send_entries(Stream& stream) {
  // A node that joins late probably has nothing new, so it first reads all that the stream held.
  if (!caught_up_ && bookmark_.read < stream.length_on_joining()) return false;

  const Clock::time_point start = Clock::now();
  std::optional only_after = std::max(bookmark_.read, stream.length_on_joining());
  if (held_up_since_ && start - *held_up_since_ > patience_) only_after.reset();

  const auto& files = entries_.files();
  while (!files.empty() && files.front().new_coverage && Clock::now() < start + longest_sending) {
    if (send_first(stream, Kind::entry, only_after)) continue;
    if (!held_up_since_) held_up_since_ = start;
    return start - *held_up_since_ < quick_retries;
  }
  if (files.empty()) held_up_since_.reset();
  return !files.empty();
}

// Returns false, and leaves the file waiting, if another node's message came first.
bool Exchange::send_first(Stream& stream, Kind kind, std::optional<std::uint64_t>& only_after) {
  Backlog& backlog = kind == Kind::entry ? entries_ : crashes_;
  const Backlog::File& file = backlog.files().front();
  const bool redundant = file.new_coverage && filter_.redundant(*file.new_coverage);
  const auto input = file.to_send && !redundant ? contents_of(file.path, max_size_) : std::nullopt;
  const std::uint64_t hash = input ? content_hash(*input) : 0;

  const Receipt receipt = input && !known_.contains(hash) ? stream.publish(kind, *input, only_after)
                                                          : Receipt{Receipt::Answer::duplicate};
  if (receipt.answer == Receipt::Answer::overtaken) return false;
  const bool stored = receipt.answer == Receipt::Answer::stored;
  if (stored) {
    known_.insert(hash);
    note_latest(receipt.position);
    if (only_after) only_after = receipt.position.sequence;
  }
  if (file.to_send)
    mailbox_.update_report(
        [&](NetworkReport& report) { ++(stored ? report.sent : report.withheld); });
  backlog.finish_first();
  return true;
}

void Exchange::note_latest(Position position) {
  if (position.sequence > bookmark_.latest.sequence) bookmark_.latest = position;
}

}  // namespace braid::detail::cluster
