// transform LENGTH: rocFFT makes a Fourier transform.

#include <complex>

#include "on_device.hpp"

extern "C" {
int rocfft_setup();
int rocfft_cleanup();
int rocfft_plan_create(void** plan, int placement, int direction, int precision,
                       std::size_t dimensions, const std::size_t* lengths, std::size_t transforms,
                       void* description);
int rocfft_execute(void* plan, void** input, void** output, void* info);
int rocfft_plan_destroy(void* plan);
}

int main(int /*count*/, char** arguments) {
  constexpr int in_place = 0, forward = 0, single_precision = 0;
  const std::size_t length = std::stoi(arguments[1]);
  const auto signal = random_values<float>(2 * length);
  const OnDevice data(signal);
  void* plan = nullptr;
  void* buffer = data.data();
  check(rocfft_setup());
  check(rocfft_plan_create(&plan, in_place, forward, single_precision, 1, &length, 1, nullptr));
  check(rocfft_execute(plan, &buffer, nullptr, nullptr));
  const std::vector<float> spectrum = data.values();
  Errors errors(1e-5 * std::sqrt(length));
  for (std::size_t k = 0; k < length; ++k) {
    const std::complex<double> step =
        std::polar(1.0, -2 * M_PI * static_cast<double>(k) / static_cast<double>(length));
    std::complex<double> sum;
    for (std::size_t n = length; n-- > 0;)
      sum = sum * step + std::complex<double>(signal[2 * n], signal[2 * n + 1]);
    errors.add(std::abs(sum - std::complex<double>(spectrum[2 * k], spectrum[2 * k + 1])));
  }
  check(rocfft_plan_destroy(plan));
  check(rocfft_cleanup());
  return errors.status();
}
