#include <braid/executors/qemu/detail/probe_exchange.hpp>

#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/executors/qemu/detail/shared_channel.hpp>

namespace braid::detail {

void ProbeExchange::add(const std::vector<Probe>& probes) {
  for (std::size_t position = 0; position < probes.size(); ++position) {
    probes_.push_back({probes[position], hits_.size(), position});
  }
  hits_.emplace_back();
}

void ProbeExchange::send(const SharedChannel& channel) const {
  for (const Owned& owned : probes_) {
    const Probe& probe = owned.probe;
    protocol::Probe* sent = channel->probes.claim();
    if (sent == nullptr) {
      throw UsageError(fmt::format("the observers have {} probes, and there is room for {}",
                                   probes_.size(), protocol::max_probes));
    }
    const bool is_path = probe.module_.find('/') != std::string::npos;
    sent->kind = probe.kind_;
    sent->name.set(probe.name_);
    sent->module.set(is_path ? std::filesystem::absolute(probe.module_).native() : probe.module_);
    sent->address = probe.address_;
    sent->captures = probe.captures_;
    if (sent->name.get() != probe.name_) {
      throw UsageError(fmt::format("a probe's name is text of at most {} bytes; use its address",
                                   decltype(sent->name)::max_size));
    }
  }
}

void ProbeExchange::read_log(const SharedChannel& channel, const protocol::Job& job,
                             const Session& session) {
  protocol::ProbeLog& log = channel->probe_log(job);
  const std::size_t used = std::min<std::size_t>(log.bytes_used, log.bytes.size());
  bytes_.assign(log.bytes.data(), log.bytes.data() + used);
  for (std::vector<ProbeHit>& hits : hits_) hits.clear();

  for (const protocol::ProbeLog::Record& shared : log.records.filled()) {
    const auto record = shared;  // So that it stays as it was checked.
    if (record.probe >= probes_.size()) continue;
    const Owned& owned = probes_[record.probe];
    ProbeHit& hit = hits_[owned.observer].emplace_back(
        ProbeHit{owned.position, record.caller, record.arguments});
    for (std::size_t argument = 0; argument < hit.bytes.size(); ++argument) {
      const auto [offset, size] = record.bytes[argument];
      if (offset > used || size > used - offset) continue;
      hit.bytes[argument] = ByteView(bytes_).subspan(offset, size);
    }
  }

  const bool overflowed =
      log.records.claimed > log.records.items.size() || log.bytes_used > log.bytes.size();
  if (overflowed && !std::exchange(warned_of_overflow_, true)) {
    session.notice(fmt::format(
        "warning: probes record only the first {} hits and {} KiB of a run; probe less, or lower "
        "--max-len",
        log.records.items.size(), log.bytes.size() >> 10));
  }
}

void ProbeExchange::warn_of_unmatched(const SharedChannel& channel, const Session& session,
                                      std::string_view loaded_modules) const {
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    if (channel->probes.items[index].matched != 0) continue;
    const Probe& probe = probes_[index].probe;
    session.notice(
        probe.kind_ == ProbeKind::system_call
            ? fmt::format("warning: the probe on {} matches nothing; use the kernel's name for the "
                          "target's CPU, as strace shows it",
                          probe.description())
            : fmt::format(
                  "warning: the probe on {} matches nothing so far; the target has loaded {}",
                  probe.description(), loaded_modules));
  }
}

}  // namespace braid::detail
