// Which Debian package a file belongs to, so that a bug can be reported against it.
#pragma once

#include <optional>
#include <string>

namespace braid {

struct Package {
  std::string name;
  std::string version;
};

// A file within `sysroot` is looked up in that root's own database. Nothing without dpkg-query.
[[nodiscard]] std::optional<Package> package_of(const std::string& file,
                                                const std::string& sysroot);

}  // namespace braid
