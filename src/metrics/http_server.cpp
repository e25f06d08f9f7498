#include "metrics/http_server.hpp"

#include <algorithm>
#include <thread>

#include "base/text.hpp"

namespace accelup::metrics {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr size_t request_limit = 8192;
constexpr size_t most_connections = 256;
/// For a whole request to arrive, and again for its answer to be taken.
constexpr auto patience = 5s;

struct Request {
  std::string_view refusal;  ///< A status, if it is not to be answered.
  std::string_view path;
  bool wants_body = true;
  bool is_last = true;
};

/// Where the empty line after the headers ends.
std::optional<size_t> end_of_head(std::string_view bytes) {
  for (size_t at = bytes.find('\n'); at != std::string_view::npos; at = bytes.find('\n', at + 1)) {
    const std::string_view rest = bytes.substr(at + 1);
    if (starts_with_any(rest, {"\n", "\r\n"})) return at + 1 + rest.find('\n') + 1;
  }
  return std::nullopt;
}

Request read_request(std::string_view head) {
  const auto lines = lines_of(head);
  const auto parts = split(lines.empty() ? "" : lines.front(), " ");
  if (parts.size() != 3 || !parts[2].starts_with("HTTP/1.")) return {"400 Bad Request"};
  if (!is_one_of(parts[0], {"GET", "HEAD"})) return {"405 Method Not Allowed"};
  Request request{.path = before(parts[1], "?"),
                  .wants_body = parts[0] == "GET",
                  .is_last = parts[2] == "HTTP/1.0"};
  for (size_t index = 1; index < lines.size(); ++index) {
    const std::string name = to_lower(trim(before(lines[index], ":")));
    const std::string value = to_lower(trim(after(lines[index], ":")));
    if (name == "transfer-encoding" || (name == "content-length" && value != "0"))
      return {"413 Content Too Large"};
    request.is_last |= name == "connection" && contains(value, "close");
  }
  return request;
}

class Connection {
 public:
  explicit Connection(Socket socket) : socket_(std::move(socket)) {}

  [[nodiscard]] Socket::Interest interest() const { return {&socket_, stage_ == Stage::answering}; }
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }
  [[nodiscard]] bool is_over() const { return stage_ == Stage::over; }

  void advance(const Site& site) {
    if (stage_ != Stage::answering && !socket_.receive(received_)) stage_ = Stage::over;
    if (stage_ == Stage::closing) received_.clear();
    while ((stage_ == Stage::answering || take_request(site)) && send_answer()) continue;
  }

  void expire() {
    if (stage_ != Stage::asking || received_.empty()) {
      stage_ = Stage::over;
      return;
    }
    answer({"408 Request Timeout"}, {});
    send_answer();
  }

 private:
  /// A socket that is closed with bytes unread is reset, which loses the answer. Hence `closing`.
  enum class Stage : uint8_t { asking, answering, closing, over };

  void enter(Stage stage, Clock::duration time) {
    stage_ = stage;
    deadline_ = Clock::now() + time;
  }

  bool take_request(const Site& site) {
    if (stage_ != Stage::asking) return false;
    const auto end = end_of_head(received_);
    if (end.value_or(received_.size()) > request_limit) {
      answer({"431 Request Header Fields Too Large"}, {});
    } else if (end) {
      Request request = read_request(std::string_view(received_).substr(0, *end));
      const Content content = request.refusal.empty() ? site(request.path) : Content();
      if (request.refusal.empty() && !content.body) request.refusal = "404 Not Found";
      answer(request, content);
      received_.erase(0, *end);
    }
    return stage_ == Stage::answering;
  }

  void answer(const Request& request, Content content) {
    const std::string status(request.refusal.empty() ? "200 OK" : request.refusal);
    if (!content.body) content = {"text/plain", std::make_shared<const std::string>(status + "\n")};
    head_ = "HTTP/1.1 " + status + "\r\nContent-Type: " + std::string(content.type) +
            "\r\nContent-Length: " + std::to_string(content.body->size()) +
            "\r\nAllow: GET, HEAD\r\nX-Content-Type-Options: nosniff\r\n" +
            (request.is_last ? "Connection: close\r\n\r\n" : "\r\n");
    body_ = request.wants_body ? std::move(content.body) : nullptr;
    sent_ = 0;
    is_last_ = request.is_last;
    enter(Stage::answering, patience);
  }

  /// Whether all of it has gone.
  bool send_answer() {
    while (sent_ < head_.size() + (body_ ? body_->size() : 0)) {
      const auto count = socket_.send(sent_ < head_.size()
                                          ? std::string_view(head_).substr(sent_)
                                          : std::string_view(*body_).substr(sent_ - head_.size()));
      if (!count) stage_ = Stage::over;
      if (count.value_or(0) == 0) return false;
      sent_ += *count;
    }
    body_.reset();
    if (is_last_) socket_.stop_sending();
    enter(is_last_ ? Stage::closing : Stage::asking, is_last_ ? 1s : patience);
    return true;
  }

  Socket socket_;
  Stage stage_ = Stage::asking;
  Clock::time_point deadline_ = Clock::now() + patience;
  std::string received_;
  std::string head_;
  std::shared_ptr<const std::string> body_;
  size_t sent_ = 0;
  bool is_last_ = false;
};

void admit(const Socket& listener, std::vector<Connection>& connections) {
  auto socket = listener.accept();
  // The one that has stalled longest makes room, so that idle clients cannot shut a scraper out.
  if (!connections.empty() && connections.size() >= most_connections) {
    connections.erase(std::ranges::min_element(connections, {}, &Connection::deadline));
  }
  if (socket) {
    connections.emplace_back(std::move(*socket));
  } else {
    std::this_thread::sleep_for(10ms);  // It may be out of descriptors, and must not spin.
  }
}

}  // namespace

void serve_http(const Socket& listener, const Site& site) {
  std::vector<Connection> connections;
  std::vector<Socket::Interest> interests;
  for (;;) {
    interests.clear();
    for (const Connection& connection : connections) interests.push_back(connection.interest());
    interests.push_back({&listener});
    Socket::wait(interests, connections.empty() ? 60000ms : 250ms);
    for (size_t index = 0; index < connections.size(); ++index) {
      if (interests[index].is_ready) connections[index].advance(site);
      if (connections[index].deadline() <= Clock::now()) connections[index].expire();
    }
    std::erase_if(connections, [](const Connection& connection) { return connection.is_over(); });
    if (interests.back().is_ready) admit(listener, connections);
  }
}

}  // namespace accelup::metrics
