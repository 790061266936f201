#pragma once

namespace understudy {

/// The process's one T, never destroyed: programs make calls from their last destructors.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace understudy
