find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One program for each folder that mirrors a library.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name ${folders})
  if(NOT TARGET frusta::${name})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_test PRIVATE frusta::${name} GTest::gmock GTest::gtest_main rapidcheck)
  target_compile_options(${name}_test PRIVATE -O0) # Tests take longer to compile than to run.
  include(${name}/libraries.cmake OPTIONAL)        # Links what the tests need besides the library under test.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  add_dependencies(unit_tests ${name}_test)
endforeach()
