#pragma once

// All that a case for a UR adapter includes, be it ours or yours. The names are in
// understudy::conformance::ur, and docs/own-cases.md lists those that later releases keep.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>
#include <set>

#include "conformance/ur/subject/queue_audit.hpp"
#include "conformance/ur/support/controls.hpp"
#include "conformance/ur/support/families.hpp"
#include "conformance/ur/support/images.hpp"
#include "conformance/ur/support/kernels.hpp"
#include "conformance/ur/support/native.hpp"
#include "conformance/ur/support/recording.hpp"
