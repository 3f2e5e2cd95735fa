#include "tools/report/browser.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/base/files.hpp>

#include "support/command.hpp"

namespace braid::test {
namespace {

using Json = nlohmann::json;

constexpr int patience_ms = 180'000;

Words chromium_command(const TempDir& home) {
  Words words = {"env",
                 "HOME=" + home.path().string(),
                 "TMPDIR=" + home.path().string(),
                 "chromium",
                 "--headless",
                 "--remote-debugging-pipe",
                 "--user-data-dir=" + home / "profile",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 "--no-proxy-server",
                 "--no-first-run",
                 "--disable-background-networking",
                 "--disable-component-update",
                 "--disable-gpu",
                 "--disable-quic",
                 "--disable-sync"};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It refuses to start otherwise.
  return words;
}

std::string url_of(const std::filesystem::path& file) {
  std::string url = "file://";
  for (const char letter : std::filesystem::absolute(file).string()) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || std::string_view("/.-_").find(letter) != std::string::npos) {
      url += letter;
    } else {
      url += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return url;
}

}  // namespace

// Chromium's DevTools protocol: JSON messages, each ended by a zero, on its descriptors 3 and 4.
class Browser::Connection {
 public:
  Connection() {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    socket_ = UniqueFd(ends[0]);
    start(UniqueFd(ends[1]));
  }

  ~Connection() {
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  void open_tab() {
    const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ =
        call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    for (const std::string domain : {"Log", "Network", "Page", "Runtime"}) call(domain + ".enable");
  }

  Visit load(const std::string& url) {
    visit_ = {};
    const Json result = call("Page.navigate", {{"url", url}});
    if (result.contains("errorText")) throw std::runtime_error(url + ": " + result.dump());
    evaluate(R"(new Promise(done => {
      const check = () => setTimeout(document.readyState == 'complete' ? done : check, 50);
      check();
    }))");
    visit_.text = evaluate("document.body.textContent");
    std::erase_if(visit_.requests, [&](const std::string& each) {
      return each == url || each.starts_with("data:");
    });
    return visit_;
  }

  Json evaluate(const std::string& script) {
    Json result = call("Runtime.evaluate",
                       {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}});
    if (result.contains("exceptionDetails")) throw std::runtime_error(result.dump());
    return result["result"]["value"];
  }

 private:
  void start(const UniqueFd& their_end) {
    Words words = chromium_command(home_);
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    const UniqueFd log(creat((home_ / "log").c_str(), 0600));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int fd : {1, 2}) posix_spawn_file_actions_adddup2(&actions, log.get(), fd);
    for (const int fd : {3, 4}) posix_spawn_file_actions_adddup2(&actions, their_end.get(), fd);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawnp(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "chromium");
  }

  int post(const std::string& method, const Json& parameters) {
    Json message = {{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) message["sessionId"] = session_;
    const std::string text = message.dump();
    send(socket_.get(), text.c_str(), text.size() + 1, MSG_NOSIGNAL);
    return last_id_;
  }

  Json call(const std::string& method, const Json& parameters = Json::object()) {
    for (const int id = post(method, parameters);;) {
      Json message = receive();
      if (message.contains("method")) note(message["method"], message["params"]);
      if (message["id"] != id) continue;
      if (message.contains("error")) throw std::runtime_error(method + ": " + message.dump());
      return message["result"];
    }
  }

  Json receive() {
    while (unread_.find('\0') == std::string::npos) {
      char chunk[1 << 16];
      pollfd wanted{socket_.get(), POLLIN, 0};
      const ssize_t size =
          poll(&wanted, 1, patience_ms) == 1 ? read(socket_.get(), chunk, sizeof chunk) : 0;
      if (size <= 0)
        throw std::runtime_error("no answer from Chromium: " + contents_of(home_ / "log"));
      unread_.append(chunk, static_cast<std::size_t>(size));
    }
    const std::string text = unread_.substr(0, unread_.find('\0'));
    unread_.erase(0, text.size() + 1);
    return Json::parse(text);
  }

  void note(const std::string& event, Json& details) {
    if (event == "Network.requestWillBeSent") visit_.requests.push_back(details["request"]["url"]);
    if (event == "Network.webSocketCreated") visit_.requests.push_back(details["url"]);
    if (event == "Page.javascriptDialogOpening") {
      post("Page.handleJavaScriptDialog", {{"accept", false}});
    }
    if (event == "Log.entryAdded" || event == "Runtime.consoleAPICalled" ||
        event == "Runtime.exceptionThrown" || event == "Page.javascriptDialogOpening") {
      visit_.errors.push_back(details.dump());
    }
  }

  TempDir home_;
  UniqueFd socket_;
  pid_t pid_ = 0;
  std::string session_;
  int last_id_ = 0;
  std::string unread_;
  Visit visit_;
};

Browser::Browser() : connection_(std::make_unique<Connection>()) { connection_->open_tab(); }
Browser::~Browser() = default;

Visit Browser::visit(const std::filesystem::path& file) { return connection_->load(url_of(file)); }

std::string Browser::open(const std::filesystem::path& file) {
  const Visit seen = visit(file);
  for (const std::string& error : seen.errors) FAIL_CHECK("in the console: " << error);
  for (const std::string& url : seen.requests) FAIL_CHECK("the page asked for " << url);
  return seen.text;
}

std::vector<std::string> Browser::texts(const std::string& selector) {
  return connection_->evaluate("[...document.querySelectorAll(" + Json(selector).dump() +
                               ")].map(each => each.textContent)");
}

}  // namespace braid::test
