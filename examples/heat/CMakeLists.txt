cmake_minimum_required(VERSION 3.18)
project(heat LANGUAGES CXX CUDA)

add_executable(heat src/main.cpp src/rod.cu)
target_include_directories(heat PRIVATE include)
target_compile_definitions(heat PRIVATE STEPS=20)
