#pragma once

#include <gmock/gmock.h>
#include <hip/hip_runtime_api.h>

#include <string>
#include <understudy/finding.hpp>
#include <vector>

#include "generated/hip_features.h"
#include "harness/controls/simulator.hpp"
#include "harness/machine_file/machine_spec.hpp"

inline void PrintTo(hipError_t error, std::ostream* out) { *out << hipGetErrorName(error); }

#define ASSERT_OK(call) ASSERT_EQ(call, hipSuccess)

/// Starts on `pair` under ROCm 6.3, and fails on any finding that the test did not take.
class Simulated : public ::testing::Test {
 protected:
  static understudy::controls::Simulator& simulator() { return *understudy::controls::simulator(); }

  static void start(const std::string& machine, understudy::RocmVersion rocm = {6, 3}) {
    simulator().reset(understudy::machine_file::load_machine(machine), rocm, 0);
  }

  static std::vector<std::string> take_rules() {
    std::vector<std::string> rules;
    for (const auto& finding : understudy::take_findings()) rules.push_back(finding.rule);
    return rules;
  }

  void SetUp() override { start("pair"); }

  void TearDown() override {
    for (const auto& finding : understudy::take_findings()) ADD_FAILURE() << to_text(finding);
  }
};
