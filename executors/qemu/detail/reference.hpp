// The second program of a DifferentialExecutor.
#pragma once

#include <memory>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/observers/output.hpp>

namespace braid::detail {

class Reference {
 public:
  Reference();
  Reference(Reference&&) noexcept;
  Reference& operator=(Reference&&) noexcept;
  ~Reference();

  void declare(Declarations& declarations);
  void start(const Session& session);
  void verify();

  // What it points to is valid until the next run.
  [[nodiscard]] ReferenceObserver run(ByteView input);

 private:
  struct Running;

  std::string command_;
  std::unique_ptr<Running> running_;
};

}  // namespace braid::detail
