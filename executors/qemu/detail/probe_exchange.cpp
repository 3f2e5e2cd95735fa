#include <braid/executors/qemu/detail/probe_exchange.hpp>

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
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
    probe.check();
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
    sent->actions = probe.actions_;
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
    const auto bytes_at = [&](protocol::ProbeLog::Extent extent) {
      const bool fits = extent.offset <= used && extent.size <= used - extent.offset;
      return fits ? ByteView(bytes_).subspan(extent.offset, extent.size) : ByteView();
    };
    std::ranges::transform(record.bytes, hit.bytes.begin(), bytes_at);
    hit.result = record.result;
    hit.values = record.values;
    hit.memory = bytes_at(record.memory);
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
    const protocol::Probe& sent = channel->probes.items[index];
    const Probe& probe = probes_[index].probe;
    if (const std::string_view name = sent.unknown_name.get(); !name.empty()) {
      session.notice(
          fmt::format("warning: the probe on {} knows no {} so far, and reads it as 0; name a "
                      "whole register of the target's CPU, a symbol that nm shows, or an address",
                      probe.description(), quoted(name)));
    }
    if (sent.matched != 0) continue;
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
