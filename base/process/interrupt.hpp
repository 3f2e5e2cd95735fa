// Turns Ctrl-C, SIGTERM and SIGHUP into a request to stop, for as long as it lives.
#pragma once

#include <array>
#include <csignal>

namespace braid {

class Interrupt {
 public:
  Interrupt();
  ~Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;

  [[nodiscard]] bool requested() const;

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace braid
