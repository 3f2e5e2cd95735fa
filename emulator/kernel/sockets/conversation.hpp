// Plays the other end of the socket that gets the input: a server's client, or a client's server.
// That end is the *peer*.
//
// The peer acts only when every thread waits. It then connects, or delivers the next message, or
// closes the connection, or ends the run. It connects during start-up, and announces the first
// message before it knows the input. The call that would read that message is the snapshot point.
#pragma once

#include <braid/emulator/kernel/sockets/socket_table.hpp>
#include <braid/emulator/kernel/sockets/transcript.hpp>
#include <braid/emulator/kernel/threads/thread.hpp>

namespace braid::runtime {

// What has come of a moment at which every thread waits.
enum class PeerMove : std::uint8_t {
  none,   // Time may pass.
  waits,  // The same, but that time does not count as idle.
  made,   // Some descriptor has become ready.
  ended,  // Nothing more will come.
};

class Conversation {
 public:
  // How often the peer has let the clock skip, and how far in all.
  struct Pauses {
    unsigned count = 0;
    Duration length{};

    // False if there is no deadline, or if that pause would go beyond `most`.
    [[nodiscard]] bool add(std::optional<Duration> pause, Pauses most);
  };

  // All processes of a run share it. Sockets are given by number.
  struct State {
    bool is_chosen = false;
    protocol::Endpoint endpoint{};
    SocketAddress peer{};
    std::optional<std::uint32_t> socket;    // It gets the next message.
    std::optional<std::uint32_t> replier;   // Another, which has sent the peer a datagram.
    std::optional<std::uint32_t> listener;  // The peer waits for it to accept.
    std::optional<messages::Extent> last;   // The last message that was delivered.
    bool first_is_announced = false;
    bool has_hung_up = false;  // After the last message.
    bool has_been_accepted = false;
    unsigned calls_in_vain = 0;     // Connections since the target last read any input.
    bool guest_has_waited = false;  // For any descriptor.
    // The thread that has taken input last. It is *away* while
    // it sleeps, or waits for anything else that no message could end.
    pid_t reader = 0;
    bool reader_is_away = false;
    Pauses waited{};    // For the last message to be read.
    Pauses lingered{};  // After the last message of all.
  };

  Conversation(Runtime& runtime, SocketTable& table, Doorbells& doorbells, State& state);

  void start_program();
  void snapshot() { transcript_.end_greeting(); }
  void start_run();

  [[nodiscard]] bool takes_input() const { return state_.is_chosen; }
  // Whether the target could still turn out to be a server.
  [[nodiscard]] bool is_undecided() const;
  [[nodiscard]] bool is_stuck() const;
  [[nodiscard]] PeerMove at_idle(std::optional<Duration> next_deadline);

  // Whether that is the endpoint's address, for a socket of that type.
  [[nodiscard]] bool is_at(const SocketAddress& address, int type) const;

  // What the guest does.
  void note_bound_on_host(const SocketAddress& address, int type);
  void note_call(const Thread& thread);
  void note_waiting(std::span<const pollfd> descriptors);
  void note_reader(pid_t thread) {
    state_.reader = thread;
    state_.calls_in_vain = 0;
  }
  // It has asked for more, so whatever it now sleeps for, it has dealt with its input.
  void forget_reader(pid_t thread) {
    if (thread == state_.reader) state_.reader = 0;
    state_.reader_is_away &= state_.reader != 0;
  }
  void note_sent(const Socket& socket, ByteView bytes);
  void accepted(Socket& connection);
  // Both return whether the peer is at that address. The second is for a datagram.
  [[nodiscard]] bool connects(Socket& socket, const SocketAddress& address);
  [[nodiscard]] bool is_addressed(Socket& socket, const SocketAddress& address);

  [[nodiscard]] const SocketAddress& peer() const { return state_.peer; }
  // Whether `note_sent` has any use for the bytes.
  [[nodiscard]] bool is_recorded() const;

 private:
  [[nodiscard]] std::optional<PeerMove> choose_endpoint(std::optional<Duration> next_deadline);
  [[nodiscard]] PeerMove give_verdict(protocol::SocketReport::Verdict verdict);
  void report_offers();
  void publish(const SocketAddress& server, int type, bool target_is_client);

  [[nodiscard]] PeerMove move(std::optional<Duration> next_deadline);
  [[nodiscard]] Socket* numbered(std::optional<std::uint32_t> number);
  [[nodiscard]] Socket* offered_socket();
  [[nodiscard]] std::optional<messages::Extent> next_message(const Socket* socket) const;
  [[nodiscard]] bool deliver(Socket& socket, messages::Extent message);
  void hand_over(Socket& socket, messages::Extent message);
  [[nodiscard]] bool hang_up(Socket& socket);
  [[nodiscard]] PeerMove call_server();
  [[nodiscard]] PeerMove linger(std::optional<Duration> next_deadline);

  Runtime& runtime_;
  SocketTable& table_;
  Doorbells& doorbells_;
  State& state_;
  protocol::SocketReport& report_;
  Transcript transcript_;
};

}  // namespace braid::runtime
