#include <braid/executors/in_process/replay.hpp>

#include <fmt/core.h>

#include <braid/executors/in_process/detail/entry_points.hpp>
#include <braid/framework/command_line.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid {

int replay_in_place(int argc, char** argv, std::span<const std::string> files) {
  // Read first, so that nothing here catches an exception that the harness lets out.
  std::vector<Bytes> inputs;
  const int status = exit_status_of(program_name(argc, argv), [&] {
    for (const std::string& file : files)
      inputs.push_back(read_file(file, Target::largest_max_len));
  });
  if (status != 0) return status;

  detail::harness::initialise(argc, argv);
  for (std::size_t index = 0; index < files.size(); ++index) {
    fmt::print(stderr, "running {}\n", printable(files[index]));
    detail::harness::test_one(inputs[index]);
  }
  return 0;
}

}  // namespace braid
