target_sources(understudy_core PRIVATE fatal.cpp files.cpp fork_safety.cpp input_error.cpp text.cpp
               toml_file.cpp)
