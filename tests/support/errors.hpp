// Catches the message of a usage error, so that a test can check what the user is told.
#pragma once

#include <string>

#include <braid/base/error.hpp>

namespace braid::test {

// The message of the UsageError that `action` throws, or nothing if it throws none.
std::string usage_error_of(auto&& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return {};
}

}  // namespace braid::test
