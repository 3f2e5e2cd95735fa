#include "replay/tool_session.hpp"

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

ToolSession::ToolSession(Target target)
    : session_{settings_, [](const std::string& line) { fmt::print(stderr, "{}\n", line); },
               [this] { return interrupt_.requested(); }} {
  settings_.target = std::move(target);
}

void ToolSession::check_interrupt() const {
  if (interrupt_.requested()) throw Stopped{};
}

Bytes read_input(const InputFile& file, std::uint64_t max_len) try {
  return file.read(max_len);
} catch (const std::system_error& error) {
  if (error.code() != std::errc::file_too_large) throw UsageError(error.what());
  throw UsageError(
      fmt::format("{} is larger than --max-len {}; raise that", quoted(file.name), max_len));
}

}  // namespace braid
