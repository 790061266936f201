#include "conformance/ur/subject/subject.hpp"
#include "harness/runner/case.hpp"

int main(int argc, char** argv) {
  return understudy::cases::run_suite(
      argc, argv, {.name = "ur", .load_subject = understudy::conformance::ur::load_subject});
}
