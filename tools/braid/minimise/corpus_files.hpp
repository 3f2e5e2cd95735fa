// The folders that `braid cmin` reads and writes.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::minimise {

// Whether it is one fuzzer's output directory, Braid's or AFL++'s.
[[nodiscard]] bool is_instance(const std::filesystem::path& folder);

struct CorpusFiles {
  // All files below `source`. Of an instance, only those in the `wanted` folders count.
  CorpusFiles(const std::filesystem::path& source, const std::set<std::string>& wanted);

  std::vector<InputFile> inputs;
  std::string extension;         // What the target expects its input file to have.
  std::size_t results_left = 0;  // Files in crashes/, hangs/ and oom/ that were not wanted.
};

// A folder that starts empty. Unless it is completed, it is left as it was found.
class NewCorpus {
 public:
  // Throws UsageError if it holds anything, or cannot be written to.
  explicit NewCorpus(std::filesystem::path folder);
  ~NewCorpus();
  NewCorpus(const NewCorpus&) = delete;
  NewCorpus& operator=(const NewCorpus&) = delete;

  // The second file that is called a.png becomes a-2.png.
  void add(const std::filesystem::path& name, ByteView contents);
  void complete() { complete_ = true; }

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> files_;
  bool created_ = false;
  bool complete_ = false;
};

}  // namespace braid::minimise
