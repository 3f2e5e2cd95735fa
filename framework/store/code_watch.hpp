// Notices when the program, or a library that it has loaded, changes during a campaign.
//
// A process goes on with the old contents of a file that is removed or replaced. But if the file is
// overwritten in place, as `cp` does, the loaded code is corrupted, and its crashes are not the
// target's.
#pragma once

#include <sys/stat.h>

#include <map>
#include <string>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/framework/session.hpp>

namespace braid::framework {

// The hashes of the target's libraries when it loaded them. They are saved with the state.
struct Libraries {
  static constexpr std::string_view name = "libraries";

  struct Library {
    std::string path;
    std::uint64_t hash = 0;

    void persist(Archive& archive) { archive(path, hash); }
  };

  // Removes the libraries whose files have changed or are gone, and returns their paths.
  std::vector<std::string> remove_changed();

  void persist(Archive& archive) { archive(files); }

  std::vector<Library> files;
};

class CodeWatch {
 public:
  // `earlier` are the libraries of the last session. This one may load some of them only later.
  CodeWatch(const Session& session, Libraries earlier);

  // Starts to watch any of `files` that are new, and tells the user of changes to all watched
  // files. Throws std::runtime_error if one has been overwritten.
  void look(const std::vector<std::string>& files);

  // Whether a file has been written to but holds the same bytes, so that only a run can tell if the
  // target is intact. `touch` does no harm, but a copy of the same build undoes the loader's
  // relocations.
  [[nodiscard]] bool in_doubt() const;
  // Takes the result of that run. Throws std::runtime_error if the target no longer works.
  void settle_doubt(bool works);

  // Throws if a file has been removed. That may be why a finding did not repeat, since a run may
  // execute or load the file again.
  void stop_if_removed() const;

  [[nodiscard]] Libraries libraries() const;

 private:
  enum class Fate : std::uint8_t { intact, touched, removed, replaced };

  struct Watched {
    struct stat status;
    std::uint64_t hash;
    Fate fate;
  };

  void look_again(const std::string& path, Watched& file) const;

  const Session& session_;
  timespec start_{};
  Libraries earlier_;
  std::map<std::string, Watched> files_;
};

}  // namespace braid::framework
