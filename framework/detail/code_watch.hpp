// Notices when the program, or a library that it has loaded, changes under a campaign.
//
// A process goes on with the old contents of a file that is removed or replaced. But if the file is
// written over, as `cp` does, its code turns to rubbish, and its crashes are not the target's.
#pragma once

#include <sys/stat.h>

#include <map>
#include <string>
#include <vector>

#include <braid/framework/archive.hpp>
#include <braid/framework/session.hpp>

namespace braid::detail {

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
  explicit CodeWatch(const Session& session);

  // What the last start had loaded, of which a run may not yet have loaded all.
  void expect(Libraries earlier) { earlier_ = std::move(earlier); }

  // Starts to watch those of the files that are new to it, and tells the user of changes to any.
  // Throws std::runtime_error if one has been written over.
  void look(const std::vector<std::string>& files);

  // These throw std::runtime_error, unless the target's code can be trusted with such a verdict.
  void vouch_for_failure() const;
  void vouch_for_success() const;

  [[nodiscard]] Libraries libraries() const;

 private:
  enum class Fate : std::uint8_t { intact, touched, removed, replaced };

  struct Watched {
    struct stat status;
    std::uint64_t hash;
    Fate fate;
  };

  void look_again(const std::string& path, Watched& file) const;
  void stop_if_any_is(Fate fate, std::string_view what) const;

  const Session& session_;
  timespec start_{};
  Libraries earlier_;
  std::map<std::string, Watched> files_;
};

}  // namespace braid::detail
