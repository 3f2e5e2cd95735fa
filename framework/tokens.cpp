#include <braid/framework/tokens.hpp>

#include <fmt/core.h>

#include <braid/base/text.hpp>
#include <braid/framework/command_line/dictionary.hpp>

namespace braid {

void Tokens::start(const Session& session) {
  constexpr std::size_t max_warnings_shown = 20;
  for (const std::string& source : session.settings.dictionaries) {
    Dictionary dictionary = load_dictionary(source);
    const std::vector<std::string>& warnings = dictionary.warnings;
    const std::size_t shown = std::min(warnings.size(), max_warnings_shown);
    for (const std::string& warning : std::span(warnings).first(shown)) {
      session.notice("warning: " + warning);
    }
    if (shown < warnings.size()) {
      session.notice(fmt::format("warning: the dictionary {} has {}", quoted(source),
                                 counted(warnings.size() - shown, "more malformed line")));
    }
    std::string line =
        fmt::format("read {} from {}", counted(dictionary.tokens.size(), "token"), quoted(source));
    if (dictionary.skipped > 0) {
      line += fmt::format("; skipped {} empty or over {} bytes", dictionary.skipped,
                          Dictionary::longest_token);
    }
    session.notice(line);
    for (Bytes& token : dictionary.tokens) {
      if (hashes_.insert(content_hash(token)).second) given_.push_back(std::move(token));
    }
  }
  // Tokens that an earlier session learned may be in a dictionary by now.
  std::erase_if(learned_,
                [this](const Bytes& token) { return !hashes_.insert(content_hash(token)).second; });
}

bool Tokens::learn(ByteView token) {
  if (token.empty() || !hashes_.insert(content_hash(token)).second) return false;
  if (learned_.size() < max_learned) {
    learned_.emplace_back(token.begin(), token.end());
  } else {
    Bytes& oldest = learned_[times_learned_ % max_learned];
    hashes_.erase(content_hash(oldest));
    oldest.assign(token.begin(), token.end());
  }
  ++times_learned_;
  return true;
}

ByteView Tokens::pick(Random& random) const {
  const bool use_given = learned_.empty() || (!given_.empty() && random.one_in(2));
  const std::vector<Bytes>& group = use_given ? given_ : learned_;
  return group.empty() ? ByteView{} : ByteView{random.pick(group)};
}

}  // namespace braid
