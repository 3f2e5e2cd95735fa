// `--judge FILE`: runs inputs past a fuzzer's `Report`, and stores nothing. `braid triage` and
// `braid tmin` ask a user's oracles in this way.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/loop/oracles.hpp>
#include <braid/framework/settings.hpp>

namespace braid::framework::loop {

struct Judgement {
  Execution execution;
  std::optional<Objection> objection{};  // If the run has ended well, and `Report` wants it.
};

// Gives the target what the campaign in the output folder, if there is one, has learnt of it.
void prepare_to_judge(Settings& settings);

// Prints a line for each file: its name, and then "none", the kind of the finding, or
// "oracle NAME: REASON". The file "-" stands for those that standard input names, one to a line.
void judge_files(const Settings& settings,
                 const std::function<Judgement(ByteView input, std::string_view name)>& judge);

}  // namespace braid::framework::loop
