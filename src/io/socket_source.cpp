#include "io/socket_source.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/descriptor.h"
#include "base/errors.h"
#include "io/line_cutter.h"
#include "io/line_parser.h"
#include "weir/detail/runtime/source.h"

namespace weir::detail {
namespace {

constexpr int connect_timeout_ms = 10'000;

/// Returns 0 or an `errno` value.
int try_connect(int fd, const addrinfo& address, const std::stop_token& stop) {
  if (::connect(fd, address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  if (!wait_for_descriptor(fd, POLLOUT, stop, connect_timeout_ms)) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  return ::getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) < 0 ? errno : error;
}

Descriptor connect_to(const std::string& host, int port, const std::stop_token& stop) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), concat(port).c_str(), &hints, &first)) {
    fail("cannot find the host ", host, ": ", ::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = first; address; address = address->ai_next) {
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int outcome = socket ? try_connect(socket.get(), *address, stop) : errno;
    if (outcome == 0) return socket;
    // A refusal says more than that another of the host's addresses cannot be reached at all.
    if (error != ECONNREFUSED) error = outcome;
  }
  fail_system(error, "connect to", concat(host, ':', port));
}

class SocketSource final : public Source {
 public:
  SocketSource(const Placement& placement, const std::string& host, int port, const std::string& delimiter,
               TextOptions options)
      : Source(placement, false),
        peer_(concat(host, ':', port)),
        socket_(connect_to(host, port, placement.info.stop)),
        cutter_(task().budget, delimiter, options, [this](auto lines) { outlet().emit(parser_.parse(lines)); }) {}

  std::string name_of(int) const override { return peer_; }
  void trace(Origin& origin) override { origin.position = concat(cutter_.spell_line(origin.row, 0), " of ", peer_); }

 private:
  int start() override {
    retry_on(socket_.get());
    return 1;
  }

  Read read(int) override {
    if (task().ending.stop_requested()) return Read::done;
    const std::span<char> space = cutter_.space(64 << 10);
    const auto count = uninterrupted([&] { return ::recv(socket_.get(), space.data(), space.size(), 0); });
    if (count < 0 && errno == EAGAIN) return Read::empty;
    if (count < 0) fail_system(errno, "read from", peer_);
    cutter_.add(count);
    return count == 0 ? Read::done : Read::more;
  }

  std::string peer_;
  Descriptor socket_;
  PlainLines parser_;
  LineCutter cutter_;
};

}  // namespace

OperatorFactory socket_source(std::string host, int port, std::string delimiter, TextOptions options) {
  if (port < 1 || port > 65'535) fail("a port is from 1 to 65535, not ", port);
  if (delimiter.empty()) fail("the delimiter of a socket's records cannot be empty");
  return factory<SocketSource>(std::move(host), port, std::move(delimiter), options);
}

}  // namespace weir::detail
