#pragma once

// What every file of cases uses.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>
#include <set>

#include "conformance/ur/support/families.hpp"
#include "conformance/ur/support/kernels.hpp"
#include "conformance/ur/support/native.hpp"
#include "conformance/ur/support/recording.hpp"
