// sgemm SIZE: rocBLAS multiplies two matrices, in each of the four ways to transpose them.

#include "on_device.hpp"

extern "C" {
int rocblas_create_handle(void** handle);
int rocblas_destroy_handle(void* handle);
int rocblas_sgemm(void* handle, int form_of_a, int form_of_b, int m, int n, int k,
                  const float* alpha, const float* a, int a_stride, const float* b, int b_stride,
                  const float* beta, float* c, int c_stride);
}

int main(int /*count*/, char** arguments) {
  constexpr int plain = 111, transposed = 112;
  constexpr float alpha = 1.5, beta = -0.5;
  const int size = std::stoi(arguments[1]);
  const auto a = random_values<float>(size * size), b = random_values<float>(size * size),
             c = random_values<float>(size * size);
  const auto at = [&](const std::vector<float>& matrix, int form, int row, int column) -> double {
    return form == plain ? matrix[row + column * size] : matrix[column + row * size];
  };
  void* handle = nullptr;
  check(rocblas_create_handle(&handle));
  Errors errors(1e-6 * size);
  for (const int form_of_a : {plain, transposed}) {
    for (const int form_of_b : {plain, transposed}) {
      const OnDevice left(a), right(b), result(c);
      check(rocblas_sgemm(handle, form_of_a, form_of_b, size, size, size, &alpha, left.data(), size,
                          right.data(), size, &beta, result.data(), size));
      const std::vector<float> product = result.values();
      for (int index = 0; index < size * size; ++index) {
        double sum = 0;
        for (int k = 0; k < size; ++k)
          sum += at(a, form_of_a, index % size, k) * at(b, form_of_b, k, index / size);
        errors.add(product[index] - (alpha * sum + beta * c[index]));
      }
    }
  }
  check(rocblas_destroy_handle(handle));
  return errors.status();
}
