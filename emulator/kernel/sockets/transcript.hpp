// Writes the conversation down for --show-output. A line that the target gets starts with "> ", and
// one that it sends with "< ".
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class Transcript {
 public:
  enum class Speaker : char { peer = '>', target = '<' };

  Transcript(protocol::Transcript& shared, bool wanted) : shared_(shared), wanted_(wanted) {}

  [[nodiscard]] bool is_wanted() const { return wanted_; }

  // A stream's writes are joined, unless `is_whole`.
  void add(Speaker speaker, ByteView bytes, bool is_whole);
  void add_event(std::string_view event);

  // What has been said before the snapshot belongs to every run.
  void end_greeting();
  void start_run();

 private:
  void append(std::string_view text);
  void end_line();

  protocol::Transcript& shared_;
  bool wanted_;
};

}  // namespace braid::runtime
