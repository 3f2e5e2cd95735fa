#include <braid/emulator/protocol/launch.hpp>

namespace braid::protocol {

StringArray Launch::emulator_arguments() const {
  // The runtime resolves paths itself, so QEMU gets no prefix.
  const std::string name = arguments.empty() ? "" : arguments.front();
  std::vector<std::string> words = {
      "braid-qemu", "-cpu", std::string(cpu->model), "-seed", "1", "-L", "/", "-0", name};
  for (const std::string_view variable : environment) {
    constexpr std::string_view cache_size = "QEMU_TB_SIZE=";
    if (variable.starts_with(cache_size)) {
      words.insert(words.end(), {"-tb-size", std::string(variable.substr(cache_size.size()))});
    }
  }
  words.insert(words.end(), {"--", program});
  if (!arguments.empty()) words.insert(words.end(), arguments.begin() + 1, arguments.end());
  return StringArray(std::move(words));
}

StringArray Launch::emulator_environment(int channel_id, std::string_view heritage) const {
  std::vector<std::string> variables = {
      std::string(channel_variable).append("=").append(std::to_string(channel_id)),
      std::string(heritage_variable).append("=").append(heritage)};
  for (const std::string& variable : environment) {
    variables.push_back(std::string(guest_variable_prefix) + variable);
  }
  return StringArray(std::move(variables));
}

}  // namespace braid::protocol
