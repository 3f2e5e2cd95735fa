// Opens pages in headless Chromium, and watches its console and its network. To use it, link
// braid_test_browser.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace braid::test {

struct Visit {
  std::vector<std::string> errors;    // Console messages of any level, exceptions and dialogs.
  std::vector<std::string> requests;  // Every URL asked for, but the page's own and `data:`.
  std::string text;                   // All that the page says, folded parts included.
};

// It takes a second or two to start, so one should serve several pages. Throws if Chromium is not
// on PATH, or stops answering.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  [[nodiscard]] Visit visit(const std::filesystem::path& file);

  // Visits the page, fails the test on any error or request, and returns the page's text.
  std::string open(const std::filesystem::path& file);

  // The text of each element of the current page that matches a CSS selector.
  [[nodiscard]] std::vector<std::string> texts(const std::string& selector);

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace braid::test
