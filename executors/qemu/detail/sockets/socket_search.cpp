#include <braid/executors/qemu/detail/sockets/socket_search.hpp>

#include <braid/executors/detail/checked_records.hpp>
#include <braid/executors/qemu/detail/sockets/socket_choice.hpp>

namespace braid::detail {
namespace {

// The rest of a server's start-up may take much longer than one of its runs.
constexpr int time_limits_per_probe = 10;
constexpr std::chrono::seconds idle_limit_of_probe{10};

// Makes a trial run, and returns whether the target reads its standard input.
bool probe(Emulator& emulator, const Target& target) {
  protocol::SocketReport& report = emulator.channel()->control.sockets;
  if (!checked(report.needs_probe)) return true;
  const auto limit = time_limits_per_probe * std::chrono::milliseconds(target.time_limit_ms());
  report.is_probing = true;
  const protocol::Job& job = emulator.run_fresh(
      {},
      {.time_limit = limit, .idle_limit = idle_limit_of_probe, .patience = limit, .fresh = true});
  emulator.channel()->control.sockets.is_probing = false;
  return job.ending.load().outcome == Outcome::stopped;
}

std::optional<StartFailure> start_anew(Emulator& emulator) {
  emulator.forget_start();
  emulator.channel()->containment.refused = 0;
  return emulator.start();
}

bool was_refused_a_file(const Emulator& emulator) {
  const std::uint32_t refusals = emulator.channel()->containment.refused;
  return (refusals >> static_cast<unsigned>(protocol::Refusal::write) & 1) != 0;
}

}  // namespace

// A target that was refused a file may have given up before it came to its socket. A server whose
// snapshot has come too early, say at its pid file, is started again too.
std::optional<StartFailure> find_socket(const Session& session, Emulator::Setup& setup,
                                        Emulator& emulator, std::optional<StartFailure> failure) {
  using enum protocol::SocketReport::Verdict;
  const Target& target = session.settings.target;
  const auto report = [&]() -> auto& { return emulator.channel()->control.sockets; };
  protocol::SocketConfig& config = setup.config.sockets;
  if (config.input != protocol::SocketInput::maybe) return failure;
  const bool reads_file = !failure && probe(emulator, target);
  if (!reads_file && was_refused_a_file(emulator) && report().verdict == none) {
    config.may_be_server = true;
    failure = start_anew(emulator);
    if (!failure) probe(emulator, target);
    config.may_be_server = report().verdict != none;
    if (!config.may_be_server) return start_anew(emulator);
  }
  // A client may look at its standard input, which keeps `verify` from objecting.
  if (const std::string advice = advice_on_sockets(target, report());
      !failure && !reads_file && report().verdict == none && !advice.empty()) {
    session.notice("the target does not read its standard input" + advice);
  }
  if (report().verdict != chosen && report().verdict != chosen_too_late) return failure;
  session.notice(notice_of_choice(report()));
  if (report().verdict == chosen) return failure;
  config = {protocol::SocketInput::yes, true, false, report().chosen};
  return start_anew(emulator);
}

}  // namespace braid::detail
