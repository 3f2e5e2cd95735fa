// Turns inputs into the bytes that the target gets, and finds the input that such bytes stand for.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <braid/framework/input.hpp>
#include <braid/framework/loop/campaign.hpp>

namespace braid::framework::loop {

// An entry's section in `forms/`, if its bytes are not its stored form.
struct StoredInput {
  static constexpr std::string_view name = "input";
  Bytes bytes;

  void persist(Archive& archive) { archive(bytes); }
};

template <class Input>
class Renderer {
 public:
  explicit Renderer(Campaign& campaign) : campaign_(campaign) {}

  void add(PostProcessor post_processor) {
    if (post_processor) post_processors_.push_back(std::move(post_processor));
  }

  // Whether an input is its own rendering, once it has been cut or padded.
  [[nodiscard]] bool is_identity() const {
    return std::same_as<Input, Bytes> && post_processors_.empty();
  }

  // Returns false if the input is not to be run. Only plain bytes are ever cut to fit.
  [[nodiscard]] bool render(const Input& input, Bytes& rendering) const {
    rendering = plainly(input);
    const Settings& settings = campaign_.settings();
    if (std::same_as<Input, Bytes>) settings.fit(rendering);
    if (!finished_.empty() && finished_.contains(content_hash(rendering))) return true;
    for (const PostProcessor& process : post_processors_) {
      if (!process(rendering)) return false;
    }
    return rendering.size() >= settings.min_len && rendering.size() <= settings.target.max_len;
  }

  // Stages rely on plain bytes in the corpus having a size that is allowed.
  void fit(Input& input) const {
    if constexpr (std::same_as<Input, Bytes>) {
      if (post_processes()) campaign_.settings().fit(input);
    }
  }

  // The input whose stored form this or another instance has for these bytes.
  [[nodiscard]] std::optional<Input> recall(ByteView rendering) const {
    if (!stores_apart()) return std::nullopt;
    const auto stored =
        campaign_.store->forms.template search<StoredInput>(content_hash(rendering));
    return stored ? StoredForm<Input>::decode(stored->bytes) : std::nullopt;
  }

  [[nodiscard]] static std::optional<Input> parse([[maybe_unused]] ByteView rendering) {
    if constexpr (Parsable<Input>) return StoredForm<Input>::parse(rendering);
    if constexpr (!RenderedApart<Input>) return StoredForm<Input>::decode(rendering);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Input> recover(ByteView rendering) {
    std::optional<Input> input = recall(rendering);
    if (!input) input = parse(rendering);
    if (input && post_processes() && std::ranges::equal(plainly(*input), rendering)) {
      finished_.insert(content_hash(rendering));
    }
    return input;
  }

  [[nodiscard]] bool post_processes() const { return !post_processors_.empty(); }

  // Call it before the rendering is saved, so that no entry is ever without its stored form.
  void store(const Input& input, ByteView rendering) {
    if (stores_apart()) {
      campaign_.store->forms.put(content_hash(rendering),
                                 StoredInput{StoredForm<Input>::encode(input)});
    } else if (!std::same_as<Input, Bytes> && !parse(rendering) && !std::exchange(warned_, true)) {
      campaign_.session.notice(
          "warning: StoredForm::decode cannot read what encode has written, so such entries will "
          "be skipped on resuming; mend it, or have `render` write for the target");
    }
  }

 private:
  static decltype(auto) plainly(const Input& input) {
    if constexpr (RenderedApart<Input>) {
      return StoredForm<Input>::render(input);
    } else {
      return StoredForm<Input>::encode(input);
    }
  }

  [[nodiscard]] bool stores_apart() const { return RenderedApart<Input> || post_processes(); }

  Campaign& campaign_;
  std::vector<PostProcessor> post_processors_;
  // The hashes of entries that have come without their form, as from AFL++. To post-process one of
  // these again would spoil it.
  std::unordered_set<std::uint64_t> finished_;
  bool warned_ = false;
};

}  // namespace braid::framework::loop
