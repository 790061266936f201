# Finds Unified Runtime, as an install or as a checkout with its build folder, its SYCL runtime and UMF.
#
#   UNDERSTUDY_HAS_UR, UNDERSTUDY_HAS_UMF
#   UNDERSTUDY_UR_ROOT
#   UNDERSTUDY_UR_INCLUDE   the folder that holds ur_api.h
#   UNDERSTUDY_UR_LOADER    libur_loader; a checkout that has not built it has none
#   ur_headers, ur_loader, sycl_runtime, umf   a target for each that was found

set(UNDERSTUDY_HAS_UR OFF)
set(UNDERSTUDY_HAS_UMF OFF)

understudy_root_setting(UR_ROOT user_ur_root)
set(UNDERSTUDY_UR_ROOT ${user_ur_root})
if(NOT UNDERSTUDY_UR_ROOT)
  set(UNDERSTUDY_UR_ROOT ${UNDERSTUDY_DEPS}/ur)
endif()

find_path(UNDERSTUDY_UR_INCLUDE ur_api.h PATHS ${UNDERSTUDY_UR_ROOT}
          PATH_SUFFIXES include include/unified-runtime include/sycl NO_DEFAULT_PATH NO_CACHE)
file(GLOB ur_library_folders LIST_DIRECTORIES ON ${UNDERSTUDY_UR_ROOT}/lib ${UNDERSTUDY_UR_ROOT}/lib64
     ${UNDERSTUDY_UR_ROOT}/*/lib ${UNDERSTUDY_UR_ROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_file(UNDERSTUDY_UR_LOADER libur_loader.so.0 PATHS ${ur_library_folders} NO_DEFAULT_PATH NO_CACHE)

if(NOT UNDERSTUDY_UR_INCLUDE AND user_ur_root)
  message(FATAL_ERROR "UR_ROOT is ${user_ur_root}, but it has no ur_api.h under include/.")
elseif(NOT UNDERSTUDY_UR_INCLUDE)
  understudy_missing("Unified Runtime was not found, so the ur suite and the mock UR adapter are left out. \
Install micromamba, mamba or conda and run scripts/setup, or set UR_ROOT.")
  return()
elseif(NOT UNDERSTUDY_UR_LOADER AND NOT EXISTS ${UNDERSTUDY_UR_INCLUDE}/ur_ddi.h)
  message(FATAL_ERROR "${UNDERSTUDY_UR_ROOT} has neither ur_ddi.h nor libur_loader.so.0, "
                      "and one of them must name the adapter tables.")
endif()

set(UNDERSTUDY_HAS_UR ON)
message(STATUS "Unified Runtime: ${UNDERSTUDY_UR_ROOT}")
add_library(ur_headers INTERFACE)
# Newer releases include their own headers as <unified-runtime/...>.
target_include_directories(ur_headers SYSTEM INTERFACE
                           $<BUILD_INTERFACE:${UNDERSTUDY_UR_INCLUDE}>
                           $<BUILD_INTERFACE:${UNDERSTUDY_UR_ROOT}/include>)
if(UNDERSTUDY_UR_LOADER)
  add_library(ur_loader SHARED IMPORTED GLOBAL)
  set_target_properties(ur_loader PROPERTIES IMPORTED_LOCATION ${UNDERSTUDY_UR_LOADER}
                        IMPORTED_SONAME libur_loader.so.0 INTERFACE_LINK_LIBRARIES ur_headers)
endif()

find_library(sycl_library sycl PATHS ${ur_library_folders} NO_DEFAULT_PATH NO_CACHE)
if(sycl_library AND EXISTS ${UNDERSTUDY_UR_ROOT}/include/sycl/sycl.hpp)
  add_library(sycl_runtime INTERFACE)
  target_link_libraries(sycl_runtime INTERFACE ur_headers ${sycl_library})
  # Tests of the runtime need no kernel, so an ordinary compiler will do.
  target_compile_definitions(sycl_runtime INTERFACE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
endif()

# Our adapter needs UMF 1.x. The one that UR_ROOT brings may be older, so it comes last.
understudy_root_setting(UMF_ROOT user_umf_root)
foreach(root ${user_umf_root} ${UNDERSTUDY_DEPS}/umf ${UNDERSTUDY_UR_ROOT} /usr)
  file(GLOB umf_library ${root}/lib/libumf.so.1 ${root}/lib64/libumf.so.1
       ${root}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libumf.so.1)
  if(umf_library AND EXISTS ${root}/include/umf.h)
    list(GET umf_library 0 umf_library)
    add_library(umf SHARED IMPORTED GLOBAL)
    set_target_properties(umf PROPERTIES IMPORTED_LOCATION ${umf_library} IMPORTED_SONAME libumf.so.1
                          INTERFACE_INCLUDE_DIRECTORIES ${root}/include)
    set(UNDERSTUDY_HAS_UMF ON)
    break()
  elseif(root STREQUAL user_umf_root)
    message(FATAL_ERROR "UMF_ROOT is ${root}, but it lacks include/umf.h or lib/libumf.so.1.")
  endif()
endforeach()
if(NOT UNDERSTUDY_HAS_UMF)
  understudy_missing("UMF 1.x was not found, so our own UR adapter is left out. \
Install micromamba, mamba or conda and run scripts/setup, or set UMF_ROOT.")
endif()
