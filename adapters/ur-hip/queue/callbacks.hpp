#pragma once

// Event callbacks. HIP's own stream callbacks cannot carry them: those may not call HIP, and a UR
// callback commonly releases its event. So a thread polls while any callback is waiting.

namespace understudy::adapters::ur_hip::callbacks {

/// Calls those whose command has completed, and waits for one that another thread is calling.
/// After a wait, the application can then count on the callbacks having run; before a release, on
/// no reference being left with them.
void deliver_due();

/// Waits for every command that has a callback, calls them, and ends the thread.
void finish();

}  // namespace understudy::adapters::ur_hip::callbacks
