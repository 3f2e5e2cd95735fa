#include <braid/executors/qemu/detail/habitual_crash.hpp>

#include <csignal>

namespace braid::detail {
namespace {

using protocol::Crasher;
using protocol::Milestone;

std::optional<protocol::Fault> fault_of_child(const Emulator& emulator, const protocol::Job& job) {
  if (!job.crash_claims.finished(Crasher::child)) return std::nullopt;
  return emulator.channel()->crash_record(job, Crasher::child).fault;
}

bool has_only_sound_children(const protocol::Job& job) {
  const protocol::CrashClaims& claims = job.crash_claims;
  return claims.passed(Milestone::started_child) && !claims.passed(Milestone::habitual_crash) &&
         !claims.finished(Crasher::child) && job.ending.load().outcome == Outcome::exit;
}

bool happens_regardless(Emulator& emulator, ByteView input, std::uint64_t place,
                        const Emulator::Request& fresh) {
  Bytes inverse(input.begin(), input.end());
  for (std::uint8_t& byte : inverse) byte ^= 0xff;
  bool repeated = false;
  for (const ByteView other : {ByteView(inverse), ByteView(), view_of("A")}) {
    const protocol::Job& job = emulator.run_fresh(other, fresh);
    if (!job.crash_claims.passed(Milestone::started_child)) continue;
    const std::optional<protocol::Fault> fault = fault_of_child(emulator, job);
    if (!fault || fault->place != place) return false;
    repeated = true;
  }
  return repeated;
}

}  // namespace

bool HabitualCrash::review(Emulator& emulator, std::span<const ByteView> inputs,
                           const Emulator::Request& fresh, const Session& session) {
  for (std::size_t position = 0; position < inputs.size() && !ruled_out_; ++position) {
    const protocol::Job& job = emulator.job(position);
    if (has_only_sound_children(job)) {
      ruled_out_ = true;
      emulator.channel()->habitual_crash = 0;
      return place_ != 0;
    }
    const std::optional<protocol::Fault> fault = fault_of_child(emulator, job);
    if (!fault || (place_ != 0 && emulator.channel()->habitual_crash == place_)) continue;

    // A tool may be given nothing but crashes, so it would never learn better, as a campaign does.
    const bool may_ignore = !session.settings.output.empty() || fault->signal == SIGILL;
    ruled_out_ =
        !may_ignore || !happens_regardless(emulator, inputs[position], fault->place, fresh);
    if (ruled_out_) return !emulator.holds_batch();
    emulator.channel()->habitual_crash = place_ = fault->place;
    session.notice(
        "a child of the target crashes in one place whatever the input; that is no finding unless "
        "some input avoids it");
    return true;
  }
  return false;
}

}  // namespace braid::detail
