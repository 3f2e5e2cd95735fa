#include <braid/emulator/kernel/sockets/conversation.hpp>

#include <functional>

#include <braid/emulator/kernel/sockets/endpoints.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;
using Speaker = Transcript::Speaker;
using Verdict = protocol::SocketReport::Verdict;

// These are on the guest's clock. After the first, a start-up that only sleeps counts as finished,
// and after the second it has failed to come to its socket.
constexpr Duration longest_pause_in_start_up = 2s;
constexpr Duration longest_start_up = 120s;

// A server that closes so many connections unread will close them all.
constexpr unsigned most_calls_in_vain = 3;

// After the last message, a thread that looks for work now and then may still find some.
constexpr Conversation::Pauses most_lingering{4, 50ms};

// A server may punish a client by not reading from it for some seconds, as IRC servers do.
constexpr Conversation::Pauses most_waiting{16, 5s};

// Whether the target has yet to take the last message, and so is not waiting for the peer. A
// stream's reader may want more before it takes any.
bool is_behind(const Socket& socket, const Conversation::State& state) {
  const bool wants_more =
      socket.type == SOCK_STREAM && socket.input.was_looked_at && !state.reader_is_away;
  return socket.input.is_unread && !socket.writing_is_shut && !wants_more;
}

}  // namespace

bool Conversation::Pauses::add(std::optional<Duration> pause, Pauses most) {
  if (!pause || count >= most.count || *pause > most.length - length) return false;
  ++count;
  length += *pause;
  return true;
}

Conversation::Conversation(Runtime& runtime, SocketTable& table, Doorbells& doorbells, State& state)
    : runtime_(runtime),
      table_(table),
      doorbells_(doorbells),
      state_(state),
      report_(runtime.channel.control.sockets),
      transcript_(runtime.channel.transcript, runtime.config.show_output) {}

void Conversation::start_program() {
  const protocol::SocketConfig& config = runtime_.config.sockets;
  state_ = {};
  state_.is_chosen = config.input == protocol::SocketInput::yes;
  state_.endpoint = config.endpoint;
}

void Conversation::start_run() {
  transcript_.start_run();
  Socket* const socket = numbered(state_.socket);
  if (!std::exchange(state_.first_is_announced, false) || socket == nullptr) return;
  socket->input = {};
  if (const auto message = next_message(socket)) return hand_over(*socket, *message);
  state_.has_hung_up = socket->input.is_closed = socket->has_connections();
}

bool Conversation::is_undecided() const {
  return !state_.is_chosen && runtime_.config.sockets.input == protocol::SocketInput::maybe &&
         (report_.is_probing || !runtime_.lifecycle.in_run());
}

// A client that has lost its server may well pause before it tries again.
bool Conversation::is_stuck() const {
  return state_.reader_is_away && !(state_.endpoint.target_is_client && state_.has_hung_up);
}

bool Conversation::is_at(const SocketAddress& address, int type) const {
  return state_.is_chosen && endpoints::matches(state_.endpoint, address, type, runtime_);
}

PeerMove Conversation::at_idle(std::optional<Duration> next_deadline) {
  if (!takes_input() && !is_undecided()) return PeerMove::none;
  if (!takes_input()) {
    if (const std::optional<PeerMove> instead = choose_endpoint(next_deadline)) return *instead;
  }
  const PeerMove made = move(next_deadline);
  const Clock& clock = runtime_.process.clock;
  const bool waits_in_vain =
      next_deadline ? clock.elapsed() > longest_start_up : !clock.runs_freely();
  if (made == PeerMove::made || runtime_.lifecycle.in_run()) return made;
  if (made == PeerMove::none && !waits_in_vain) return made;
  report_offers();
  return give_verdict(state_.has_been_accepted ? Verdict::unread : Verdict::absent);
}

// Gives nothing once it has chosen. While any timer is due, the program may yet open another port,
// or turn to its standard input. If it exits first, the error names what it has offered.
std::optional<PeerMove> Conversation::choose_endpoint(std::optional<Duration> next_deadline) {
  report_offers();
  // A distant deadline is more likely a watchdog's, unless it ends the first thread's sleep.
  const Thread& first = runtime_.scheduler.threads().front();
  const bool sleeps = first.parked && first.wakes_at && first.wait->descriptors.empty();
  const Duration now = runtime_.process.clock.elapsed();
  if (next_deadline && (sleeps ? now : now + *next_deadline) < longest_pause_in_start_up) {
    return PeerMove::none;
  }
  const bool is_awaited = std::ranges::any_of(
      table_.all(), [](const Socket& socket) { return socket.is_offered() && socket.is_awaited; });
  const bool has_unix = std::ranges::any_of(report_.offered.filled(), endpoints::is_unix);
  if (!is_awaited && !(has_unix && state_.guest_has_waited)) return PeerMove::none;

  const std::vector<protocol::Endpoint> best = endpoints::likeliest(report_.offered.filled());
  if (best.empty()) return PeerMove::none;
  if (best.size() > 1) return give_verdict(Verdict::ambiguous);
  report_.chosen = best.front();
  // A Unix socket has to be the model's from the moment that it is bound.
  if (runtime_.lifecycle.in_run() || has_unix) return give_verdict(Verdict::chosen_too_late);
  state_.is_chosen = true;
  state_.endpoint = best.front();
  report_.verdict = Verdict::chosen;
  return std::nullopt;
}

// The executor ends an emulator that has nothing more to do.
PeerMove Conversation::give_verdict(Verdict verdict) {
  report_.verdict = verdict;
  while (!runtime_.lifecycle.in_run()) pause();
  return PeerMove::ended;
}

// Ports may have been closed since the last time. A datagram socket that has sent from a port of
// the kernel's choice is a client's.
void Conversation::report_offers() {
  const std::span known = report_.offered.filled();
  const auto ports = std::ranges::remove_if(known, std::not_fn(endpoints::is_unix));
  report_.offered.claimed = static_cast<std::uint32_t>(known.size() - ports.size());
  for (const Socket& socket : table_.all()) {
    if (!socket.is_offered() || (socket.has_sent && socket.has_random_port)) continue;
    if (!table_.is_open(socket)) continue;
    endpoints::add(report_.offered, endpoints::at(socket.local, socket.type, runtime_));
  }
}

void Conversation::note_bound_on_host(const SocketAddress& address, int type) {
  if (address.family() != AF_UNIX || address.text().empty()) return;
  if (is_undecided() || (takes_input() && !runtime_.lifecycle.in_run())) {
    endpoints::add(report_.offered, endpoints::at(address, type, runtime_));
  }
}

void Conversation::publish(const SocketAddress& server, int type, bool target_is_client) {
  state_.endpoint.target_is_client = target_is_client;
  state_.has_been_accepted = true;
  if (runtime_.lifecycle.in_run() && report_.verdict == Verdict::chosen) return;
  report_.chosen = endpoints::at(server, type, runtime_);
  report_.chosen.target_is_client = target_is_client;
  report_.verdict = Verdict::chosen;
}

// With other threads, a futex may be how a pool's thread waits for its next task.
void Conversation::note_call(const Thread& thread) {
  if (!takes_input() && !is_undecided()) return;
  const bool waits_for_descriptors = thread.parked && !thread.wait->descriptors.empty();
  if (thread.id == state_.reader) {
    state_.reader_is_away = thread.parked && !waits_for_descriptors &&
                            (thread.wait->futex == 0 || runtime_.scheduler.live_threads() == 1);
  }
  if (waits_for_descriptors) note_waiting(thread.wait->descriptors);
}

void Conversation::note_waiting(std::span<const pollfd> descriptors) {
  state_.guest_has_waited = true;
  for (const pollfd each : descriptors) {
    Socket* const socket = (each.events & POLLIN) != 0 ? table_.behind(each.fd) : nullptr;
    if (socket != nullptr) socket->is_awaited = true;
  }
}

bool Conversation::is_recorded() const {
  return transcript_.is_wanted() || !runtime_.lifecycle.in_run();
}

void Conversation::note_sent(const Socket& socket, ByteView bytes) {
  if (!runtime_.lifecycle.in_run() && bytes.size() > 2) report_.last_words.set(text_of(bytes));
  transcript_.add(Speaker::target, bytes, socket.type != SOCK_STREAM);
}

void Conversation::accepted(Socket& connection) {
  if (state_.has_been_accepted) transcript_.add_event("a new connection");
  connection.local = connection.local.concrete();
  connection.peer = connection.family == AF_UNIX ? SocketAddress::unbound(AF_UNIX)
                                                 : connection.local.with_port(table_.unused_port());
  state_.listener.reset();
  state_.socket = connection.name.number;
  publish(connection.local, connection.type, false);
}

// A server that has the endpoint's port may also connect to that port elsewhere, as a proxy does.
bool Conversation::connects(Socket& socket, const SocketAddress& address) {
  if (!is_at(address, socket.type)) return false;
  const bool is_server = state_.has_been_accepted
                             ? !state_.endpoint.target_is_client
                             : offered_socket() != nullptr && offered_socket() != &socket;
  if (is_server || (address.is_group() && is_at(socket.local, socket.type))) return false;
  if (socket.has_connections() && state_.has_been_accepted) {
    transcript_.add_event("a new connection");
  }
  state_.socket = socket.name.number;
  state_.peer = address.is_group() ? SocketAddress::loopback(address.family(), address.port())
                                   : address.concrete();
  publish(address.concrete(), socket.type, true);
  return true;
}

// A server may answer from another socket, as in TFTP, or to everyone, as in DHCP.
bool Conversation::is_addressed(Socket& socket, const SocketAddress& address) {
  if (!takes_input()) return false;
  if (connects(socket, address)) return true;
  if (!state_.has_been_accepted || socket.has_connections()) return false;
  if (!address.is_same(state_.peer)) return address.is_group();
  state_.replier = socket.name.number;
  return true;
}

Socket* Conversation::numbered(std::optional<std::uint32_t> number) {
  return number ? table_.find({*number, 1}) : nullptr;
}

// Of several addresses, it prefers one at which the guest waits, and then IPv4.
Socket* Conversation::offered_socket() {
  const auto rank = [](const Socket& socket) {
    return std::tuple(socket.is_awaited, socket.family == AF_INET,
                      socket.local.concrete().is_loopback());
  };
  Socket* best = nullptr;
  for (Socket& socket : table_.all()) {
    if (!socket.is_offered() || !is_at(socket.local, socket.type)) continue;
    if ((best == nullptr || rank(socket) > rank(*best)) && table_.is_open(socket)) {
      best = &socket;
    }
  }
  return best;
}

// A connection cannot carry an empty message. Before the snapshot there is one that has no bytes.
std::optional<messages::Extent> Conversation::next_message(const Socket* socket) const {
  if (!runtime_.lifecycle.in_run()) return messages::Extent{};
  const bool skips_empty =
      socket != nullptr ? socket->has_connections() : endpoints::has_connections(state_.endpoint);
  std::optional<messages::Extent> message = messages::next(runtime_.jobs.input(), state_.last);
  while (message && message->size == 0 && skips_empty) {
    message = messages::next(runtime_.jobs.input(), message);
  }
  return message;
}

PeerMove Conversation::move(std::optional<Duration> next_deadline) {
  Socket* const replier = numbered(state_.replier);
  Socket* socket = numbered(state_.socket);
  if (socket != nullptr && is_behind(*socket, state_) && table_.is_open(*socket)) {
    const bool waits = runtime_.lifecycle.in_run() && !state_.reader_is_away &&
                       state_.waited.add(next_deadline, most_waiting);
    return waits ? PeerMove::waits : PeerMove::none;
  }
  if (replier != nullptr && replier->is_awaited) socket = replier;
  const std::optional<messages::Extent> message = next_message(socket);
  if (socket != nullptr) {
    const bool server_has_closed = socket->writing_is_shut && !state_.endpoint.target_is_client;
    if (message && !server_has_closed && deliver(*socket, *message)) return PeerMove::made;
    if (socket->has_connections() && !state_.has_hung_up) {
      state_.has_hung_up = !message;
      state_.socket.reset();
      if (hang_up(*socket)) return PeerMove::made;
    }
    if (message) state_.socket = state_.replier = std::nullopt;
  }
  return message ? call_server() : linger(next_deadline);
}

bool Conversation::deliver(Socket& socket, messages::Extent message) {
  if (socket.reading_is_shut || !doorbells_.ring(socket.name, {}, socket.last_descriptor)) {
    return false;
  }
  state_.socket = socket.name.number;
  hand_over(socket, message);
  return true;
}

void Conversation::hand_over(Socket& socket, messages::Extent message) {
  Delivery& input = socket.input;
  const messages::Extent whole = message;
  if (socket.type == SOCK_DGRAM) message.size = std::min(message.size, longest_datagram);
  input = {input.is_unread ? input.rest : message, message.end(), true, false, false};
  if (!runtime_.lifecycle.in_run()) {
    state_.first_is_announced = true;
    return;
  }
  state_.last = whole;
  state_.waited = {};
  transcript_.add(Speaker::peer, message.in(runtime_.jobs.input()), true);
}

bool Conversation::hang_up(Socket& socket) {
  socket.input.is_closed = true;
  return doorbells_.shut(socket.name, socket.last_descriptor);
}

// A program that is told of its clients by a signal never waits for its socket.
PeerMove Conversation::call_server() {
  if (const Socket* called = numbered(state_.listener)) {
    if (table_.is_open(*called)) return PeerMove::none;
  }
  Socket* const server = state_.endpoint.target_is_client ? nullptr : offered_socket();
  if (server == nullptr ||
      (!server->is_awaited && runtime_.process.clock.elapsed() < longest_pause_in_start_up)) {
    return PeerMove::none;
  }
  if (server->has_connections()) {
    if (++state_.calls_in_vain > most_calls_in_vain) return PeerMove::ended;
    state_.listener = server->name.number;
    return doorbells_.ring(server->name) ? PeerMove::made : PeerMove::none;
  }
  if (!state_.has_been_accepted) {
    const SocketAddress own = server->local.concrete();
    state_.peer = own.is_ip() ? own.with_port(table_.unused_port()) : endpoints::unix_peer();
    if (own.is_group()) state_.peer = SocketAddress::loopback(own.family(), state_.peer.port());
    publish(own, server->type, false);
  }
  return deliver(*server, *next_message(server)) ? PeerMove::made : PeerMove::none;
}

PeerMove Conversation::linger(std::optional<Duration> next_deadline) {
  const bool goes_on = state_.reader_is_away || state_.lingered.add(next_deadline, most_lingering);
  return goes_on ? PeerMove::none : PeerMove::ended;
}

}  // namespace braid::runtime
