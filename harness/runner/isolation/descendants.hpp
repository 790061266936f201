#pragma once

namespace understudy::isolation {

/// Orphans among this process's descendants become its children, so that none gets away by
/// forking twice or starting a session.
void adopt_orphans();

/// Collects the children that have ended, and says whether any is left.
bool has_living_children();

/// Kills and collects every descendant of a process that adopts orphans. Returns their number.
int end_descendants();

}  // namespace understudy::isolation
