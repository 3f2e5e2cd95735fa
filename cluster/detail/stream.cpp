#include <braid/cluster/detail/stream.hpp>

#include <chrono>
#include <random>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

namespace braid::detail::cluster {
namespace {

using Answer = Receipt::Answer;

// How long the server remembers a reader that has gone quiet.
constexpr std::chrono::nanoseconds reader_lifetime = std::chrono::minutes(1);

Bytes copy_of_body(const natsMsg& message) {
  const ByteView body = body_of(message);
  return {body.begin(), body.end()};
}

}  // namespace

Stream::Stream(const Endpoint& endpoint, std::string campaign, Manifest manifest)
    : connection_(endpoint),
      campaign_(std::move(campaign)),
      messages_("braid-inputs-" + campaign_),
      pieces_("braid-pieces-" + campaign_) {
  std::random_device entropy;
  manifest.epoch = mix(entropy(), entropy());
  const auto info = open(messages_, manifest.encode(), {"entry.*", "crash.*"}, Message::largest);

  const char* description = info->Config->Description;
  const auto theirs = Manifest::decode(description != nullptr ? description : "");
  const auto conflict =
      theirs ? manifest.conflict_with(*theirs) : "was not made by Braid; delete its streams";
  if (conflict) {
    throw UsageError(fmt::format("has a campaign {} that {}, or give another --campaign",
                                 quoted(campaign_), *conflict));
  }
  epoch_ = theirs->epoch;
  length_on_joining_ = info->State.LastSeq;
  std::ignore = open(pieces_, "", {"piece.>"}, Message::largest_piece);
}

Owned<jsStreamInfo> Stream::look_up(const std::string& stream) const {
  Owned<jsStreamInfo> info;
  jsErrCode code{};
  const natsStatus status =
      js_GetStreamInfo(Into(info), connection_.jet_stream(), stream.c_str(), nullptr, &code);
  if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr ||
      code == JSNotEnabledForAccountErr) {
    throw UsageError("offers no JetStream; start it with -js, and enable that for the account");
  }
  if (status != NATS_NOT_FOUND) connection_.check(status);
  return info;
}

Owned<jsStreamInfo> Stream::open(const std::string& stream, const std::string& description,
                                 std::vector<std::string> subjects,
                                 std::size_t largest_message) const {
  Owned<jsStreamInfo> info = look_up(stream);
  if (info) return info;

  std::vector<const char*> patterns;
  for (std::string& subject : subjects) {
    subject = fmt::format("braid.{}.{}", campaign_, subject);
    patterns.push_back(subject.c_str());
  }
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = stream.c_str();
  config.Description = description.c_str();
  config.Subjects = patterns.data();
  config.SubjectsLen = static_cast<int>(patterns.size());
  config.MaxMsgSize = static_cast<std::int32_t>(largest_message);
  config.MaxMsgsPerSubject = 1;
  config.Discard = js_DiscardNew;
  config.DiscardNewPerSubject = true;

  jsErrCode code{};
  const natsStatus status =
      js_AddStream(Into(info), connection_.jet_stream(), &config, nullptr, &code);
  // Another node may have been quicker.
  if (code == JSStreamNameExistErr) info = look_up(stream);
  if (!info) connection_.check(status);
  return info;
}

bool Stream::still_holds(Position position) const {
  if (position.sequence == 0) return true;
  Owned<natsMsg> message;
  const natsStatus status = js_GetMsg(Into(message), connection_.jet_stream(), messages_.c_str(),
                                      position.sequence, nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return false;
  connection_.check(status);
  return content_hash(body_of(*message)) == position.hash;
}

// A node keeps its own place, so the server has no acknowledgements to track or store.
void Stream::read_after(std::uint64_t sequence) {
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.OptStartSeq = sequence + 1;
  config.AckPolicy = js_AckNone;
  config.InactiveThreshold = reader_lifetime.count();
  config.MemoryStorage = true;
  config.Replicas = 1;
  Owned<jsConsumerInfo> consumer;
  connection_.check(js_AddConsumer(Into(consumer), connection_.jet_stream(), messages_.c_str(),
                                   &config, nullptr, nullptr));
  pull_subject_ = fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", messages_, consumer->Name);
  connection_.check(natsInbox_Create(Into(inbox_)));
  connection_.check(
      natsConnection_SubscribeSync(Into(subscription_), connection_.core(), inbox_.get()));
}

// The library's own fetch cannot tell an empty stream from a silent server.
std::vector<Delivery> Stream::read() {
  const std::string request = fmt::format(R"({{"batch":{},"no_wait":true}})", batch_size);
  connection_.check(natsConnection_PublishRequestString(connection_.core(), pull_subject_.c_str(),
                                                        inbox_.get(), request.c_str()));
  std::vector<Delivery> batch;
  while (batch.size() < batch_size) {
    Owned<natsMsg> message;
    connection_.check(
        natsSubscription_NextMsg(Into(message), subscription_.get(), Connection::patience_ms));
    if (natsMsg_GetReply(message.get()) == nullptr) break;  // The server says that was all.
    Owned<jsMsgMetaData> data;
    connection_.check(natsMsg_GetMetaData(Into(data), message.get()));
    if (data->Sequence.Consumer != ++delivered_) throw std::runtime_error("skipped a message");
    batch.push_back({data->Sequence.Stream, copy_of_body(*message)});
  }
  return batch;
}

std::string Stream::subject_of_piece(const Message& message, std::size_t index) const {
  return fmt::format("braid.{}.piece.{:016x}.{}.{}", campaign_, message.hash, message.piece_size,
                     index);
}

std::optional<Bytes> Stream::input_of(const Message& message) const {
  return message.assemble([&](std::size_t index) -> std::optional<Bytes> {
    Owned<natsMsg> piece;
    const natsStatus status =
        js_GetLastMsg(Into(piece), connection_.jet_stream(), pieces_.c_str(),
                      subject_of_piece(message, index).c_str(), nullptr, nullptr);
    if (status == NATS_NOT_FOUND) return std::nullopt;
    connection_.check(status);
    return copy_of_body(*piece);
  });
}

Receipt Stream::publish(Kind kind, ByteView input, std::optional<std::uint64_t> only_after) const {
  const auto max_payload = natsConnection_GetMaxPayload(connection_.core());
  Message message = Message::announcing(input, static_cast<std::size_t>(max_payload));
  if (message.pieces() > 0 && only_after) {
    // Asking first spares the server pieces that nothing would announce.
    const auto info = look_up(messages_);
    if (!info || info->State.LastSeq != *only_after) return {Answer::overtaken};
  }
  for (std::size_t index = 0; index < message.pieces(); ++index) {
    store(subject_of_piece(message, index), message.piece_of(input, index), std::nullopt);
  }
  return store(fmt::format("braid.{}.{}.{:016x}", campaign_,
                           kind == Kind::entry ? "entry" : "crash", message.hash),
               Archive::save(message), only_after);
}

Receipt Stream::store(const std::string& subject, ByteView body,
                      std::optional<std::uint64_t> only_after) const {
  Owned<natsMsg> message;
  connection_.check(natsMsg_Create(Into(message), subject.c_str(), nullptr,
                                   reinterpret_cast<const char*>(body.data()),
                                   static_cast<int>(body.size())));
  if (only_after) {
    // The library's option for this takes 0, an empty stream, for no condition.
    connection_.check(natsMsgHeader_Set(message.get(), "Nats-Expected-Last-Sequence",
                                        std::to_string(*only_after).c_str()));
  }
  Owned<jsPubAck> ack;
  jsErrCode code{};
  const natsStatus status =
      js_PublishMsg(Into(ack), connection_.jet_stream(), message.get(), nullptr, &code);
  if (code == JSStreamWrongLastSequenceErr) return {Answer::overtaken};
  // A full store has the same code.
  if (code == JSStreamStoreFailedErr &&
      last_error(status).find("per subject") != std::string::npos) {
    return {Answer::duplicate};
  }
  connection_.check(status);
  return {Answer::stored, {ack->Sequence, content_hash(body)}};
}

}  // namespace braid::detail::cluster
