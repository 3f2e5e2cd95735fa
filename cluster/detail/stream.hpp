// One campaign on the server, for as long as one connection lasts. It is two JetStream streams: one
// of messages, which every node reads in order, and one of the pieces of large inputs. Subjects are
// made of hashes and each is stored only once, so duplicates are refused. Any call may throw as
// Connection's do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/cluster/detail/connection.hpp>
#include <braid/cluster/detail/manifest.hpp>
#include <braid/cluster/detail/message.hpp>

namespace braid::detail::cluster {

enum class Kind : std::uint8_t { entry, crash };

// A message's place in the stream, and enough to know it again.
struct Position {
  std::uint64_t sequence = 0;
  std::uint64_t hash = 0;  // Of the message.

  void persist(Archive& archive) { archive(sequence, hash); }
};

struct Delivery {
  std::uint64_t sequence = 0;
  Bytes body;
};

struct Receipt {
  enum class Answer : std::uint8_t { stored, duplicate, overtaken };
  Answer answer = Answer::stored;
  Position position{};  // If it was stored.
};

class Stream {
 public:
  static constexpr std::size_t batch_size = 256;

  // Creates the campaign if the server lacks it. Throws UsageError if it has another manifest.
  Stream(const Endpoint& endpoint, std::string campaign, Manifest manifest);

  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  [[nodiscard]] std::uint64_t length_on_joining() const { return length_on_joining_; }
  [[nodiscard]] bool still_holds(Position position) const;

  // Makes `read` begin after this sequence number.
  void read_after(std::uint64_t sequence);

  // The next messages. Fewer than `batch_size` means that there are no more for now.
  [[nodiscard]] std::vector<Delivery> read();

  [[nodiscard]] std::optional<Bytes> input_of(const Message& message) const;

  // With `only_after`, it is stored only if that is still the last sequence number.
  Receipt publish(Kind kind, ByteView input, std::optional<std::uint64_t> only_after) const;

 private:
  [[nodiscard]] Owned<jsStreamInfo> look_up(const std::string& stream) const;
  [[nodiscard]] Owned<jsStreamInfo> open(const std::string& stream, const std::string& description,
                                         std::vector<std::string> subjects,
                                         std::size_t largest_message) const;
  [[nodiscard]] std::string subject_of_piece(const Message& message, std::size_t index) const;
  Receipt store(const std::string& subject, ByteView body,
                std::optional<std::uint64_t> only_after) const;

  Connection connection_;
  std::string campaign_;
  std::string messages_;  // The streams' names.
  std::string pieces_;
  std::uint64_t epoch_ = 0;
  std::uint64_t length_on_joining_ = 0;

  Owned<natsInbox> inbox_;
  Owned<natsSubscription> subscription_;
  std::string pull_subject_;
  std::uint64_t delivered_ = 0;
};

}  // namespace braid::detail::cluster
