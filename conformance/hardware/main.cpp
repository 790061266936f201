#include "conformance/support/linked_subject.hpp"
#include "harness/runner/case.hpp"

int main(int argc, char** argv) {
  return understudy::cases::run_suite(
      argc, argv,
      {.name = "hardware",
       .load_subject = understudy::conformance::refuse_other_subject,
       .subject_throws = true});
}
