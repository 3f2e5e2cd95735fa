#include <braid/binary/unwinding/sanitizer_code.hpp>

#include <algorithm>

namespace braid::binary {

SanitizerCode::SanitizerCode(const ModuleFile& file, std::string_view path, bool is_runtime) {
  if (starts_with_any(path.substr(path.rfind('/') + 1),
                      {"libasan.", "libubsan.", "libtsan.", "liblsan.", "libclang_rt."})) {
    elsewhere_ = Role::checks;
  } else if (is_runtime) {
    return;
  }
  std::vector<AddressRange> operators;
  std::vector<AddressRange> others;
  bool defines_loader_function = false;
  for (const Symbol& symbol : file.symbols()) {
    if (!symbol.is_function) continue;
    const AddressRange range{symbol.address, symbol.address + symbol.size};
    if (starts_with_any(symbol.name, {"__asan_report_", "__ubsan_handle_", "__msan_warning"})) {
      functions_.emplace_back(range, Role::reports);
    } else if (starts_with_any(symbol.name, {"__asan_", "__msan_", "__tsan_", "__interceptor_",
                                             "___interceptor_"})) {
      functions_.emplace_back(range, Role::checks);
    } else if (starts_with_any(symbol.name, {"_Znw", "_Zna", "_Zdl", "_Zda"})) {
      operators.push_back(range);
    } else {
      others.push_back(range);
      defines_loader_function = defines_loader_function || symbol.name == "__tls_get_addr";
    }
  }
  if (functions_.empty()) {
    // GCC has a program export only the interceptors, under the names of what they intercept.
    if (!defines_loader_function || !file.elf().interpreter()) return;
    for (const AddressRange range : others) functions_.emplace_back(range, Role::checks);
  }
  for (const AddressRange range : operators) functions_.emplace_back(range, Role::checks);
}

SanitizerCode::Role SanitizerCode::role_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      functions_, [&](const auto& function) { return function.first.contains(address); });
  return found != functions_.end() ? found->second : elsewhere_;
}

}  // namespace braid::binary
