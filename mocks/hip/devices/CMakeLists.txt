understudy_add_hip_part(devices
  WITH_HIP attributes.cpp contexts.cpp identity.cpp peers.cpp properties.cpp runtime.cpp settings.cpp
  WITHOUT_HIP error_texts.cpp ../visibility.cpp)
