understudy_add_hip_part(modules
  WITH_HIP fat_binary.cpp functions.cpp launch.cpp launch_calls.cpp module.cpp symbols.cpp
  WITHOUT_HIP kernel_names.cpp kernel_work.cpp occupancy.cpp
  LINK code_object_reader)
