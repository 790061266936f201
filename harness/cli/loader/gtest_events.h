#pragma once

#include <link.h>
#include <stdbool.h>

/// Whether the object has GoogleTest in it, and calls the C library in a way that we can follow.
bool has_gtest(const struct link_map* object, const char* file);

/// What a call of `name` from such an object goes to in place of `address`.
uintptr_t gtest_binding(const char* name, uintptr_t address);

/// For UNDERSTUDY_TEST_MARK_SYMBOL.
uintptr_t test_mark_address(void);

/// Without a folder, nothing is followed.
void write_gtest_events_into(const char* folder);
