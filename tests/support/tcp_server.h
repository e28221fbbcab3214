#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <optional>
#include <string_view>
#include <system_error>

#include "base/descriptor.h"

namespace weir::test {

/// A real server on a free loopback port, for one client.
class TcpServer {
 public:
  /// One that does not listen holds its port, and refuses every connection.
  explicit TcpServer(bool listening = true) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof address;
    check(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size));
    check(::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size));
    if (listening) check(::listen(socket_.get(), 1));
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }

  /// Waits for the client first, if need be.
  void send(std::string_view bytes) {
    if (!client_) {
      client_.emplace(check(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
      const int on = 1;
      check(::setsockopt(client_->get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));
    }
    check(::send(client_->get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }

  void close() { client_.reset(); }

  void reset_connection() {
    const linger abrupt{1, 0};
    check(::setsockopt(client_->get(), SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt));
    close();
  }

 private:
  static int check(long result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return static_cast<int>(result);
  }

  detail::Descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::optional<detail::Descriptor> client_;
  int port_ = 0;
};

}  // namespace weir::test
