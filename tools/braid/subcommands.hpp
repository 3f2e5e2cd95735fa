// The entry points of the `braid` command's subcommands, which main.cpp lists and describes. Each
// takes the words from its own name on, and returns the exit status.
#pragma once

namespace braid {

int braid_ablate(int argc, const char* const* argv);
int braid_check(int argc, const char* const* argv);
int braid_cmin(int argc, const char* const* argv);
int braid_cov(int argc, const char* const* argv);
int braid_report(int argc, const char* const* argv);
int braid_run(int argc, const char* const* argv);
int braid_tmin(int argc, const char* const* argv);
int braid_trace(int argc, const char* const* argv);
int braid_triage(int argc, const char* const* argv);

}  // namespace braid
