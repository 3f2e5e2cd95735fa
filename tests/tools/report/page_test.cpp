#include "page/page.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <braid/base/files.hpp>

#include "page/chart.hpp"
#include "page/table.hpp"
#include "page/thinning.hpp"
#include "support/files.hpp"
#include "tools/report/browser.hpp"

namespace braid::page {
namespace {

using test::contains;

test::Browser& browser() {
  static test::Browser shared;
  return shared;
}

std::string labels(double low, double high, Unit unit) {
  std::vector<std::string> all;
  for (const Tick& tick : ticks(low, high, unit)) all.push_back(tick.label);
  return fmt::format("{}", fmt::join(all, "|"));
}

// Answers one request on the loopback interface.
class Server {
 public:
  Server() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* name = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(bind(socket_.get(), name, size) == 0);
    REQUIRE(listen(socket_.get(), 4) == 0);
    getsockname(socket_.get(), name, &size);
    url_ = fmt::format("http://127.0.0.1:{}/style.css", ntohs(address.sin_port));
    thread_ = std::jthread([this] { answer(); });
  }
  ~Server() { shutdown(socket_.get(), SHUT_RDWR); }

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  void answer() const {
    const UniqueFd client(accept(socket_.get(), nullptr, nullptr));
    char request[4096];
    if (read(client.get(), request, sizeof request) <= 0) return;
    const std::string_view reply = "HTTP/1.0 200 OK\r\nContent-Type: text/css\r\n\r\np{}";
    send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  UniqueFd socket_;
  std::string url_;
  std::jthread thread_;
};

TEST_CASE("text stays text, in content and in attributes") {
  CHECK(Html("<b>&\"'\x1b\xff").markup() == "&#60;b&#62;&#38;&#34;&#39;\\x1b\\xff");
  CHECK(element("p", {{"title", "\"><"}}, "é" + element("br", {})).markup() ==
        "<p title=\"&#34;&#62;&#60;\">é<br></p>");
}

TEST_CASE("ticks are round numbers in a unit that suits") {
  CHECK(labels(0, 4321, Unit::count) == "0|1,000|2,000|3,000|4,000|5,000");
  CHECK(labels(0, 52'000, Unit::count) == "0|10k|20k|30k|40k|50k|60k");
  CHECK(labels(0, 1.4e6, Unit::count) == "0|0.5M|1.0M|1.5M");
  CHECK(labels(0, 2, Unit::count) == "0|1|2");
  CHECK(labels(0, 0, Unit::count) == "0|1");
  CHECK(labels(-0.2, 0.3, Unit::number) == "-0.2|-0.1|0|0.1|0.2|0.3");
  CHECK(labels(0, 70, Unit::seconds) == "0|15 s|30 s|45 s|60 s|75 s");
  CHECK(labels(0, 3600, Unit::seconds) == "0|10 min|20 min|30 min|40 min|50 min|60 min");
  CHECK(labels(0, 86'400, Unit::seconds) == "0|6 h|12 h|18 h|24 h");
  CHECK(labels(0, 8 * 86'400, Unit::seconds) == "0|2 d|4 d|6 d|8 d");
}

TEST_CASE("ticks span any range") {
  for (const Unit unit : {Unit::number, Unit::count, Unit::seconds}) {
    for (int power = -40; power < 120; ++power) {
      for (const double share : {-1.0, 0.0, 0.37, 0.999, 1.0}) {
        const double high = std::pow(1.7, power);
        const std::vector<Tick> all = ticks(share * high, high, unit);
        REQUIRE((all.size() >= 2 && all.size() <= 8));
        CHECK(all.front().value <= share * high + 1e-8);
        CHECK(all.back().value >= high - 1e-8);
      }
    }
  }
}

TEST_CASE("a long series is thinned, and keeps its ends and its peaks") {
  std::vector<Point> points;
  points.reserve(200'000);
  for (int x = 0; x < 200'000; ++x) points.push_back({1.0 * x, std::sin(x)});
  points[77'777].y = 9;
  points[77'778].y = -9;
  const std::vector<Point> kept = thinned(points, 100);
  CHECK(kept.size() <= 400);
  CHECK(std::ranges::is_sorted(kept, {}, &Point::x));
  CHECK(kept.back().x == points.back().x);
  CHECK(std::ranges::max(kept, {}, &Point::y).y == 9);
  CHECK(std::ranges::min(kept, {}, &Point::y).y == -9);
  CHECK(draw({.title = "", .series = {{"long", points}}}).markup().size() < 20'000);
}

TEST_CASE("a page with hostile text and odd data opens cleanly") {
  const std::string hostile = "</title></svg><script>alert(1)</script><img src=x>\"'&amp;";
  Table table({{hostile}, {"Number", Align::right}});
  table.add({hostile});
  const Series banded{hostile, {{0, 1}, {1, NAN}, {2, 3}}, {{0, 0, 2}, {2, 1, INFINITY}}};
  const Html charts = draw({hostile,
                            {hostile, Unit::seconds},
                            {hostile},
                            Curve::steps,
                            {banded, {"one", {{5, 5}}}}}) +
                      draw({.title = "empty", .y = {.from_zero = false}});
  const Html blocks = figures({{hostile, hostile}}) + facts({{hostile, code(hostile)}}) +
                      notice(hostile) + folded(hostile, paragraph(hostile)) + bar(NAN) + bar(7);
  const test::TempDir folder;
  const std::string file =
      folder.write("a #page.html", render({hostile, blocks, {{hostile, table.html() + charts}}}));

  CHECK(contains(browser().open(file), "No data"));
  CHECK(browser().texts("script, img").empty());
  CHECK(browser().texts("head title, h1, h2, td:first-child, figure:first-of-type figcaption") ==
        std::vector<std::string>(5, hostile));
  CHECK(browser().texts(".legend li") == std::vector<std::string>{hostile, "one"});
  CHECK(browser().texts(".band").size() == 1);
}

TEST_CASE("the browser check sees requests, messages and breaches of the policy") {
  const test::TempDir folder;
  const Server server;
  const auto visit = [&](const std::string& page) {
    return browser().visit(folder.write("page.html", page));
  };
  CHECK(visit("<!DOCTYPE html><link rel=stylesheet href=" + server.url() + ">").requests ==
        std::vector{server.url()});
  for (const std::string script : {"console.error(1)", "missing()", "alert(1)"}) {
    CHECK(visit("<!DOCTYPE html><script>" + script + "</script>").errors.size() == 1);
  }
  const test::Visit styled = visit(render({"", element("p", {{"style", "color: red"}}, "text")}));
  REQUIRE(styled.errors.size() == 1);
  CHECK(contains(styled.errors[0], "Content Security Policy"));
}

}  // namespace
}  // namespace braid::page
