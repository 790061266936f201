#pragma once

#include <gtest/gtest.h>

#include <string>

namespace understudy::runner {

/// A failed check's message, its place, and then each SCOPED_TRACE around it. It holds names in
/// place of addresses, so that it is the same in every run.
std::string failure_text(const testing::TestPartResult& part);

}  // namespace understudy::runner
