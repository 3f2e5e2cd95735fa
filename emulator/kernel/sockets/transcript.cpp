#include <braid/emulator/kernel/sockets/transcript.hpp>

#include <cstdio>
#include <string>
#include <utility>

namespace braid::runtime {
namespace {

std::string escaped(std::uint8_t byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\\') return "\\\\";
  if (byte >= ' ' && byte <= '~') return {static_cast<char>(byte)};
  std::array<char, 5> text{};
  std::snprintf(text.data(), text.size(), "\\x%02x", byte);
  return text.data();
}

}  // namespace

void Transcript::append(std::string_view text) {
  for (const char letter : text) {
    if (char* place = shared_.text.claim()) *place = letter;
  }
}

void Transcript::end_line() {
  if (std::exchange(shared_.speaker, '\0') != '\0') append("\n");
}

void Transcript::add(Speaker speaker, ByteView bytes, bool is_whole) {
  if (!wanted_) return;
  const auto begin_line = [&] {
    if (shared_.speaker == static_cast<char>(speaker)) return;
    end_line();
    shared_.speaker = static_cast<char>(speaker);
    append({&shared_.speaker, 1});
    append(" ");
  };
  if (is_whole) begin_line();
  for (const std::uint8_t byte : bytes) {
    begin_line();
    append(escaped(byte));
    if (byte == '\n') end_line();
  }
  if (is_whole) end_line();
}

void Transcript::add_event(std::string_view event) {
  if (!wanted_) return;
  end_line();
  append(std::string("* ").append(event).append("\n"));
}

void Transcript::end_greeting() {
  end_line();
  shared_.greeting = static_cast<std::uint32_t>(shared_.text.filled().size());
}

void Transcript::start_run() {
  if (!wanted_) return;
  end_line();
  const std::span greeting = shared_.text.filled(shared_.greeting);
  append({greeting.data(), greeting.size()});
}

}  // namespace braid::runtime
