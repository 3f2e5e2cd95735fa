// Packet captures (pcap and pcapng) as the seeds of a server or a client.
#pragma once

#include <vector>

#include <braid/framework/session.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::captures {

// Whether the file begins like a capture, or is named like one. A campaign's entries never are.
[[nodiscard]] bool is_capture(const InputFile& file);

// If the target takes messages, replaces each capture with one input for each conversation: the
// messages that the party in the target's role received. If some conversations are on the target's
// port, it takes only those. Throws UsageError for a malformed capture, or if no input is left.
[[nodiscard]] std::vector<InputFile> unpack(std::vector<InputFile> files, const Session& session);

}  // namespace braid::captures
