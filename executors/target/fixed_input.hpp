// Reserves the path of --file for inputs. A file of the user's at that path is moved to
// PATH.before-braid, and moved back at the end. After a kill, the next command does that first.
//
// PATH.braid-lock keeps other commands out. It also records when its holder was last alive, which
// distinguishes a leftover input from a file that the user has put there since.
#pragma once

#include <ctime>
#include <filesystem>
#include <memory>
#include <thread>

#include <braid/base/files.hpp>

namespace braid::executor_support {

class FixedInput {
 public:
  // The executors stamp each input file with this modification time.
  static constexpr timespec input_time{1'767'225'600, 0};

  // The executors of one process share one reservation. Throws UsageError and std::system_error.
  [[nodiscard]] static std::shared_ptr<FixedInput> take(const std::filesystem::path& path);

  explicit FixedInput(std::filesystem::path path);
  ~FixedInput();
  FixedInput(const FixedInput&) = delete;
  FixedInput& operator=(const FixedInput&) = delete;

 private:
  struct Record;

  void lock();
  void recover() const;
  void put_back(bool had_file) const;
  void keep_record(const std::stop_token& stop, Record record) const;

  std::filesystem::path path_;
  std::filesystem::path set_aside_;
  std::filesystem::path lock_path_;
  UniqueFd lock_;
  bool had_file_ = false;
  std::jthread recorder_;
};

}  // namespace braid::executor_support
