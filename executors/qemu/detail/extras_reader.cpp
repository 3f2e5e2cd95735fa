#include <braid/executors/qemu/detail/extras_reader.hpp>

#include <bit>

namespace braid::detail {
namespace {

void copy_stream(const protocol::KeptStream& stream, std::string_view input_path,
                 std::string& text) {
  static_assert(sizeof stream.text == OutputObserver::max_size);
  std::string_view rest(stream.text.data(), std::min<std::size_t>(stream.size, stream.text.size()));
  text.clear();
  for (std::size_t at = 0; (at = rest.find(input_path)) != std::string_view::npos;) {
    text.append(rest.substr(0, at)).append("@@");
    rest.remove_prefix(at + input_path.size());
  }
  text.append(rest);
}

}  // namespace

Coverage ExtrasReader::features(const protocol::Extras& extras, std::size_t domain) {
  std::vector<EdgeHit>& hits = features_[domain];
  hits.clear();
  for (std::uint32_t first = 0; std::uint64_t bits : extras.features[domain]) {
    for (; bits != 0; bits &= bits - 1) {
      hits.push_back(
          {(first + static_cast<std::uint32_t>(std::countr_zero(bits))) % (1 << domain_bits), 1});
    }
    first += 64;
  }
  return hits;
}

void ExtrasReader::output(const protocol::Extras& extras, std::string_view input_path,
                          OutputObserver& observer) {
  copy_stream(extras.output, input_path, output_);
  copy_stream(extras.errors, input_path, errors_);
  observer.record(output_, errors_, extras.output.size > extras.output.text.size());
}

}  // namespace braid::detail
