// Wraps libnats with owners and exceptions. A connection is never repaired: after any failure its
// user makes another.
//
// A failure that only the user can put right, such as a wrong password, is a UsageError. Any other
// is a std::runtime_error. Their messages complete the sentence "the server ADDRESS ...".
#pragma once

#include <nats/nats.h>

#include <csignal>
#include <memory>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/cluster/detail/address.hpp>

namespace braid::detail::cluster {

struct NatsDeleter {
  void operator()(natsOptions* options) const { natsOptions_Destroy(options); }
  void operator()(natsConnection* connection) const { natsConnection_Destroy(connection); }
  void operator()(natsSubscription* subscription) const { natsSubscription_Destroy(subscription); }
  void operator()(natsMsg* message) const { natsMsg_Destroy(message); }
  void operator()(natsInbox* inbox) const { natsInbox_Destroy(inbox); }
  void operator()(jsCtx* context) const { jsCtx_Destroy(context); }
  void operator()(jsPubAck* ack) const { jsPubAck_Destroy(ack); }
  void operator()(jsStreamInfo* info) const { jsStreamInfo_Destroy(info); }
  void operator()(jsConsumerInfo* info) const { jsConsumerInfo_Destroy(info); }
  void operator()(jsMsgMetaData* data) const { jsMsgMetaData_Destroy(data); }
};

template <class T>
using Owned = std::unique_ptr<T, NatsDeleter>;

// Passes an owner as the T** that a C function fills. The owner gets the pointer at the end of the
// full expression.
template <class T>
class Into {
 public:
  explicit Into(Owned<T>& owner) : owner_(owner) {}
  ~Into() { owner_.reset(made_); }
  Into(const Into&) = delete;
  Into& operator=(const Into&) = delete;
  operator T**() { return &made_; }

 private:
  Owned<T>& owner_;
  T* made_ = nullptr;
};

[[nodiscard]] ByteView body_of(const natsMsg& message);

// What libnats last reported on this thread.
[[nodiscard]] std::string last_error(natsStatus status);

// Threads that start within its scope take no signals, and so leave them to the fuzzing loop.
class SignalsBlocked {
 public:
  SignalsBlocked();
  ~SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t previous_{};
};

struct TlsFiles {
  std::string authority;
  std::string certificate;
  std::string key;
};

// All that it takes to connect. Making one uses no network.
class Endpoint {
 public:
  // Throws UsageError for a file that is not what it should be.
  Endpoint(const Address& address, const TlsFiles& files);

  [[nodiscard]] natsOptions* options() const { return options_.get(); }

  // Whether this failure to connect means that one side rejects the other's certificate.
  [[nodiscard]] bool shows_distrust(std::string_view error) const;

 private:
  void set_tls(const Address& address, const TlsFiles& files);
  void set_credentials();

  std::unique_ptr<Credentials> credentials_;  // The library's callbacks point at them.
  Owned<natsOptions> options_;
  bool tls_ = false;
};

class Connection {
 public:
  static constexpr std::int64_t patience_ms = 10'000;

  explicit Connection(const Endpoint& endpoint);

  [[nodiscard]] natsConnection* core() const { return connection_.get(); }
  [[nodiscard]] jsCtx* jet_stream() const { return jet_stream_.get(); }

  // Throws unless the status is NATS_OK.
  void check(natsStatus status) const;

 private:
  Owned<natsConnection> connection_;
  Owned<jsCtx> jet_stream_;
};

}  // namespace braid::detail::cluster
