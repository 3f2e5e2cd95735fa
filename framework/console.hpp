// The default monitor: a live screen on a terminal, and a plain line now and then elsewhere. Both
// go to standard error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/framework/status.hpp>

namespace braid {

class Console {
 public:
  void update(const Status& status);
  void notice(const std::string& line);

 private:
  void erase_screen();

  std::size_t lines_on_screen_ = 0;
  std::optional<double> last_line_at_;
};

// The two forms, as text.
[[nodiscard]] std::vector<std::string> status_screen(const Status& status);
[[nodiscard]] std::string status_line(const Status& status);

}  // namespace braid
