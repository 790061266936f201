// solve SIZE: rocSOLVER solves a system of linear equations.

#include "on_device.hpp"

extern "C" {
int rocblas_create_handle(void** handle);
int rocblas_destroy_handle(void* handle);
int rocsolver_dgesv(void* handle, int size, int right_sides, double* a, int a_stride, int* pivots,
                    double* b, int b_stride, int* info);
}

int main(int /*count*/, char** arguments) {
  const int size = std::stoi(arguments[1]);
  const auto a = random_values<double>(size * size), b = random_values<double>(size);
  const OnDevice matrix(a), solution(b);
  const OnDevice pivots(std::vector<int>(size + 1));
  void* handle = nullptr;
  check(rocblas_create_handle(&handle));
  check(rocsolver_dgesv(handle, size, 1, matrix.data(), size, pivots.data(), solution.data(), size,
                        pivots.data() + size));
  const std::vector<double> x = solution.values();
  Errors errors(1e-9);
  for (int row = 0; row < size; ++row) {
    double sum = 0;
    for (int column = 0; column < size; ++column) sum += a[row + column * size] * x[column];
    errors.add(sum - b[row]);
  }
  check(rocblas_destroy_handle(handle));
  return errors.status();
}
