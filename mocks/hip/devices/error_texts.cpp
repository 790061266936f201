#include "mocks/hip/devices/error_texts.hpp"

#include <algorithm>
#include <array>

#include "mocks/hip/releases.hpp"

namespace understudy::mocks::hip {
namespace {

struct Row {
  int code;
  ErrorText text;
};

// What AMD's 6.3.3 library answers. Programs match on these, so they are part of the interface.
constexpr std::array rows{
    Row{0, {"hipSuccess", "no error"}},
    Row{1, {"hipErrorInvalidValue", "invalid argument"}},
    Row{2, {"hipErrorOutOfMemory", "out of memory"}},
    Row{3, {"hipErrorNotInitialized", "initialization error"}},
    Row{4, {"hipErrorDeinitialized", "driver shutting down"}},
    Row{5, {"hipErrorProfilerDisabled", "profiler disabled while using external profiling tool"}},
    Row{6, {"hipErrorProfilerNotInitialized", "profiler is not initialized"}},
    Row{7, {"hipErrorProfilerAlreadyStarted", "profiler already started"}},
    Row{8, {"hipErrorProfilerAlreadyStopped", "profiler already stopped"}},
    Row{9, {"hipErrorInvalidConfiguration", "invalid configuration argument"}},
    Row{12, {"hipErrorInvalidPitchValue", "invalid pitch argument"}},
    Row{13, {"hipErrorInvalidSymbol", "invalid device symbol"}},
    Row{17, {"hipErrorInvalidDevicePointer", "invalid device pointer"}},
    Row{21, {"hipErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"}},
    Row{35, {"hipErrorInsufficientDriver", "driver version is insufficient for runtime version"}},
    Row{52, {"hipErrorMissingConfiguration", "__global__ function call is not configured"}},
    Row{53, {"hipErrorPriorLaunchFailure", "unspecified launch failure in prior launch"}},
    Row{98, {"hipErrorInvalidDeviceFunction", "invalid device function"}},
    Row{100, {"hipErrorNoDevice", "no ROCm-capable device is detected"}},
    Row{101, {"hipErrorInvalidDevice", "invalid device ordinal"}},
    Row{200, {"hipErrorInvalidImage", "device kernel image is invalid"}},
    Row{201, {"hipErrorInvalidContext", "invalid device context"}},
    Row{202, {"hipErrorContextAlreadyCurrent", "context is already current context"}},
    Row{205, {"hipErrorMapFailed", "mapping of buffer object failed"}},
    Row{206, {"hipErrorUnmapFailed", "unmapping of buffer object failed"}},
    Row{207, {"hipErrorArrayIsMapped", "array is mapped"}},
    Row{208, {"hipErrorAlreadyMapped", "resource already mapped"}},
    Row{209,
        {"hipErrorNoBinaryForGpu", "no kernel image is available for execution on the device"}},
    Row{210, {"hipErrorAlreadyAcquired", "resource already acquired"}},
    Row{211, {"hipErrorNotMapped", "resource not mapped"}},
    Row{212, {"hipErrorNotMappedAsArray", "resource not mapped as array"}},
    Row{213, {"hipErrorNotMappedAsPointer", "resource not mapped as pointer"}},
    Row{214, {"hipErrorECCNotCorrectable", "uncorrectable ECC error encountered"}},
    Row{215, {"hipErrorUnsupportedLimit", "limit is not supported on this architecture"}},
    Row{216,
        {"hipErrorContextAlreadyInUse",
         "exclusive-thread device already in use by a different thread"}},
    Row{217,
        {"hipErrorPeerAccessUnsupported",
         "peer access is not supported between these two devices"}},
    Row{218, {"hipErrorInvalidKernelFile", "invalid kernel file"}},
    Row{219, {"hipErrorInvalidGraphicsContext", "invalid OpenGL or DirectX context"}},
    Row{300, {"hipErrorInvalidSource", "device kernel image is invalid"}},
    Row{301, {"hipErrorFileNotFound", "file not found"}},
    Row{302, {"hipErrorSharedObjectSymbolNotFound", "shared object symbol not found"}},
    Row{303, {"hipErrorSharedObjectInitFailed", "shared object initialization failed"}},
    Row{304, {"hipErrorOperatingSystem", "OS call failed or operation not supported on this OS"}},
    Row{400, {"hipErrorInvalidHandle", "invalid resource handle"}},
    Row{401, {"hipErrorIllegalState", "the operation cannot be performed in the present state"}},
    Row{500, {"hipErrorNotFound", "named symbol not found"}},
    Row{600, {"hipErrorNotReady", "device not ready"}},
    Row{700, {"hipErrorIllegalAddress", "an illegal memory access was encountered"}},
    Row{701, {"hipErrorLaunchOutOfResources", "too many resources requested for launch"}},
    Row{702, {"hipErrorLaunchTimeOut", "the launch timed out and was terminated"}},
    Row{704, {"hipErrorPeerAccessAlreadyEnabled", "peer access is already enabled"}},
    Row{705, {"hipErrorPeerAccessNotEnabled", "peer access has not been enabled"}},
    Row{708, {"hipErrorSetOnActiveProcess", "cannot set while device is active in this process"}},
    Row{709, {"hipErrorContextIsDestroyed", "context is destroyed"}},
    Row{710, {"hipErrorAssert", "device-side assert triggered"}},
    Row{712,
        {"hipErrorHostMemoryAlreadyRegistered",
         "part or all of the requested memory range is already mapped"}},
    Row{713,
        {"hipErrorHostMemoryNotRegistered",
         "pointer does not correspond to a registered memory region"}},
    Row{719, {"hipErrorLaunchFailure", "unspecified launch failure"}},
    Row{720, {"hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"}},
    Row{801, {"hipErrorNotSupported", "operation not supported"}},
    Row{900,
        {"hipErrorStreamCaptureUnsupported", "operation not permitted when stream is capturing"}},
    Row{901,
        {"hipErrorStreamCaptureInvalidated",
         "operation failed due to a previous error during capture"}},
    Row{902,
        {"hipErrorStreamCaptureMerge",
         "operation would result in a merge of separate capture sequences"}},
    Row{903,
        {"hipErrorStreamCaptureUnmatched", "capture was not ended in the same stream as it began"}},
    Row{904, {"hipErrorStreamCaptureUnjoined", "capturing stream has unjoined work"}},
    Row{905,
        {"hipErrorStreamCaptureIsolation",
         "dependency created on uncaptured work in another stream"}},
    Row{906,
        {"hipErrorStreamCaptureImplicit",
         "operation would make the legacy stream depend on a capturing blocking stream"}},
    Row{907,
        {"hipErrorCapturedEvent",
         "operation not permitted on an event last recorded in a capturing stream"}},
    Row{908,
        {"hipErrorStreamCaptureWrongThread",
         "attempt to terminate a thread-local capture sequence from another thread"}},
    Row{910,
        {"hipErrorGraphExecUpdateFailure",
         "the graph update was not performed because it included changes which violated "
         "constraints specific to instantiated graph update"}},
    Row{999, {"hipErrorUnknown", "unknown error"}},
    Row{1052, {"hipErrorRuntimeMemory", "runtime memory call returned error"}},
    Row{1053, {"hipErrorRuntimeOther", "runtime call other than memory returned error"}},
    Row{1054, {"hipErrorTbd", "unknown error"}},
};

// The 6.4.3 library holds these names and no sentence for them.
constexpr std::array texture_rows{
    Row{911, {"hipErrorInvalidChannelDescriptor", "hipErrorInvalidChannelDescriptor"}},
    Row{912, {"hipErrorInvalidTexture", "hipErrorInvalidTexture"}},
};

template <class Rows>
const ErrorText* find_in(const Rows& table, int code) {
  const auto* row = std::ranges::find(table, code, &Row::code);
  return row != table.end() ? &row->text : nullptr;
}

}  // namespace

ErrorText error_text(int code, RocmVersion rocm) {
  const ErrorText* text = find_in(rows, code);
  if (text == nullptr && releases::names_texture_errors.in(rocm))
    text = find_in(texture_rows, code);
  if (text == nullptr) text = find_in(rows, unknown_error_code);
  return releases::error_string_is_its_name.in(rocm) ? ErrorText{text->name, text->name} : *text;
}

}  // namespace understudy::mocks::hip
