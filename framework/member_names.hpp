// Whether a class has a member of some name, whatever its signature, and even if it is a template.
// The framework calls optional members only if it can, so this is how it notices a wrong one.
#pragma once

#include <type_traits>

namespace braid::framework {

// In a class that derives from this and from a part, a name is ambiguous if the part has it too.
struct MemberNames {
  int applies, commit, finish, judge, learn, observe, persist, post_processor;
};

template <class Part>
struct WithMemberNames
    : std::conditional_t<std::is_class_v<Part> && !std::is_final_v<Part>, Part, std::false_type>,
      MemberNames {};

template <class Part>
concept HasApplies = !requires { &WithMemberNames<Part>::applies; };
template <class Part>
concept HasCommit = !requires { &WithMemberNames<Part>::commit; };
template <class Part>
concept HasFinish = !requires { &WithMemberNames<Part>::finish; };
template <class Part>
concept HasJudge = !requires { &WithMemberNames<Part>::judge; };
template <class Part>
concept HasLearn = !requires { &WithMemberNames<Part>::learn; };
template <class Part>
concept HasObserve = !requires { &WithMemberNames<Part>::observe; };
template <class Part>
concept HasPersist = !requires { &WithMemberNames<Part>::persist; };
template <class Part>
concept HasPostProcessor = !requires { &WithMemberNames<Part>::post_processor; };

}  // namespace braid::framework
