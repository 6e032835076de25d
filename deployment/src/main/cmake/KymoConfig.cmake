# find_package(Kymo) gives the target Kymo::kymo: kymo.h and the static library.
get_filename_component(Kymo_HOME "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET Kymo::kymo)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
  add_library(Kymo::kymo STATIC IMPORTED)
  set_target_properties(Kymo::kymo PROPERTIES
    IMPORTED_LOCATION "${Kymo_HOME}/lib/libkymo.a"
    INTERFACE_INCLUDE_DIRECTORIES "${Kymo_HOME}/include"
    INTERFACE_COMPILE_DEFINITIONS "KYMO_DEFAULT_HOME=\"${Kymo_HOME}\""
    INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS}")
endif()
