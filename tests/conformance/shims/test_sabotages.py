"""Small faults in a sound MPL and a sound descriptor. The suites must catch each."""

import unittest
from fnmatch import fnmatchcase

from driver import BUILD, Session

LIBRARIES = BUILD / "tests/conformance/shims"

# Each with the cases that catch it, and a cause that they must give.
IN_MPL = {
    "IsDevInverted": ("pointers.DeviceMemoryIsDev", "check:*@MPL_gpu_attr_is_dev"),
    "PinnedIsDev": ("pointers.HostMemoryIsNotDev", "check:*@MPL_gpu_attr_is_dev"),
    "ManagedIsStrictlyDev": (
        "pointers.ManagedMemoryIsNotStrictlyDev",
        "check:*@MPL_gpu_attr_is_strict_dev",
    ),
    "OneBufferId": ("buffer_ids.*", "check:*@MPL_gpu_get_buffer_id"),
    "SwallowsAFailedHostAllocation": (
        "memory.FailedHostAllocationIsReturned",
        "check:*@MPL_gpu_malloc_host",
    ),
    "BusyStreamIsInvalid": ("streams.ProgramsStreamIsValid", "check:*@MPL_gpu_stream_is_valid"),
    "HostFunctionNeverRuns": ("streams.HostFunction*", "check:*@MPL_gpu_launch_hostfn"),
    "HostFunctionRunsAtOnce": (
        "streams.HostFunctionComesAfterEarlierWork",
        "check:*@MPL_gpu_launch_hostfn",
    ),
    "HostFunctionOnTheNullStream": (
        "streams.HostFunctionComesBeforeLaterWork",
        "check:*@MPL_gpu_launch_hostfn",
    ),
    "CountsToOne": (
        "events.CompleteAfterAsManyCompletionsAsTheirCount",
        "check:*@MPL_gpu_event_is_complete",
    ),
    "TriggersAtOnce": (
        "events.TriggerCompletesInTheStreamsOrder",
        "check:*@MPL_gpu_enqueue_trigger",
    ),
    "WaitsForNothing": ("events.WaitHoldsLaterWorkBack", "check:*@MPL_gpu_enqueue_wait"),
    "FastCopyCopiesNothing": (
        "copies.FastCopyHasArrivedWhenItReturns",
        "check:*@MPL_gpu_fast_memcpy",
    ),
    "CopiesAByteTooMany": (
        "copies.StartedCopyHasArrivedWhenItsTestSaysSo",
        "check:*@MPL_gpu_imemcpy",
    ),
    "GlobalIdIsTheLocalOne": (
        "visibility.ReorderedDevicesGetTheirLocalIds",
        "check:*@MPL_gpu_global_to_local_dev_id",
    ),
    "HiddenDeviceIsTheFirst": (
        "visibility.HiddenDevice*",
        "check:*@MPL_gpu_global_to_local_dev_id",
    ),
    "EveryIdIsTheFirst": (
        "device_ids.GlobalOnesConvertBack",
        "check:*@MPL_gpu_global_to_local_dev_id",
    ),
    "OneRoot": ("device_ids.EachDeviceIsItsOwnRoot", "check:*@MPL_gpu_get_root_device"),
    "AllDevicesAreTheSame": (
        "device_ids.OnlyEqualOnesAreTheSameDevice",
        "check:*@MPL_gpu_query_is_same_dev",
    ),
    "SwapsCountAndHighestId": ("affinity.CountNeedsNoInit", "check:*@MPL_gpu_get_dev_count"),
    "CountsOnlyOnce": (
        "affinity.CountBeginsAgainAfterFinalize",
        "check:*@MPL_gpu_local_to_global_dev_id",
    ),
    "ListsBackwards": ("affinity.EachEntryGivesItsDevice", "check:*@MPL_gpu_get_dev_list"),
    "ListBeginsWithZero": (
        "affinity.RanksStayInsideTheLaunchersMask",
        "check:*@MPL_gpu_get_dev_list",
    ),
    "JoinsOneEntry": (
        "affinity.SeveralEntriesGiveTheirDevicesInOrder",
        "check:*@MPL_gpu_dev_affinity_to_env",
    ),
    "KeepsTheLastValue": ("affinity.NoEntryGivesNoDevice", "check:*@MPL_gpu_dev_affinity_to_env"),
    "AnnouncesNoIpc": ("ipc.IsAnnounced", "check:*@MPL_gpu_init"),
    "MapsOnTheFirstDevice": ("ipc.MapsOnTheDeviceAskedFor", "check:*@MPL_gpu_ipc_handle_map"),
    "UnmapsNothing": ("ipc.UnmapTakesTheMappingAway", "check:*@MPL_gpu_ipc_handle_unmap"),
    "NoHandleIsValid": (
        "ipc.HandleIsValidWhileItsMemoryLives",
        "check:*@MPL_gpu_ipc_handle_is_valid",
    ),
    "EveryHandleIsValid": (
        "ipc.HandleIsNotValidForLaterMemory",
        "check:*@MPL_gpu_ipc_handle_is_valid",
    ),
    "DestroyFreesTheMemory": (
        "ipc.DestroyingAHandleLeavesTheMemory",
        "check:*@MPL_gpu_ipc_handle_destroy",
    ),
    "AlwaysPrintsASummary": ("lifetime.SummaryIsPrintedOnlyWhenAskedFor", "check:*@MPL_gpu_init"),
    "RefusesFreeHooks": ("lifetime.FreeHookIsAccepted", "check:*@MPL_gpu_free_hook_register"),
}

IN_THE_DESCRIPTOR = {
    "KeepsTheFeatures": (
        "architecture.HasItsProcessor/gfx9[45]*",
        "unknown-processor:gfx942@toProcessorId",
    ),
    "TakesGfx90aForGfx908": (
        "architecture.HasItsProcessor/gfx90a",
        "wrong-processor:gfx90a@toProcessorId",
    ),
    "ForgetsItsNewest": (
        "architectures.AnyOtherThatTheSubjectNamesHasItsProcessor",
        "unknown-processor:gfx1250@toProcessorId",
    ),
    "UnknownIsTheOldest": (
        "architectures.UnknownOneIsNotTakenForAKnownOne",
        "check:*@toProcessorId",
    ),
    "RunsOlderKernels": (
        "architectures.RunTheirOwnKernelsAndNoOthers",
        "check:*@runsKernelTargeting",
    ),
    "WavesAreAlways64": ("*WavefrontSize", "wavefront-size:32@HipAMDGPU"),
    "AsksTheFirstDevice": ("gate.AttributesAreThoseOfTheDeviceAskedFor", "check:*@GetDevice"),
    "CurrentIsTheFirst": ("devices.AlikeOnesAreNotMixedUp", "check:*@GetCurrentDevice"),
}


class Sabotages(Session):
    def assert_each_is_caught(self, suite, library, machine, caught_by):
        def cases(sabotage, globs, status):
            self.environment["SABOTAGE"] = sabotage
            words = ["--suite", suite, "--subject", LIBRARIES / library, "--machine", machine]
            words += [f"--filter={suite}.{glob}" for glob in globs]
            return self.cases("check", *words, status=status)

        sound = cases("", [glob for glob, _ in caught_by.values()], 0)
        self.assertEqual({case["status"] for case in sound}, {"pass"})
        for sabotage, (glob, cause) in caught_by.items():
            with self.subTest(sabotage):
                failed = cases(sabotage, [glob], 1)
                self.assertEqual({case["status"] for case in failed}, {"fail"})
                causes = {each for case in failed for each in case["causes"]}
                self.assertTrue(any(fnmatchcase(each, cause) for each in causes), causes)

    def test_in_mpl(self):
        self.assert_each_is_caught("mpl", "libsabotaged_mpl.so", "pair", IN_MPL)

    def test_in_the_descriptor(self):
        library = "libsabotaged_descriptor.so"
        self.assert_each_is_caught("hardware", library, "mixed", IN_THE_DESCRIPTOR)


if __name__ == "__main__":
    unittest.main()
