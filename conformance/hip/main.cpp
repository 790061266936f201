#include "conformance/support/partner.hpp"

int main(int argc, char** argv) {
  return understudy::conformance::run_suite_or_partner(argc, argv, {.name = "hip"});
}
