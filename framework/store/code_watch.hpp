// Notices when the program, or a library that it has loaded, changes under a campaign.
//
// A process goes on with the old contents of a file that is removed or replaced. But if the file is
// written over, as `cp` does, its code turns to rubbish, and its crashes are not the target's.
#pragma once

#include <sys/stat.h>

#include <map>
#include <string>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/framework/session.hpp>

namespace braid::framework {

// What the target's libraries held when it loaded them. It is saved with the campaign's state.
struct Libraries {
  static constexpr std::string_view name = "libraries";

  struct Library {
    std::string path;
    std::uint64_t hash = 0;

    void persist(Archive& archive) { archive(path, hash); }
  };

  // Takes out those whose files hold something else now, or are gone, and returns their paths.
  std::vector<std::string> remove_changed();

  void persist(Archive& archive) { archive(files); }

  std::vector<Library> files;
};

class CodeWatch {
 public:
  // `earlier` is what the last start had loaded, of which this one may not yet have loaded all.
  CodeWatch(const Session& session, Libraries earlier);

  // Starts to watch those of the files that are new to it, and tells the user of changes to any.
  // Throws std::runtime_error if one has been written over.
  void look(const std::vector<std::string>& files);

  // Whether a file has been written to, and yet holds the same bytes. `touch` does no harm, but a
  // copy of the same build undoes the loader's relocations.
  [[nodiscard]] bool in_doubt() const;
  // Throws std::runtime_error unless the target has been seen to work since.
  void settle_doubt(bool works);

  // For a finding that has not repeated, since a run may execute or load a file anew.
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
